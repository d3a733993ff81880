"""Your name, what you have done so far, and the file to keep or to hand in."""

import base64
import re
import uuid
from collections.abc import Sequence

import ipywidgets as w

from airtime.common import markup, words
from airtime.common.errors import AirtimeError
from airtime.exercises.catalogue import Catalogue
from airtime.exercises.handin import Attempt, HandIn
from airtime.exercises.progress import ProgressStore, first_answers
from airtime.exercises.workspace import workspace
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.widgets.base import Html, Widget, labelled, row, show
from airtime.widgets.focus import focusable

ABOUT = (
    "Your name gives you your own dates in the questions. {where} The answers are for "
    "feedback, not for exams."
)
OTHERS = "There are earlier answers here too. If they are yours, choose them under “Switch to”."
CLICK_ONCE = """{{
  let isNew = true;
  try {{
    isNew = localStorage["airtime-download"] != "{key}";
    localStorage["airtime-download"] = "{key}";
  }} catch {{}} // a browser that cannot store anything needs the file most
  const link = {{href: "{address}", download: "{file}"}};
  if (isNew) Object.assign(document.createElement("a"), link).click();
}}"""


class Progress(Widget):
    def __init__(self, store: ProgressStore, catalogue: Catalogue) -> None:
        super().__init__()
        self._store, self._catalogue = store, catalogue
        self._about = ABOUT.format(where=store.where)
        self._painting = False
        self._previous_record: str | None = None  # the record that typing a name has just left
        self._is_asking = False  # whether to take that record over
        self._result = focusable(self.message)
        self._shown = self._store.read()
        self.name = labelled(w.Text, "Your name", "300px", continuous_update=False)
        self.upload = w.FileUpload(description="Load", accept=".json", layout={"width": "auto"})
        self.download = self.button("Download my progress", self._download, button_style="primary")
        self.afresh = self.button("Start afresh", self._start_afresh)
        self.others = labelled(w.Dropdown, "Switch to", "300px")
        self.correct = self.button("I only corrected my name", self._ask)
        self.confirm = self.button("Yes, those answers are mine", self._correct)
        self.decline = self.button("No, I am another learner", self._decline)
        self._table, self._script = Html(), w.Output(layout={"height": "0"})
        self.watch(self.name, self._type_name)
        self.watch(self.others, self._switch)
        self.watch(self.upload, self._load)
        controls = row(self.name, self.download, self.upload, self.afresh, self.others)
        choices = row(self.correct, self.decline, self.confirm)
        self.lay_out(controls, self._result, choices, self._table, self._script)
        self._store.watchers.append(self.guarded(self._paint))
        self._paint()

    def _paint(self) -> None:
        records = self._store.records
        key, mine = records.current(), self._store.read()
        others = [(_label(kept), other) for other, kept in self._store.others().items()]
        self._painting = True
        try:
            self.name.value = mine.name
            self.others.options = [("another record…", None), *sorted(others)]
            self.others.index = 0
        finally:
            self._painting = False
        if mine != self._shown:
            self._shown, self._previous_record = mine, None
        show(self.others, bool(others))
        show(self.afresh, self._store.has_work())
        self._is_asking = self._is_asking and self._previous_record is not None
        show(self.correct, self._previous_record is not None and not self._is_asking)
        show(self.confirm, self._is_asking)
        show(self.decline, self._is_asking)
        parts = [markup.para(self._about, "muted"), markup.para(records.warning, "bad")]
        if others and not mine.name and not mine.attempts:
            parts.append(markup.para(OTHERS, "aside"))
        if damaged := records.damaged(key):
            files = words.listing(path.name for path in damaged)
            said = f"These files in {damaged[0].parent} cannot be read as progress: {files}."
            parts.append(markup.para(said, "aside"))
        self._table.show("".join(parts) + _table(self._catalogue, mine.attempts))

    def _type_name(self) -> None:
        if self._painting:
            return
        key, before, earlier = (
            self._store.records.current(),
            self._store.read(),
            self._previous_record,
        )
        had_work = self._store.has_work()
        self._store.set_name(self.name.value)
        now = self._shown = self._store.read()
        if had_work and key != self._store.records.current():
            self._previous_record = key
            self.tell(
                f"{now.name} has a separate record, with {_attempts(now)}. "
                f"The record of {before.name or 'the learner with no name'} is kept."
            )
        else:
            self._previous_record = earlier  # it may be a second try at one correction
            said = "From now on, the questions have your own dates."
            if before.attempts and now.name and not before.name:
                said += (
                    f" The record with no name, with {_attempts(now)}, is now yours. If that is "
                    "not your work, click “Start afresh”."
                )
            self.tell(said)
        self._is_asking = False
        self._paint()

    def _ask(self) -> None:
        """The record that was just left may be another learner's, so say what would happen."""
        self._is_asking = True
        self._paint()  # another notebook may have switched, or answered
        if self._previous_record is not None:
            left, name = self._store.records.read(self._previous_record), self._shown.name
            self.tell(
                f"This takes over the record of {left.name}, with {_attempts(left)}, and gives "
                f"those answers to {name}. Do that only if you are {left.name}. Are they yours?"
            )
            self._result.focus()

    def _correct(self) -> None:
        self._paint()
        if self._is_asking and self._previous_record is not None:
            left, self._previous_record = self._previous_record, None
            self._store.claim(left)
            self.tell(f"Your name is now {self._store.read().name}, and you keep your answers.")
            self._result.focus()

    def _decline(self) -> None:
        self._previous_record = None
        self.tell("Nothing has changed. Each of you has a separate record.")
        self._result.focus()
        self._paint()

    def _switch(self) -> None:
        if not self._painting and self.others.value is not None:
            self._store.switch(self.others.value)
            self.tell(f"You are now using this record: {_label(self._store.read())}.")

    def _start_afresh(self) -> None:
        if self._store.has_work():
            self._store.start_afresh()
            self.tell("You now have an empty record. The old one is kept, under “Switch to”.")
            self._result.focus()
        self._paint()

    def _download(self) -> None:
        """The file is made at the click, so it has the answers from every open notebook."""
        hand_in = self._store.read()
        file = "-".join(["airtime-progress", *re.findall(r"\w+", hand_in.name[:60])]) + ".json"
        address = (
            f"data:application/json;base64,{base64.b64encode(hand_in.dumps().encode()).decode()}"
        )
        script = CLICK_ONCE.format(key=uuid.uuid4().hex, address=address, file=file)
        data = {"application/javascript": script}
        self._script.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)
        self._script.outputs = ()  # or every tab that showed the widget later would run it again
        link = f'<a href="{address}" download="{file}" style="text-decoration:underline">{file}</a>'
        self.message.show(
            f'<p class="good">Your browser is saving {link}, with {_attempts(hand_in)}.</p>'
        )
        self._paint()

    def _load(self) -> None:
        for file in self.upload.value:
            self.upload.value = ()
            try:
                added = self._store.load(bytes(file.content))
            except AirtimeError as error:
                raise AirtimeError(f"{file.name} was not loaded. {error}") from None
            self.tell(f"Loaded {file.name}: {words.count(added, 'new attempt')}.", "good")

    def still(self) -> Picture:
        return heading("Your progress", "") + paragraph(self._about)


