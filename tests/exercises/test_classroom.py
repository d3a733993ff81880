"""Hand-ins, the class report and the worksheet."""

import csv
import json
import shutil
import zipfile

import pytest
from helpers import MARKUP, ROOT, dag

import airtime
from airtime import cli
from airtime.common.errors import AirtimeError
from airtime.exercises import Misconception, Variant, collecting, question
from airtime.exercises.handin import MAX_BYTES, Attempt, HandIn
from airtime.exercises.worksheet import worksheet
from airtime.exercises.workspace import workspace
from airtime.pictures.picture import paragraph

NAMES = [MARKUP, "=1+1", "名前 $x$", "اسم"] + [f"learner {n}" for n in range(4, 30)]
HOLDERS = {
    "runs_on_its_date": range(18),
    "default_args_take_all": range(15, 25),
    "covers_the_day": [29],
}
ASKED = ["hours_covered", "last_working_day", "misplaced_catchup", "unfiltered_query"]
STORED = ROOT / "tests" / "stored" / "progress-1.json"


def answer(name, beliefs=()):
    widget = airtime.ask(name)
    held = [text for text, it in widget.served.wrong.items() if it.name in beliefs]
    widget.inputs[0].value = [*held, widget.served.right][0]
    widget.check.click()


@pytest.fixture(scope="module")
def hand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hand-ins")
    for number, name in enumerate(NAMES):
        workspace().keep_progress_in(tmp_path_factory.mktemp("learner"))
        airtime.progress(name)
        for asked in ASKED:
            answer(asked, [it for it, holders in HOLDERS.items() if number in holders])
        if number == 0:
            (folder / "earlier.json").write_text(
                workspace().progress.read().dumps(), encoding="utf-8"
            )
        answer(ASKED[0])
        (folder / f"{number}.json").write_text(
            workspace().progress.read().dumps(), encoding="utf-8"
        )
    good = (folder / "5.json").read_text(encoding="utf-8")
    bad = {
        "cut.json": good[:200],
        "foreign.json": "[1]",
        "notes.txt": "hello",
        "later.json": good.replace('"version": 1', '"version": 2'),
    }
    for name, text in (
        bad | {"typed.json": good.replace("false", '"no"'), "copy.json": good}
    ).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_the_report_finds_what_a_class_of_30_got_wrong(hand_ins):
    report = airtime.class_report(hand_ins)
    assert sorted(set(report.answers.learner)) == sorted(NAMES)
    assert len(report.answers) == 30 * len(ASKED)
    found = report.misconceptions.set_index("misconception").learners.to_dict()
    assert found == {name: len(holders) for name, holders in HOLDERS.items()}
    assert [it.partition(" answered")[0] for it in report.reteach] == [
        "Reteach 01_data_intervals. 18 of 30",
        "Reteach 02_catchup. 10 of 30",
    ]
    named = {remark.partition(" ")[0] for remark in report.remarks}
    assert named == {
        "cut.json",
        "foreign.json",
        "notes.txt",
        "later.json",
        "typed.json",
        "copy.json",
        "earlier.json",
    }


