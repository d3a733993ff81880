"""Each learner's record, and the widget that shows it."""

import base64
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from disks import full_disk
from helpers import MARKUP, ROOT
from traitlets import Bunch

import airtime
from airtime.exercises.handin import HandIn
from airtime.exercises.records import Records
from airtime.exercises.workspace import workspace

STORED = ROOT / "tests" / "stored"


def answer(name="first_start"):
    return workspace().progress.record("question", name, "00_start", "a", True)


def here():
    name, attempts = workspace().progress.read()
    return name, [attempt.name for attempt in attempts]


def shown(widget):
    return widget._table.value + widget.message.value


def downloaded(widget):
    widget.download.click()
    return base64.b64decode(re.search(r'base64,([^"]+)', widget.message.value)[1])


def test_writers_at_the_same_time_lose_nothing():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(answer, map(str, range(80))))
    assert len(set(here()[1])) == 80


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stored_file_loads_whole_and_only_once(encoding):
    text = (STORED / "progress-1.json").read_text(encoding="utf-8")
    assert [workspace().progress.load(text.encode(encoding)) for _ in range(2)] == [2, 0]
    assert json.loads(workspace().progress.read().dumps()) == json.loads(text)


def test_a_stored_folder_opens_whole_and_goes_on():
    shutil.copytree(STORED / "folder-1", workspace().progress.folder)
    then = json.loads((STORED / "folder-1-download.json").read_bytes())
    assert json.loads(downloaded(airtime.progress())) == then
    answer()
    workspace().progress.set_name("another")
    assert here() == ("another", [])
    workspace().progress.set_name(then["name"])
    assert json.loads(workspace().progress.read().dumps())["attempts"][:-1] == then["attempts"]


@pytest.mark.parametrize(
    ("data", "said"),
    [(b"{", "damaged"), ((STORED / "progress-1.json").read_bytes(), "name here is somebody")],
)
def test_a_file_that_is_not_loaded_changes_nothing(data, said):
    widget = airtime.progress("somebody")
    answer()
    before = workspace().progress.read()
    file = Bunch(
        name="a.json", type="", size=1, last_modified=datetime.now(), content=memoryview(data)
    )
    widget.upload.set_trait("value", (file,))
    assert said in widget.message.value
    assert workspace().progress.read() == before


def test_two_people_on_one_laptop_have_a_record_each():
    widget = airtime.progress()
    answer("before a name")
    for name in ("a", MARKUP):
        widget.name.value = name
        answer(name)
    assert here() == (MARKUP, [MARKUP])
    assert widget.correct.layout.display == "none"
    widget.name.value = " A "
    assert here() == ("a", ["before a name", "a"])
    assert "<img" not in shown(widget)


def test_a_corrected_name_keeps_its_answers():
    widget = airtime.progress("lerner")
    answer()
    widget.name.value = "learnr"
    widget.name.value = "learner"
    assert here() == ("learner", [])
    for button in (widget.confirm, widget.correct, widget.correct):
        button.click()
    assert here() == ("learner", [])
    assert "takes over the record of lerner, with 1 attempt" in shown(widget)
    for _ in range(2):
        widget.confirm.click()
    assert here() == ("learner", ["first_start"])
    assert widget.others.layout.display == "none"


def test_the_next_learner_can_say_no_to_taking_over_a_record():
    widget = airtime.progress("a")
    answer()
    widget.name.value = "b"
    for button in (widget.correct, widget.decline, widget.confirm):
        button.click()
    assert here() == ("b", [])
    widget.name.value = "a"
    assert here() == ("a", ["first_start"])


def test_a_name_is_corrected_after_answers_under_both_spellings():
    widget = airtime.progress()
    for name in ("lerner", "learner"):
        widget.name.value = name
        answer(name)
    for name in ("lerner", "learner"):
        widget.name.value = name
    widget.correct.click()
    widget.confirm.click()
    for name in ("another", "learner"):
        widget.name.value = name
    assert here() == ("learner", ["lerner", "learner"])