def _attempts(hand_in: HandIn) -> str:
    return words.count(len(hand_in.attempts), "attempt")


def _label(hand_in: HandIn) -> str:
    last = "".join(f", last on {attempt.time[:10]}" for attempt in hand_in.attempts[-1:])
    return f"{hand_in.name or 'No name'} ({_attempts(hand_in)}{last})"


def _table(catalogue: Catalogue, attempts: Sequence[Attempt]) -> str:
    """A lesson's exercises are those that this kernel knows, and any others that were tried."""
    rows = []
    for lesson in catalogue.lessons:
        if not (tried := [attempt for attempt in attempts if attempt.lesson == lesson]):
            continue
        first = first_answers(tried)
        checks = [attempt for attempt in tried if attempt.kind == "challenge"]
        solved = {check.name for check in checks if check.right}
        questions = {question.name for question in catalogue.questions_of(lesson)} | {*first}
        repairs = {challenge.name for challenge in catalogue.challenges_of(lesson)}
        repairs |= {check.name for check in checks}
        right = sum(answer.right for answer in first.values())
        rows.append(
            (lesson, f"{len(first)} of {len(questions)}", right, f"{len(solved)} of {len(repairs)}")
        )
    head = ("lesson", "questions answered", "right first time", "repairs")
    return markup.table(head, rows) if rows else ""


def progress(name: str | None = None) -> Progress:
    """A name that is not the one here gets a record of its own."""
    if name is not None:
        workspace().progress.set_name(str(name))
    return Progress(workspace().progress, workspace().catalogue)
