"""The tabs about the chosen task: its XComs, and the log of each of its tries."""

import json

import ipywidgets as w

from airtime.common import markup, words
from airtime.common.errors import AirtimeError
from airtime.model.rows import TaskInstance
from airtime.pictures.picture import Picture, listing, paragraph
from airtime.reporting import doubts, task_logs
from airtime.widgets.base import Html, labelled, show
from airtime.widgets.console.base import LABEL, BaseConsole, Panel, offer
from airtime.widgets.console.table import Table

MOST_ROWS, LONGEST_VALUE, LONGEST_LOG = 50, 500, 20_000
LATEST = 0  # as a try number


class TaskTab(Panel):
    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.html = Html(layout={"max_height": "380px", "overflow": "auto"})
        self.box.children = [self.html]

    def has_content(self) -> bool:
        return self.console.sim.run_tasks


class XCom(TaskTab):
    title = "XCom"

    def _content(self) -> tuple[str, Table]:
        console = self.console
        try:
            instances = console.chosen_instances()
        except AirtimeError as error:
            return str(error), Table((), ())
        found = [
            (ti.map_index, *pair)
            for ti in instances
            for pair in console.sim.view(task_logs.xcoms_of, ti).items()
        ]
        rows = [(str(index), key, _short(value)) for index, key, value in found[:MOST_ROWS]]
        about = f"{console.task.value} has {words.count(len(found), 'XCom')} in this run."
        if console.map_index is not None:
            about = f"Copy {console.map_index} of {about}"
        if len(found) > MOST_ROWS:
            about += f" These are the first {MOST_ROWS}."
        if not console.sim.run_tasks:
            about = "Its XComs are unknown: task code runs only with run_tasks=True."
        elif not all(console.sim.view(doubts.has_known_xcoms, ti) for ti in instances):
            about += " In Airflow it may have others: airtime does not know all that it does."
        return about, Table(("map_index", "key", "value"), rows)

    def paint(self) -> None:
        about, table = self._content()
        self.html.show(markup.para(about, "muted") + table.html() * bool(table.rows))

    def still(self) -> Picture:
        about, table = self._content()
        return paragraph(f"{about}\n{table.text()}")


def _short(value: object) -> str:
    """As JSON, so that the text "1" and the number 1 look different."""
    text = json.dumps(value, default=repr, ensure_ascii=False, skipkeys=True)
    more = len(text) - LONGEST_VALUE
    return text if more <= 0 else f"{text[:LONGEST_VALUE]}… ({more:,} more characters)"


class TaskLog(TaskTab):
    title = "Task log"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.attempt = labelled(w.Dropdown, "Try", "160px", LABEL)
        console.watch(self.attempt, console.paint)
        self.box.children = [self.attempt, self.html]

    def _instance(self) -> TaskInstance:
        first, *others = self.console.chosen_instances()
        if others:
            raise AirtimeError(f"Each copy of {first.task_id} has its own log. Choose a copy.")
        return first

    def _content(self) -> tuple[str, str]:
        console = self.console
        try:
            ti = self._instance()
            numbers = range(1, len(ti.tries) + 1)
            offer(self.attempt, [("latest", LATEST), *((str(n), n) for n in numbers)])
            if not ti.tries:
                return f"{ti.name} has no log: no worker has started it in this run.", ""
            number = self.attempt.value or None
            text = str(console.sim.task_log(*console.target, ti.task_id, ti.map_index, number))
        except AirtimeError as error:
            return str(error), ""
        about = f"The log of {ti.name}, {f'try {number}' if number else 'latest try'}."
        if len(text) > LONGEST_LOG:
            about += f" These are its last {LONGEST_LOG:,} characters."
        return about + " It is empty." * (not text), text[-LONGEST_LOG:]

    def paint(self) -> None:
        about, text = self._content()
        show(self.attempt, len(self.attempt.options) > 2)
        self.html.show(markup.para(about, "muted") + markup.code(text) * bool(text))

    def still(self) -> Picture:
        about, text = self._content()
        return paragraph(about) + listing(text) if text else paragraph(about)
