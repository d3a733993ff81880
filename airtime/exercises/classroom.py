"""What a class got wrong, from its hand-ins. It is feedback, and no exam."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airtime.common import markup, words
from airtime.common.errors import AirtimeError
from airtime.common.files import write_whole
from airtime.exercises.collecting import Learner, learners_in
from airtime.exercises.handin import Attempt
from airtime.exercises.misconceptions import Misconception
from airtime.exercises.progress import first_answers
from airtime.exercises.workspace import workspace
from airtime.reporting.frames import Frame

if TYPE_CHECKING:
    from pandas import DataFrame

    from airtime.pictures.canvas import Sheet

COLUMNS = ("learner", "lesson", "question", "answer", "right", "misconception", "hints", "file")
REPAIR_COLUMNS = (*COLUMNS, "checks")
LEARNER_COLUMNS = ("learner", "right first time", "repairs solved", "needs help with")
WORTH_RETEACHING = 0.25  # of the learners who met it
MOST_TO_RETEACH = 5
CAVEAT = "This is feedback, not an exam: a learner can read the answers and edit the file."


@dataclass(repr=False)
class ClassReport:
    learners: list[str]
    answers: "DataFrame"  # each learner's first answer to each question
    misconceptions: "DataFrame"  # how many showed each, of those who met a question that tests it
    challenges: "DataFrame"
    practice: "DataFrame"
    remarks: list[str]  # on files that were left out, merged or renamed
    _known: Mapping[str, Misconception]
    _repairs: "DataFrame"  # as `answers`, for the check that solved each one, or else the last

    @property
    def reteach(self) -> list[str]:
        """What the most learners got wrong comes first."""
        found = sorted(self._findings(), key=lambda finding: -finding[0])
        if found:
            return [said for _, said in found[:MOST_TO_RETEACH]]
        if self.answers.empty:
            return ["Nobody answered a question of a lesson, so what to reteach is unknown."]
        return ["Nothing to reteach: no mistake was made by a quarter of the learners or more."]

    def _findings(self) -> Iterator[tuple[int, str]]:
        shown = self.misconceptions
        common = shown[shown.learners >= WORTH_RETEACHING * shown.of]
        for name, learners, of, lesson in common.itertuples(index=False):
            known = self._known.get(name)
            what = f"“{known.belief}” {known.truth}" if known else f"{name}."
            yield learners, f"Reteach {lesson}. {learners} of {of} answered as if: {what}"
        for (lesson, question), given in self.answers.groupby(["lesson", "question"]):
            others = (~given.right & ~given.misconception.isin(common.misconception)).sum()
            if others >= WORTH_RETEACHING * len(given):
                how = "wrongly or not at all, and no common misconception explains it"
                yield (
                    others,
                    f"Reteach {lesson}. {others} of {len(given)} answered {question} {how}.",
                )
        for challenge, tries in self.challenges.groupby("challenge"):
            if (stuck := (~tries.solved).sum()) >= WORTH_RETEACHING * len(tries):
                yield stuck, f"Go through {challenge}. {stuck} of {len(tries)} did not solve it."

    def _by_learner(self) -> list[tuple[str, str, str, str]]:
        """A row for each learner. The one with the largest share of mistakes comes first."""
        work = defaultdict[str, list[Any]](list)
        for row in self._work().itertuples():
            work[str(row.learner)].append(row)

        def share_wrong(name: str) -> float:
            return sum(not row.right for row in work[name]) / (len(work[name]) or 1)

        def score(name: str, kind: str) -> str:
            results = [row.right for row in work[name] if row.kind == kind]
            return f"{sum(results)} of {len(results)}"

        def troubles(name: str) -> str:
            wrong = (row.misconception or row.question for row in work[name] if not row.right)
            return ", ".join(trouble for trouble, _ in Counter(wrong).most_common()) or "nothing"

        return [
            (name, score(name, "question"), score(name, "repair"), troubles(name))
            for name in sorted(self.learners, key=share_wrong, reverse=True)
        ]

    def _work(self) -> "DataFrame":
        """The first answers, and then the repairs."""
        rows = [(*row, 1, "question") for row in self.answers[list(COLUMNS)].itertuples(False)]
        rows += [(*row, "repair") for row in self._repairs.itertuples(False)]
        return Frame(rows, columns=[*REPAIR_COLUMNS, "kind"])

    def figure(self) -> "Sheet":
        from airtime.exercises.chart import chart

        return chart(self.answers, self.misconceptions, self._known)

    def save(self, path: str | os.PathLike[str]) -> None:
        """The answers and repairs as CSV, in which no spreadsheet takes a name for a formula."""
        file = Path(path).expanduser()
        if file.suffix.lower() not in ("", ".csv", ".txt"):
            raise AirtimeError(
                f"A report is saved as CSV, not {file.suffix}. Name it "
                f"{file.with_suffix('.csv')}: any spreadsheet opens that."
            )
        text = self._work().replace(r"^(\s*[=+\-@]|[\t\r])", r"'\1", regex=True)
        try:
            write_whole(file, text.to_csv(index=False).encode("utf-8-sig", "replace"))
        except OSError as error:
            raise AirtimeError(f"Cannot write {path}: {error.strerror}.") from None

    def _headline(self) -> str:
        totals = (
            (self.answers.right.sum(), len(self.answers), "first answers were right"),
            (
                self.challenges.solved.sum(),
                len(self.challenges),
                "repairs that were tried were solved",
            ),
            (self.practice.right.sum(), self.practice.answers.sum(), "practice answers were right"),
        )
        said = [f"{good:,} of {total:,} {what}" for good, total, what in totals if total]
        return f"{words.count(len(self.learners), 'learner')}: {'; '.join(said) or 'no answers'}."

    def __repr__(self) -> str:
        learners = [
            f"{name}: {right} right first time, {solved} repairs solved. Needs help with {what}."
            for name, right, solved, what in self._by_learner()
        ]
        lines = [self._headline(), *self.reteach, *learners, *self.remarks, CAVEAT]
        return words.printable("\n".join(lines))

    def _repr_html_(self) -> str:
        parts = [markup.tag("h4", self._headline())]
        parts += [markup.para(advice, "bad") for advice in self.reteach]
        parts.append(markup.table(LEARNER_COLUMNS, self._by_learner()))
        if len(self.answers):
            about = "First answers by question, and learners by misconception"
            parts.append(markup.image(self.figure()._repr_png_(), about))
        parts += [markup.para(remark, "aside") for remark in self.remarks]
        return markup.STYLE + markup.plain("".join([*parts, markup.para(CAVEAT, "muted")]))


def class_report(folder: str | os.PathLike[str]) -> ClassReport:
    """Reads a zip, or every file and zip in a folder and below it."""
    root, remarks = Path(folder).expanduser(), list[str]()
    learners = learners_in(root, remarks)
    if not learners:
        said = " ".join([f"{root.absolute()} has no hand-ins.", *remarks[:10]])
        raise AirtimeError(words.printable(said))
    firsts = [
        (learner, first)
        for learner in learners
        for first in first_answers(learner.attempts).values()
    ]
    answers = [(learner.name, *_answer_row(first), learner.file) for learner, first in firsts]
    repairs = Frame(list(_repair_rows(learners)), columns=REPAIR_COLUMNS)
    names = {"question": "challenge", "right": "solved"}
    tested = _tested([first for _, first in firsts])
    known = {wrong.name: wrong for question in tested.values() for wrong in question}
    return ClassReport(
        sorted(learner.name for learner in learners),
        Frame(answers, columns=COLUMNS).sort_values(list(COLUMNS[:3]), ignore_index=True),
        _misconceptions(firsts, tested),
        repairs[["learner", "question", "checks", "right"]].rename(columns=names),
        Frame(list(_practice_rows(learners)), columns=["learner", "answers", "right"]),
        remarks,
        known | workspace().catalogue.misconceptions,
        repairs,
    )


def _tested(answers: Sequence[Attempt]) -> dict[str, set[Misconception]]:
    """What each question tests, by the hand-ins and by the questions that are known here."""
    questions = workspace().catalogue.questions
    tested = defaultdict[str, set[Misconception]](set)
    for answer in answers:
        tested[answer.name].update(answer.tested)
    for name in tested.keys() & questions.keys():
        tested[name].update(questions[name].serve("").wrong.values())
    return tested


def _misconceptions(
    firsts: Sequence[tuple[Learner, Attempt]], tested: Mapping[str, set[Misconception]]
) -> "DataFrame":
    rows = []
    for name in sorted({first.misconception for _, first in firsts} - {""}):
        shown = [(learner, first) for learner, first in firsts if first.misconception == name]
        questions = {first.name for _, first in shown}
        questions |= {asked for asked in tested for wrong in tested[asked] if wrong.name == name}
        met = {learner.name for learner, first in firsts if first.name in questions}
        ((lesson, _),) = Counter(first.lesson for _, first in shown).most_common(1)
        rows.append((name, len({learner.name for learner, _ in shown}), len(met), lesson))
    found = Frame(rows, columns=["misconception", "learners", "of", "lesson"])
    return found.sort_values("learners", ascending=False, kind="stable", ignore_index=True)


def _answer_row(first: Attempt) -> tuple[object, ...]:
    return first.lesson, first.name, first.answer, first.right, first.misconception, first.hints


def _repair_rows(learners: Sequence[Learner]) -> Iterator[tuple[object, ...]]:
    for learner in sorted(learners, key=lambda learner: learner.name):
        checks = defaultdict[str, list[Attempt]](list)
        for attempt in sorted(learner.attempts):
            if attempt.kind == "challenge":
                checks[attempt.name].append(attempt)
        for tries in checks.values():
            result = next((check for check in tries if check.right), tries[-1])
            yield learner.name, *_answer_row(result), learner.file, len(tries)


def _practice_rows(learners: Sequence[Learner]) -> Iterator[tuple[object, ...]]:
    for learner in learners:
        if results := [attempt.right for attempt in learner.attempts if attempt.kind == "practice"]:
            yield learner.name, len(results), sum(results)
