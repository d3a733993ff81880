"""Calling the user's code for a try, and what its ending means for that try."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.running import calling, fresh
from airtime.model.code import NotKnown
from airtime.model.definitions import Task
from airtime.model.expansion import Mapped, Reference, UsersFunction, references
from airtime.model.outcomes import Failed, Skipped
from airtime.model.rows import TaskInstance
from airtime.scheduler.installation import Installation
from airtime.scheduler.limits import TooMuch

NEVER_RETRIED = {"AirflowFailException", "AirflowSensorTimeout"}
LONGEST_CAUSE = 200


class Ended(AirtimeError):
    """The code raised an error, and that ends the try."""

    def __init__(self, outcome: Failed | Skipped) -> None:
        super().__init__(outcome.cause)
        self.outcome = outcome


def run(
    airflow: Installation,
    ti: TaskInstance,
    function: UsersFunction,
    code: Callable[[], Any],
    context: Callable[[], Any] = dict,
) -> Any:
    """What `code` returns. It calls `function`, and what that prints goes into the try's log."""
    seed = f"{ti.run.owner.dag_id} {ti.run.run_id} {ti.name} {ti.try_number}"
    ending = calling.call(code, function.parse, airflow.now, seed, context)
    if ending.passed:
        raise TooMuch(
            f"The code of {ti.name} in {ti.run.owner.dag_id} {ending.passed}, so airtime stopped "
            "it, and nothing has changed. This is a limit of airtime's, not a failure in Airflow. "
            "Give the code less to do, or leave run_tasks off."
        )
    airflow.executor.has_had(ti, ending.supplied)
    secrets = airflow.executor.secrets_of(ti)
    if ti.is_in_a_try and (ending.printed or ending.report):
        output = secrets.cover(ending.printed) + secrets.cover_sentence(ending.report)
        ti.add_to_try(output=ti.tries[-1].output + output)
    if ending.unknown:
        raise NotKnown(ending.unknown)
    if not ending.raised:
        return ending.value
    cause = f"its code raised {secrets.cover_sentence(ending.message)}".partition("\n")[0]
    cause = cause[:LONGEST_CAUSE].rstrip(".")
    if "AirflowSkipException" in ending.raised:
        raise Ended(Skipped(cause))
    raise Ended(Failed(cause, may_retry=NEVER_RETRIED.isdisjoint(ending.raised)))


def apply(
    airflow: Installation, ti: TaskInstance, functions: Sequence[UsersFunction], item: Any
) -> Any:
    """The functions of `.map()`, on one item."""
    own = [each.function for each in functions]
    if not all(map(fresh.keeps_nothing, own)):
        task = fresh.read_again(airflow.folder, functions[0].parse, ti.run.owner.dag_id, ti.task_id)
        anew = (each for each in _maps_in(task) if each.functions == tuple(functions))
        own = [each.function for each in next((each.functions for each in anew), functions)]

    def code() -> Any:
        value = deepcopy(item)
        for function in own:
            value = function(value)
        return value

    return run(airflow, ti, functions[0], code)


def _maps_in(task: Task) -> Iterator[Mapped]:
    mappings = filter(None, [task.mapping, *(group.mapping for group in task.mapped_groups)])
    given = [task.call.args, task.call.kwargs] if task.call else dict(task.arguments)
    left: list[Reference] = list(references([given, [each.sources for each in mappings]]))
    for reference in left:
        left += reference.parts()
        if isinstance(reference, Mapped):
            yield reference
