"""Human in the loop: a task asks, gives up its worker, and is scheduled again with the answer."""

from dataclasses import replace
from typing import Any

from airtime import words
from airtime.dagfile.definitions import Dag, Kind, Question, Task
from airtime.dagfile.standins.hitl import REJECT
from airtime.errors import AirtimeError, Refused, suggest
from airtime.scheduler import templates
from airtime.scheduler.reasons import Why
from airtime.scheduler.rows import FINISHED, Database, Request, Result, State, TaskInstance, Try


def take_turn(db: Database, ti: TaskInstance, attempt: Try, question: Question) -> Result | None:
    """A retry or a clear asks again, but in the words of the first time."""
    subject = templates.render(question.subject, db, ti, attempt)
    body = question.body and templates.render(question.body, db, ti, attempt)
    if ti.resuming and ti.request:
        return _use_answer(ti.request, attempt, question)
    first = ti.request or Request(db.journal, replace(question, subject=subject, body=body), db.now)
    deadline = db.now + question.timeout if question.timeout else None
    ti.request = Request(db.journal, first.question, first.created_at, deadline)
    return None


def wait(db: Database, ti: TaskInstance) -> None:
    ti.become(State.AWAITING_INPUT, db.now)
    db.awaiting[ti] = None
    db.explain(ti, Why.ASKED)


def waiting(db: Database) -> list[TaskInstance]:
    """`db.awaiting` may still hold tasks that have moved on, or whose run was deleted."""
    return [ti for ti in db.awaiting if ti.state is State.AWAITING_INPUT and ti.run.state]


def respond(db: Database, ti: TaskInstance, options: list[str], user: str, form: Any) -> None:
    """The form's values are not checked here. A request outlives its task, to no effect."""
    if (request := ti.request) is None:
        raise Refused(f"{ti.task_id} has not asked for anything in this run.")
    question = request.question
    if request.chosen_options is not None:
        by = f"by {request.responded_by}" if request.responded_by else "by its defaults, at timeout"
        answer = words.listing(request.chosen_options)
        raise Refused(f"This request has already been answered {by}: {answer}.")
    if question.assigned_users and user not in question.assigned_users:
        allowed = words.listing(question.assigned_users, "or")
        raise Refused(f"{user} may not answer: assigned_users allows only {allowed}.")
    if strays := [option for option in options if option not in question.options]:
        raise Refused(f"{strays[0]!r} is not an option. {suggest(strays[0], question.options)}")
    if not options or (len(options) > 1 and not question.multiple):
        raise Refused(f"Choose {'at least' if question.multiple else 'exactly'} one option.")
    request.chosen_options, request.params_input = options, form
    request.responded_by, request.responded_at = user, db.now
    request.answered_late = not _can_use_an_answer(ti)
    db.record(ti.run.owner.dag_id, Why.ANSWERED, ti.run.run_id, ti.task_id, user, options)
    if ti.state is State.AWAITING_INPUT:
        _resume(db, ti)


def _can_use_an_answer(ti: TaskInstance) -> bool:
    """After a timeout too, until a worker takes the task up again."""
    to_resume = ti.resuming and ti.state is State.SCHEDULED
    return (ti.state is State.AWAITING_INPUT or to_resume) and ti.run.state not in FINISHED


def time_out_requests(db: Database) -> bool:
    """A timeout takes `defaults`. It fires while the DAG is paused too."""
    db.awaiting = dict.fromkeys(waiting(db))
    late = [ti for ti in db.awaiting if (r := ti.request) and r.deadline and r.deadline <= db.now]
    for ti in late:
        if ti.request:
            ti.request.timed_out = True
        if ti.request and (question := ti.request.question).defaults is not None:
            ti.request.chosen_options, ti.request.responded_at = list(question.defaults), db.now
            ti.request.params_input = {name: it.value for name, it in question.form.items()}
            db.explain(ti, Why.DEFAULTED, question.defaults)
        _resume(db, ti)
    return bool(late)


def _resume(db: Database, ti: TaskInstance) -> None:
    ti.become(State.SCHEDULED, db.now)
    ti.resuming = True


def _use_answer(request: Request, attempt: Try, question: Question) -> Result:
    """Reject is a success. It skips the task's children, and their trigger rules do the rest."""
    chosen, dag, task = request.chosen_options, attempt.dag, attempt.task
    if chosen is None:
        raise AirtimeError("nobody answered in time, and it has no defaults")
    if strays := [option for option in chosen if option not in question.options]:
        raise AirtimeError(f"{strays[0]!r} is no longer one of its options")
    _check_form(request.params_input, question)
    if task.kind is Kind.HUMAN_BRANCH:
        paths = [question.options_mapping.get(option, option) for option in chosen]
        return branch(dag, task, paths)._replace(value=paths)
    user = request.responded_by
    name = request.question.assigned_users.get(user or "", user)
    answer = {
        "chosen_options": chosen,
        "params_input": request.params_input,
        "responded_at": templates.shown(request.responded_at),
        "responded_by_user": user and {"id": user, "name": name},
    }
    if task.kind is not Kind.APPROVAL or chosen != [REJECT]:
        return Result(answer)
    if question.fail_on_reject:
        raise AirtimeError("it was rejected, and it has fail_on_reject")
    below = dag.below(task.task_id) if question.reject_skips_all else task.downstream
    teardown = "all_done_setup_success"
    return Result(
        answer, skipped=frozenset(n for n in below if dag.tasks[n].trigger_rule != teardown)
    )


def _check_form(values: dict[str, Any], question: Question) -> None:
    if not values or not question.form:
        return
    if values.keys() != question.form.keys():
        raise AirtimeError(f"the answer must fill in exactly {words.listing(question.form)}")
    for name, value in values.items():
        if fault := question.form[name].fault(value):
            raise AirtimeError(f"{name} is not valid: {fault}")


def branch(dag: Dag, task: Task, paths: list[str]) -> Result:
    """Children that are neither chosen nor downstream of a chosen task are skipped."""
    chosen: set[str] = set()
    for path in paths:
        members = [name for name in dag.tasks if name == path or name.startswith(f"{path}.")]
        if not members:
            raise AirtimeError(f"it chose {path!r}, which is not a task of this DAG")
        chosen.update(members, *map(dag.below, members))
    followed = frozenset(task.downstream) & chosen
    return Result(paths, followed, frozenset(task.downstream) - followed)
