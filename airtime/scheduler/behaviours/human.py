"""Human in the loop: a task asks, gives up its worker, and is scheduled again with the answer."""

from dataclasses import replace
from typing import Any, ClassVar

from airtime.common import words
from airtime.common.errors import Refused, suggest
from airtime.model.definitions import Prompt
from airtime.model.outcomes import Failed, Outcome, Result, Resume, Succeeded, Waiting
from airtime.model.reasons import Why
from airtime.model.rows import Request, TaskInstance
from airtime.model.states import FINISHED, State
from airtime.scheduler import templates
from airtime.scheduler.behaviours.branch import follow
from airtime.scheduler.behaviours.protocol import Behaviour, Context
from airtime.scheduler.behaviours.short_circuit import tasks_to_skip
from airtime.scheduler.installation import Installation


class Choice(Behaviour):
    operators: ClassVar[tuple[str, ...]] = ("HITLOperator",)

    def start(self, context: Context) -> Outcome:
        """A retry or a clear asks again, but with the text of the first request."""
        airflow, ti, prompt = context.airflow, context.ti, _prompt(context)
        body = prompt.body and context.render(prompt.body)
        asked = replace(prompt, subject=context.render(prompt.subject), body=body)
        first = ti.request or Request(airflow.journal, asked, context.now)
        deadline = context.now + prompt.timeout if prompt.timeout else None
        request = ti.request = Request(airflow.journal, first.prompt, first.created_at, deadline)
        return Waiting(
            State.AWAITING_INPUT, Why.ASKED, deadline, lambda: _time_out(context, request)
        )

    def resume(self, context: Context, event: Request) -> Outcome:
        """The answer is checked only now, against the task as it is by then."""
        prompt, chosen = _prompt(context), event.chosen_options
        if chosen is None:
            return Failed("nobody answered in time, and it has no defaults")
        if unlisted := [option for option in chosen if option not in prompt.options]:
            return Failed(f"{unlisted[0]!r} is no longer one of its options")
        if fault := _fault_in_form(event.params_input, prompt):
            return Failed(fault)
        return self.act_on(context, chosen, _answer(event))

    def act_on(self, context: Context, chosen: list[str], answer: dict[str, Any]) -> Outcome:
        return Succeeded(Result(answer))


class Approval(Choice):
    operators = ("ApprovalOperator",)

    def act_on(self, context: Context, chosen: list[str], answer: dict[str, Any]) -> Outcome:
        """Reject is a success. It skips the task's children, and trigger rules do the rest."""
        if chosen != ["Reject"]:
            return Succeeded(Result(answer))
        if context.task.arguments.get("fail_on_reject"):
            return Failed("it was rejected, and it has fail_on_reject")
        skips_all = bool(context.task.arguments.get("ignore_downstream_trigger_rules"))
        return Succeeded(Result(answer, skipped=tasks_to_skip(context, skips_all)))


class HumanBranch(Choice):
    operators = ("HITLBranchOperator",)

    def act_on(self, context: Context, chosen: list[str], answer: dict[str, Any]) -> Outcome:
        task_ids = _prompt(context).options_mapping
        return Succeeded(follow(context, [task_ids.get(option, option) for option in chosen]))


def respond(
    airflow: Installation, ti: TaskInstance, options: list[str], user: str, form: dict[str, Any]
) -> None:
    """A person answers. After its task ends, a request still takes an answer, to no effect."""
    if (request := ti.request) is None:
        raise Refused(f"{ti.task_id} has not asked for anything in this run.")
    _check_answer(request, options, user)
    request.chosen_options, request.params_input = options, form
    request.responded_by, request.responded_at = user, airflow.now
    not_yet_resumed = ti.state is State.AWAITING_INPUT or (
        ti.resuming and ti.state is State.SCHEDULED
    )
    request.answered_late = not not_yet_resumed or ti.run.state in FINISHED
    airflow.log.record(ti.run.owner.dag_id, Why.ANSWERED, ti.run.run_id, ti.task_id, user, options)
    if ti.state is State.AWAITING_INPUT:
        ti.resume(Resume(request), airflow.now)


def _check_answer(request: Request, options: list[str], user: str) -> None:
    prompt = request.prompt
    if request.chosen_options is not None:
        by = f"by {request.responded_by}" if request.responded_by else "by its defaults, at timeout"
        answer = words.listing(request.chosen_options)
        raise Refused(f"This request has already been answered {by}: {answer}.")
    if prompt.assigned_users and user not in prompt.assigned_users:
        allowed = words.listing(prompt.assigned_users, "or")
        raise Refused(f"{user} may not answer: assigned_users allows only {allowed}.")
    if unlisted := [option for option in options if option not in prompt.options]:
        raise Refused(f"{unlisted[0]!r} is not an option. {suggest(unlisted[0], prompt.options)}")
    if not options or (len(options) > 1 and not prompt.multiple):
        raise Refused(f"Choose {'at least' if prompt.multiple else 'exactly'} one option.")


def _prompt(context: Context) -> Prompt:
    assert context.task.prompt, "each of these operators is given a prompt when it is read"
    return context.task.prompt


def _time_out(context: Context, request: Request) -> Outcome:
    """If nobody answers, the defaults are used, if there are any."""
    prompt, request.timed_out = request.prompt, True
    if prompt.defaults is not None:
        request.chosen_options, request.responded_at = list(prompt.defaults), context.now
        request.params_input = {name: field.value for name, field in prompt.form.items()}
        context.airflow.log.record_for(context.ti, Why.DEFAULTED, prompt.defaults)
    return Resume(request)


def _answer(request: Request) -> dict[str, Any]:
    """As later tasks get it from XCom."""
    user = request.responded_by
    name = request.prompt.assigned_users.get(user or "", user)
    return {
        "chosen_options": request.chosen_options,
        "params_input": request.params_input,
        "responded_at": templates.shown(request.responded_at),
        "responded_by_user": user and {"id": user, "name": name},
    }


def _fault_in_form(values: dict[str, Any], prompt: Prompt) -> str | None:
    if not values or not prompt.form:
        return None
    if values.keys() != prompt.form.keys():
        return f"the answer must fill in exactly {words.listing(prompt.form)}"
    for name, value in values.items():
        if fault := prompt.form[name].fault(value):
            return f"{name} is not valid: {fault}"
    return None