def test_starting_afresh_deletes_nothing():
    widget = airtime.progress("a")
    answer()
    for _ in range(2):
        widget.afresh.click()
    assert here() == ("a", [])
    assert len(widget.others.options) == 2
    widget.others.index = 1
    assert here() == ("a", ["first_start"])


def test_a_renamed_folder_goes_on_and_a_copy_offers_the_old_record(tmp_path):
    workspace().progress.set_name("a")
    answer()
    workspace().keep_progress_in(workspace().progress.folder.rename(tmp_path / "renamed"))
    assert here() == ("a", ["first_start"])
    workspace().keep_progress_in(shutil.copytree(workspace().progress.folder, tmp_path / "copy"))
    assert here() == ("", [])
    assert "Switch to" in shown(airtime.progress())
    workspace().progress.set_name("a")
    assert here() == ("a", ["first_start"])


def test_a_download_in_another_notebook_has_the_latest_name_and_is_not_replayed():
    widget = airtime.progress("old")
    Records(workspace().progress.folder).add(HandIn("new", []))
    assert json.loads(downloaded(widget))["name"] == widget.name.value == here()[0] == "new"
    assert widget._script.outputs == ()


def test_the_table_follows_and_counts_questions_that_it_does_not_know():
    widget = airtime.progress()
    answer()
    total = int(re.search(r">1 of (\d+)<", shown(widget))[1])
    for number in range(9):
        answer(f"own {number}")
    assert f">10 of {total + 9}<" in shown(widget)


def test_what_a_full_disk_refuses_is_downloaded_and_saved_later():
    widget = airtime.progress()
    with full_disk():
        widget.name.value = "a"
        assert "No space left" in answer("one")
        assert "No space left" in shown(widget)
        assert HandIn.loads(downloaded(widget)) == workspace().progress.read()
        assert here() == ("a", ["one"])
    assert answer("two") is None
    stored = Records(workspace().progress.folder)
    assert stored.read(stored.current()) == workspace().progress.read()
    assert here() == ("a", ["one", "two"])
    assert "No space left" not in shown(widget)


def test_a_folder_that_cannot_be_made_blocks_nothing():
    workspace().progress.folder.write_text("in the way")
    assert "cannot be saved" in answer()
    assert ">1 of " in shown(airtime.progress("a"))


@pytest.mark.parametrize(
    ("file", "data"), [("0.json", b""), ("1.json", b'{"for'), ("._2.json", b"\0\5\26\7\xff")]
)
def test_a_damaged_file_is_named_and_blocks_nothing(file, data):
    answer("one")
    (workspace().progress.folder / file).write_bytes(data)
    assert answer("two") is None
    assert here() == ("", ["one", "two"])
    assert file in shown(airtime.progress())


def test_watchers_hear_of_every_change():
    heard = []
    workspace().progress.watchers.append(lambda: heard.append(here()))
    answer("one")
    workspace().progress.set_name("a")
    file = workspace().progress.read().dumps().encode()
    workspace().progress.start_afresh()
    workspace().progress.load(file)
    assert heard == [("", ["one"]), ("a", ["one"]), ("a", []), ("a", ["one"])]


def test_a_record_with_only_edits_from_the_website_is_not_lost_by_a_new_name():
    records = workspace().progress.records
    widget = airtime.progress("lerner")
    records.add_note("edited", "yes")
    widget.name.value = "learner"
    second = records.current()
    records.add_note("edited", "yes")
    assert [kept.name for kept in workspace().progress.others().values()] == ["lerner"]
    widget.correct.click()
    widget.confirm.click()
    assert (records.current(), here()) == ("", ("learner", []))
    assert json.loads(records.note("joined")) == [second]
    widget.afresh.click()
    assert not workspace().progress.has_work()
