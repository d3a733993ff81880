"""Required Actions: the requests that wait for a human, and the controls to answer them."""

from functools import partial
from typing import Any

import ipywidgets as w
from markdown_it import MarkdownIt

from airtime.common import markup, words
from airtime.model.rows import Request, TaskInstance
from airtime.model.states import State
from airtime.pictures import states
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.reporting import tables
from airtime.simulation.door import Simulation
from airtime.widgets.base import Html, labelled, row, show
from airtime.widgets.console.base import BaseConsole, Panel, offer
from airtime.widgets.console.forms import Form

MARKDOWN = MarkdownIt("js-default").disable("image")  # raw HTML stays text, and nothing is fetched
MOST_PAST_REQUESTS = 100  # in the list
MOST_LINES = 20  # of the list of requests, before it scrolls
Key = tuple[str, str, str]


def _key(ti: TaskInstance) -> Key:
    return ti.run.owner.dag_id, ti.run.run_id, ti.task_id


class RequiredActions(Panel):
    title = "Required Actions"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.request = labelled(w.Select, "Request", "520px").add_class("airtime-field")
        self.user = labelled(w.Dropdown, "Signed in as")
        self.card, self.form = Html(), w.VBox()
        self._top = row(self.request, self.user)
        self._seen: set[Key] = set()
        self._forms: dict[Key, Form] = {}
        console.watch(self.request, console.paint)
        self.box.children = [self._top, self.card, self.form]

    def label(self) -> str:
        return f"{self.title} ({len(self.console.sim.awaiting_input)})"

    def paint(self) -> None:
        """A new request comes to the front, unless the selected one still needs an answer."""
        sim = self.console.sim
        pending = {_key(ti): ti for ti in sim.awaiting_input}
        asked = {_key(ti): ti for ti in sim.view(tables.HITL_REQUESTS.rows)}
        over = [key for key in reversed(asked) if key not in pending]
        keys = [*pending, *over[:MOST_PAST_REQUESTS]]
        moves_on = self.request.value not in pending
        fresh = next((key for key in pending if key not in self._seen and moves_on), None)
        offer(self.request, [(_name(asked[key], key in pending), key) for key in keys], fresh)
        self.request.rows = min(max(len(pending) + 1, 2), MOST_LINES)
        self._seen = set(pending)
        for part in (self._top, self.form):
            show(part, bool(keys))
        ti = asked.get(self.request.value)
        if not ti or not ti.request:
            self.card.show(markup.para("No task has asked for an answer yet."))
            return
        prompt = ti.request.prompt
        offer(self.user, list(dict.fromkeys(["admin", *prompt.assigned_users, "guest"])))
        facts = "".join(markup.para(fact, "aside") for fact in _facts(sim, ti, ti.request))
        self.card.show(
            markup.tag("h4", prompt.subject) + MARKDOWN.render(prompt.body or "") + facts
        )
        key = _key(ti)
        if key not in self._forms or self._forms[key].prompt != prompt:
            self._forms[key] = Form(self.console, prompt, partial(self._send, key))
        self.form.children = self._forms[key].controls(ti.request)

    def _send(self, key: Key, options: list[str], values: dict[str, Any]) -> None:
        """Answer the request, and select its run so that the pictures show it."""

        def respond(sim: Simulation) -> None:
            sim.respond(*key, options, self.user.value, values)
            dag_id, run_id, task_id = key
            request = sim.db.dags[dag_id].runs[run_id].tasks[task_id].request
            if request and request.answered_late:
                sim.say("Too late: the task no longer waits, so this changes nothing.")

        self.console.do(respond)
        self.console.select(*key)

    def still(self) -> Picture:
        sim = self.console.sim
        for ti in sim.awaiting_input[:1]:
            if request := ti.request:
                prompt = request.prompt
                buttons = "   ".join(f"[ {option} ]" for option in prompt.options)
                return heading(prompt.subject, "") + paragraph(
                    "\n".join([*_facts(sim, ti, request), buttons])
                )
        return paragraph("No request is waiting.")


def _name(ti: TaskInstance, pending: bool) -> str:
    """What tells requests apart comes first, since a phone cuts off the rest."""
    run = ti.run
    date = f"{run.logical_date or run.created_at:%Y-%m-%d %H:%M}"
    return " · ".join(["waiting" if pending else "closed", ti.task_id, date, run.owner.dag_id])


def _facts(sim: Simulation, ti: TaskInstance, request: Request) -> list[str]:
    prompt = request.prompt
    state = f"The task is now: {states.name(ti.state)}. {ti.reason or ''}".strip()
    answer = words.listing(request.chosen_options or ())
    if request.answered_late:
        why = "it had timed out" if request.timed_out else "the task no longer waited"
        return [f"{request.responded_by} answered {answer} too late: {why}. {state}"]
    if request.chosen_options is not None:
        if not request.responded_by:
            return [f"Nobody answered in time, so it took the default answer: {answer}. {state}"]
        return [f"Answered by {request.responded_by}: {answer}. {state}"]
    if ti.state is not State.AWAITING_INPUT:
        return [f"Nobody answered, and the task no longer waits. {state}"]
    who = (
        "Who may answer: "
        f"{words.listing(prompt.assigned_users, 'or') if prompt.assigned_users else 'anybody'}."
    )
    if not request.deadline:
        return [f"{who} It has no timeout, so it waits until someone answers."]
    then = (
        f"it takes the default answer, {words.listing(prompt.defaults)}"
        if prompt.defaults
        else "the task fails"
    )
    left = words.length(max(request.deadline, sim.now) - sim.now)
    return [f"{who} Time left: {left}. At {words.stamp(request.deadline)} {then}."]
