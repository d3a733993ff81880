"""The arguments that Airflow's sensors turn down."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from airtime.common.errors import AirtimeError, one_of
from airtime.loading.unknown import mark_in
from airtime.model.states import State

RUN_STATES = ("queued", "running", "success", "failed")
EXCLUSIVE = (
    ("execution_delta", "execution_date_fn"),
    ("external_task_id", "external_task_ids", "external_task_group_id"),
)


def check_sensor(classes: tuple[str, ...], arguments: Mapping[str, Any]) -> None:
    if "BaseSensorOperator" not in classes:
        return
    given = {name: value for name, value in arguments.items() if not mark_in(value)}
    for name in ("poke_interval", "timeout"):
        length = given.get(name, 0)
        number = length.total_seconds() if isinstance(length, timedelta) else length
        if not isinstance(number, int | float) or not number >= 0:
            raise AirtimeError(f"{name} is a number of seconds or a timedelta, not {length!r}.")
    one_of("sensor mode", given.get("mode", "poke"), ("poke", "reschedule"))
    if given.get("soft_fail") is True and given.get("never_fail") is True:
        raise AirtimeError("Give either soft_fail or never_fail, not both.")
    if "ExternalTaskSensor" in classes:
        _check_external(given, names_tasks=any(map(arguments.get, EXCLUSIVE[1])))


def _check_external(given: Mapping[str, Any], names_tasks: bool) -> None:
    for names in EXCLUSIVE:
        both = [name for name in names if given.get(name) not in (None, [], ())]
        if len(both) > 1:
            raise AirtimeError(f"Give either {both[0]} or {both[1]}, not both.")
    states = list(given.get("allowed_states") or ["success"])
    states += [*(given.get("failed_states") or ()), *(given.get("skipped_states") or ())]
    for state in filter(None, states):
        one_of("state", state, list(State) if names_tasks else RUN_STATES)
        if states.count(state) > 1:
            raise AirtimeError(f"{state!r} can be in only one of the sensor's lists of states.")
