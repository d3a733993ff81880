"""Required Actions: the requests that wait for a human, and the controls to answer them."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w
from markdown_it import MarkdownIt

from airtime import markup, tables, words
from airtime.dagfile.definitions import Field, Question
from airtime.errors import AirtimeError
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.scheduler.human import waiting
from airtime.scheduler.rows import Database, Request, State, TaskInstance
from airtime.widgets.base import Html, checkbox, labelled, row, show
from airtime.widgets.console.core import BaseConsole, Panel, offer

MARKDOWN = MarkdownIt("js-default").disable("image")  # raw HTML stays text, and nothing is fetched
OFFERED = 100
Key = tuple[str, str, str]


def _key(ti: TaskInstance) -> Key:
    return ti.run.owner.dag_id, ti.run.run_id, ti.task_id


class RequiredActions(Panel):
    title = "Required Actions"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.request = labelled(w.Dropdown, "Request", "520px")
        self.user = labelled(w.Dropdown, "Signed in as")
        self.card, self.form = Html(), w.VBox()
        self._top = row(self.request, self.user)
        self._seen: set[Key] = set()
        self._built: tuple[Key, Question] | None = None
        self._answering = False
        console.watch(self.request, console.paint)
        self.box.children = [self._top, self.card, self.form]

    def label(self) -> str:
        return f"{self.title} ({len(waiting(self.console.sim.db))})"

    def paint(self) -> None:
        """A new request comes to the front, but never under a click that answers another."""
        db = self.console.sim.db
        pending = {_key(ti): ti for ti in waiting(db)}
        asked = {_key(ti): ti for ti in tables.HITL_REQUESTS.rows(db)}
        keys = dict.fromkeys([*list(pending)[:OFFERED], *list(asked)[: -OFFERED - 1 : -1]])
        moves_on = not self._answering and self.request.value not in pending
        fresh = next((key for key in pending if key not in self._seen and moves_on), None)
        offer(self.request, [(_name(asked[key], key in pending), key) for key in keys], fresh)
        self._seen = set(pending)
        for part in (self._top, self.form):
            show(part, bool(keys))
        ti = asked.get(self.request.value)
        if not ti or not ti.request:
            self.card.show(markup.para("No task has asked for anything yet."))
            return
        question = ti.request.question
        offer(
            self.user,
            [(it, it) for it in dict.fromkeys(["admin", *question.assigned_users, "guest"])],
        )
        facts = "".join(markup.para(it, "aside") for it in _facts(db, ti, ti.request))
        self.card.show(
            markup.tag("h4", question.subject) + MARKDOWN.render(question.body or "") + facts
        )
        if self._built != (_key(ti), question):
            self._built = _key(ti), question
            self.form.children = self._controls(question)

    def _controls(self, question: Question) -> list[Any]:
        fields = {name: _field(name, field) for name, field in question.form.items()}
        send = partial(self._send, {name: read for name, (_, read) in fields.items()})
        inputs = [control for control, _ in fields.values()]
        if not question.multiple:
            looks = {"Approve": "success", "Reject": "danger"}
            buttons = (
                self.console.button(it, partial(send, [it]), button_style=looks.get(it, "primary"))
                for it in question.options
            )
            return [*inputs, row(*buttons)]
        boxes = {it: checkbox(it, it in (question.defaults or ())) for it in question.options}
        submit = self.console.button(
            "Respond",
            lambda: send([it for it, box in boxes.items() if box.value]),
            button_style="primary",
        )
        return [*inputs, *boxes.values(), row(submit)]

    def _send(self, readers: dict[str, Callable[[], Any]], options: list[str]) -> None:
        dag_id, run_id, task_id = key = self.request.value
        late = key not in map(_key, waiting(self.console.sim.db))
        note = markup.para("Too late: the task no longer waits, so this changes nothing.", "bad")
        params = {name: read() for name, read in readers.items()}
        self._answering = True
        try:
            self.console.do(
                lambda sim: sim.respond(dag_id, run_id, task_id, options, self.user.value, params),
                more=note * late,
            )
        finally:
            self._answering = False

    def still(self) -> Picture:
        db = self.console.sim.db
        for ti in waiting(db)[:1]:
            if request := ti.request:
                question = request.question
                buttons = "   ".join(f"[ {option} ]" for option in question.options)
                return heading(question.subject, "") + paragraph(
                    "\n".join([*_facts(db, ti, request), buttons])
                )
        return paragraph("No request is waiting.")


def _name(ti: TaskInstance, pending: bool) -> str:
    return f"{'waiting' if pending else 'over'} · {' · '.join(_key(ti))}"


def _facts(db: Database, ti: TaskInstance, request: Request) -> list[str]:
    question = request.question
    if request.answered_late:
        return [f"It timed out, and {request.responded_by} answered too late. {ti.reason or ''}"]
    if request.chosen_options is not None:
        by = request.responded_by or "its defaults, at the timeout"
        failure = f" {ti.reason}" if ti.reason and ti.state is not State.SUCCESS else ""
        return [
            f"Answered by {by}: {words.listing(request.chosen_options)}. The task is now: "
            f"{ti.state}.{failure}"
        ]
    if ti.state is not State.AWAITING_INPUT:
        return [f"Nobody answered, and the task no longer waits. {ti.reason or ''}"]
    who = (
        "May answer: "
        f"{words.listing(question.assigned_users, 'or') if question.assigned_users else 'anybody'}."
    )
    if not request.deadline:
        return [f"{who} It has no timeout, so it waits for ever."]
    then = (
        f"it answers {words.listing(question.defaults)} by itself"
        if question.defaults
        else "the task fails"
    )
    left = words.length(max(request.deadline, db.now) - db.now)
    return [f"{who} Time left: {left}. At {words.stamp(request.deadline)} {then}."]


def _field(name: str, field: Field) -> tuple[Any, Callable[[], Any]]:
    """A control that suits the Param, and how to read it."""
    value, schema = field.value, field.schema
    kinds = {bool: "boolean", int: "integer", float: "number", str: "string"}
    kind = str(schema.get("type") or kinds.get(type(value)))
    make = partial(labelled, label=name, width="420px", room="120px")
    if options := schema.get("enum"):
        control = make(w.Dropdown, options=[(str(it), it) for it in options])
        offer(control, control.options, value)
    elif kind == "boolean":
        control = make(w.Checkbox, value=bool(value))
    elif kind == "string":
        control = make(w.Text, value=str(value or ""))
    else:
        control = make(w.Text, value=json.dumps(value, default=str))

    def read() -> Any:
        try:
            return (
                control.value
                if options or kind in ("boolean", "string")
                else json.loads(control.value)
            )
        except ValueError:
            raise AirtimeError(
                f'{name} must be a number, or JSON such as ["a"], not {control.value!r}.'
            ) from None

    about = Html()
    about.show(markup.tag("span", field.description or "", "muted"))
    return row(control, about), read