def test_names_stay_text_in_the_page_and_the_spreadsheet(hand_ins, tmp_path):
    report = airtime.class_report(hand_ins)
    assert "<img src=x" not in report._repr_html_() + report.answers._repr_html_()
    report.save(tmp_path / "class.csv")
    with (tmp_path / "class.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["learner"] for row in csv.DictReader(file)} == {*NAMES, "'=1+1"} - {"=1+1"}


def test_two_learners_with_one_name_both_count(hand_ins, tmp_path):
    for number in (4, 5):
        content = json.loads((hand_ins / f"{number}.json").read_bytes())
        (tmp_path / f"{number}.json").write_text(json.dumps(content | {"name": "same"}))
    assert set(airtime.class_report(tmp_path).answers.learner) == {"same", "same (2)"}


def test_the_worksheet_has_no_answers_and_its_key_has_them_all(tmp_path, capsys):
    command = [
        "worksheet",
        "--lessons",
        "1",
        "02_catchup",
        "--seeds",
        "A",
        MARKUP,
        "--out",
        str(tmp_path / "w.html"),
    ]
    assert cli.main(command) == 0
    sheet, key = (
        (tmp_path / name).read_text(encoding="utf-8") for name in ("w.html", "w-key.html")
    )
    right = workspace().catalogue.questions["last_working_day"].serve(MARKUP).right
    assert (right in sheet, right in key) == (False, True)
    assert sheet.count("<section>") == key.count("✓ Right") == 16
    assert all("<svg" in section for section in key.split("<section>")[1:])
    assert "<svg" in sheet
    assert "<img" not in sheet + key
    assert cli.main(command) == 2
    assert "--force" in capsys.readouterr().err


def test_a_sheet_has_a_line_for_a_name_and_its_key_says_right_and_wrong_in_words(tmp_path):
    assert cli.main(["worksheet", "--lessons", "0", "--out", str(tmp_path / "w.html")]) == 0
    sheet, key = ((tmp_path / name).read_text("utf-8") for name in ("w.html", "w-key.html"))
    header = sheet[sheet.index("<header>") : sheet.index("</header>")]
    assert "for A" in header
    assert "Name: ___" in header
    assert key.count("✓ Right: ") == key.count("<section>") <= key.count("✗ Wrong: ")


def test_no_format_is_written_under_the_name_of_another(tmp_path, capsys):
    out = tmp_path / "out"
    out.mkdir()
    assert cli.main(["worksheet", "--out", str(out / "x.pdf")]) == 2
    assert "print it" in capsys.readouterr().err
    with pytest.raises(AirtimeError, match=r"x\.csv"):
        airtime.class_report(STORED).save(out / "x.xlsx")
    assert list(out.iterdir()) == []


def attempt(key, name="first_start", right=False, misconception="", kind="question"):
    return Attempt("2025", str(key), kind, name, "00_start", "", "x", right, misconception, 0)


def report_on(folder, *hand_ins):
    for number, (name, attempts) in enumerate(hand_ins):
        (folder / f"{number}.json").write_text(HandIn(name, attempts).dumps(), encoding="utf-8")
    return airtime.class_report(folder)


@pytest.mark.parametrize("teacher", ["Teacher", None])
def test_copies_of_the_teachers_folder_are_three_learners(teacher, tmp_path):
    airtime.progress(teacher)
    answer("first_start")
    original, files = workspace().progress.folder, []
    for name in ("a", "b", "c"):
        workspace().keep_progress_in(shutil.copytree(original, tmp_path / f".{name}"))
        answer("hours_covered")
        airtime.progress().name.value = name
        answer("last_working_day")
        files.append(workspace().progress.read())
    report = report_on(tmp_path, *files)
    assert report.answers.groupby("learner").question.agg(set).to_dict() == {
        name: {"hours_covered", "last_working_day"} for name in "abc"
    }
    assert report.remarks == []


@pytest.mark.parametrize("names", [("a", "b", "c"), ("a", "", "")])
def test_answers_in_the_files_of_several_learners_count_for_none(names, tmp_path):
    files = [(name, [attempt("copied"), attempt(n, "late_switch")]) for n, name in enumerate(names)]
    report = report_on(tmp_path, *files)
    assert len(report.learners) == 3
    assert list(report.answers.question) == ["late_switch"] * 3
    assert "counts for none" in report.remarks[0]


def test_a_download_from_before_the_name_was_typed_is_the_same_learner(tmp_path):
    report = report_on(tmp_path, ("", [attempt(1)]), ("a", [attempt(1)]))
    assert list(report.answers.learner) == report.learners == ["a"]


def test_a_misconception_is_counted_among_all_who_met_it(tmp_path):
    shown = attempt("a", misconception="runs_on_its_date")
    others = [(str(n), [attempt(n, "last_working_day", True)]) for n in range(9)]
    report = report_on(tmp_path, ("a", [shown]), *others)
    assert report.misconceptions.values.tolist() == [["runs_on_its_date", 1, 10, "00_start"]]


def test_wrong_answers_that_have_no_name_are_retaught(tmp_path):
    report = report_on(tmp_path, *((str(n), [attempt(n)]) for n in range(4)))
    (advice,) = report.reteach
    assert "4 of 4 answered first_start wrongly" in advice


def test_hand_ins_with_only_practice_or_a_repair_count(tmp_path):
    files = [(kind, [attempt(kind, kind=kind)]) for kind in ("challenge", "practice")]
    report = report_on(tmp_path, *files)
    assert report.practice.values.tolist() == [["practice", 1, 0]]
    assert "2 learners" in report._repr_html_()
    assert "1 of 1 did not solve" in repr(report)


def test_a_teachers_misconception_keeps_its_words_without_their_module(tmp_path):
    own = Misconception("own", "A belief of ours.", "The truth of it.")

    @question(lesson=1, hints=[])
    def ours(dice):
        return Variant("?", dag(), "yes", {own: "no"}, "So.", paragraph(""), typed=True)

    assert "Your answer: ___" in worksheet([ours.lesson], ["A"], key=False)
    answer("ours", ["own"])
    del workspace().catalogue.questions["ours"]
    report = report_on(tmp_path, workspace().progress.read())
    assert "“A belief of ours.” The truth of it." in report.reteach[0]
    assert report.figure().axes[1].get_yticklabels()[0].get_text() == own.belief


@pytest.mark.parametrize("given", ["", "site.zip"])
def test_a_course_sites_zip_is_read(given, tmp_path):
    with zipfile.ZipFile(tmp_path / "site.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir("class")
        for name in "ab":
            archive.writestr(f"class/{name}/progress.json", HandIn(name, [attempt(name)]).dumps())
            archive.writestr(f"__MACOSX/class/{name}/._progress.json", "\0")
        with archive.open("class/c.zip", "w") as stream, zipfile.ZipFile(stream, "w") as inner:
            inner.writestr("progress.json", HandIn("c", [attempt("c")]).dumps())
        archive.writestr("huge.json", " " * (MAX_BYTES + 1))
        archive.writestr("cut.zip", "PK")
    report = airtime.class_report(tmp_path / given)
    assert report.learners == ["a", "b", "c"]
    assert [said.split()[0] for said in report.remarks] == [
        "site.zip/huge.json",
        "site.zip/cut.zip",
    ]


@pytest.mark.parametrize(("limit", "most"), [("MAX_FILES", 2), ("MAX_TOTAL", 5000)])
def test_a_zip_past_the_limits_is_refused(limit, most, tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, limit, most)
    with zipfile.ZipFile(tmp_path / "site.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "abc":
            archive.writestr(name, " " * 2000)
    with pytest.raises(AirtimeError, match="too large"):
        airtime.class_report(tmp_path)


def saved_rows(report, path):
    report.save(path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_report_names_who_needs_help_and_its_csv_has_the_repairs(tmp_path):
    fine = [attempt(1, right=True), *(attempt(n, "fix", n > 2, kind="challenge") for n in (2, 3))]
    lost = [attempt(4, misconception="runs_on_its_date"), attempt(5, "fix", kind="challenge")]
    report = report_on(tmp_path, ("Ada", fine), ("Bo", lost))
    for shown in (str(report), report._repr_html_()):
        assert shown.index("Bo") < shown.index("runs_on_its_date, fix") < shown.index("Ada")
    rows = saved_rows(report, tmp_path / "class.csv")
    assert [(it["learner"], it["kind"], it["right"], it["checks"]) for it in rows] == [
        ("Ada", "question", "True", "1"),
        ("Bo", "question", "False", "1"),
        ("Ada", "repair", "True", "2"),
        ("Bo", "repair", "False", "1"),
    ]


@pytest.mark.parametrize("odd", ["\x1b[2J", "\x9b31m", "\0", "\r", "\n", "\t", "\u202e", "\u2028"])
def test_control_characters_reach_neither_a_terminal_nor_the_csv(odd, tmp_path):
    text = f"a{odd}b"
    tested = (Misconception(text, text, text),)
    attempts = [
        Attempt("2025", kind, kind, text, text, text, text, False, text, 0, tested)
        for kind in ("question", "challenge")
    ]
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.writestr(f"{text}.json", HandIn(text, attempts).dumps())
        archive.writestr(f"damaged {text}.json", "{")
    report = airtime.class_report(tmp_path)
    assert text not in str(report)
    rows = saved_rows(report, tmp_path / "class.csv")
    assert len(rows) == 2
    assert all(value.isprintable() for row in rows for value in row.values())


OURS = """\
from airtime.exercises import Variant, question
from airtime.pictures.picture import paragraph
good = Variant("Ours?", "", "yes", {}, "So.", paragraph(""))
"""
ASK = "@question(lesson={}, hints=[])\ndef {}(dice): return {}\n".format


@pytest.mark.parametrize(
    ("source", "code", "said"),
    [
        (ASK(0, "ours", "1 / 0"), 2, "ours.py, line 5. ZeroDivisionError"),
        (ASK(0, "ours", "None"), 2, "must return a Variant"),
        (ASK(0, "ours", "Variant('?', '', 1, {}, '', None)"), 2, "Cannot make the question ours"),
        (ASK(0, "ours", "good") * 2, 2, "Two exercises are called ours"),
        ("raise SystemExit", 2, "Cannot include"),
        (ASK(2, "ours", "good"), 0, "ours is left out. To include it, add 02 to --lessons"),
        (ASK(0, "first_start", "good"), 0, "replaces an earlier question"),
        ("", 0, "adds no question"),
    ],
)
def test_a_worksheet_says_what_failed_or_is_left_out(source, code, said, tmp_path, capsys):
    (tmp_path / "ours.py").write_text(OURS + source, encoding="utf-8")
    files = ["--include", str(tmp_path / "ours.py"), "--out", str(tmp_path / "w.html")]
    assert cli.main(["worksheet", "--lessons", "0", *files]) == code
    assert said in capsys.readouterr().err
    assert len(list(tmp_path.glob("*.html"))) == (0 if code else 2)
