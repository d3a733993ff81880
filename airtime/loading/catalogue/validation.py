"""What Airflow's own classes turn down, beyond a name that they lack.

A stand-in could be any value, and a stand-in's `**` any arguments, so neither is ever at fault.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import PurePath
from types import FunctionType
from typing import Any

import pendulum

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import spellings
from airtime.loading.parse import current
from airtime.loading.unknown import mark_in

NOT_JSON = (date, time, timedelta, set, frozenset, bytes, Decimal, PurePath, FunctionType)
MAX_TAG = 100  # characters


def check_dag(given: Mapping[str, Any]) -> None:
    spellings.check_arguments("DAG", ["DAG"], _names(given))
    if _missing(["dag_id"], given):
        raise AirtimeError('A DAG needs an id, as in DAG("sales", ...).')
    plain = _plain(given)
    _check_types("DAG", plain)
    if isinstance(tags := plain.get("tags"), list | tuple | set):
        for tag in tags:
            if isinstance(tag, int | float | None) or (isinstance(tag, str) and len(tag) > MAX_TAG):
                raise AirtimeError(f"A tag is text of up to {MAX_TAG} characters, not {tag!r}.")
    check_params(given.get("params"))
    start = given.get("start_date")
    if isinstance(shared := given.get("default_args"), dict):
        check_params(shared.get("params"))
        start = shared.get("start_date") if start is None else start
    naive = isinstance(start, pendulum.DateTime) and start.tzinfo is None
    by_cron = isinstance(schedule := plain.get("schedule"), str) and schedule != "@once"
    if naive and by_cron and spellings.refuses("a naive pendulum date"):
        raise AirtimeError(
            f"On {current().version}, a pendulum start_date needs a time zone if the schedule "
            'is a cron expression, as in pendulum.datetime(2024, 1, 1, tz="UTC").'
        )


def check_operator(name: str, airflows: str | None, given: Mapping[str, Any]) -> None:
    """`airflows` is the class of Airflow's own that receives the arguments, if it is known."""
    plain = _plain(given)
    if airflows:
        spellings.check_arguments(name, ["BaseOperator", airflows], _names(given))
        _check_types("BaseOperator", plain)
        check_params(given.get("params"))
        check_pool_slots(plain.get("pool_slots"))
    needed = ["task_id", *sorted(spellings.required_arguments(airflows or ""))]
    if missing := _missing(needed, given):
        raise AirtimeError(f"{name} needs the argument {missing[0]}=.")
    if not callable(plain.get("python_callable", callable)):
        raise AirtimeError("python_callable must be the function itself, without brackets.")


def check_pool_slots(slots: Any) -> None:
    if isinstance(slots, int) and slots < 1:
        raise AirtimeError(f"pool_slots must be at least 1, not {slots}.")


def check_fail_fast(dag: Mapping[str, Any], task: Mapping[str, Any]) -> None:
    """Both are arguments. Any other rule is about what happens after a failure or a skip."""
    rule = task.get("trigger_rule")
    if rule is None or mark_in(rule) or rule in ("all_success", "all_done_setup_success"):
        return
    for name in ("fail_fast", "fail_stop"):
        if not mark_in(dag.get(name)) and dag.get(name):
            raise AirtimeError(
                f"With {name}=True, each task must have the trigger rule all_success, or be a "
                f"teardown. {task['task_id']} has {rule}."
            )


def check_group(group_id: Any, given: Mapping[str, Any]) -> None:
    spellings.check_arguments("TaskGroup", ["TaskGroup"], _names(given))
    _check_types("TaskGroup", _plain(given))
    if given.get("default_args", {}) is None and spellings.refuses(
        "a group's default_args of None"
    ):
        raise AirtimeError(f"On {current().version}, a group's default_args cannot be None.")
    if group_id is None or mark_in(group_id):
        return
    if not isinstance(group_id, str) or not re.fullmatch(r"[\w-]{1,200}", group_id):
        raise AirtimeError(
            f"{group_id!r} is not a valid group_id. Use up to 200 letters, digits, dashes and "
            "underscores, and no dots."
        )


def check_task_call(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> None:
    """Airflow fills in the context's names."""
    if not inspect.isfunction(function):
        return
    signature, context = inspect.signature(function), spellings.context_names()
    title = f"The task {function.__name__}"
    _check_parameters(title, signature.parameters.values(), context)
    if any(map(mark_in, [*args, *kwargs])):  # a stand-in's * or ** gives any number
        return
    try:
        bound = signature.bind_partial(*args, **kwargs).arguments
    except TypeError as error:
        raise AirtimeError(f"{title} is called with the wrong arguments: {error}.") from None
    for name, parameter in signature.parameters.items():
        if _is_required(parameter) and not (name in bound or name in context):
            raise AirtimeError(f"{title} is called without its argument {name}.")


def check_params(params: Any) -> None:
    if isinstance(params, dict) and spellings.refuses("params that are not JSON"):
        for name, value in params.items():
            if (kind := _not_json(value)) and not mark_in(value):
                raise AirtimeError(
                    f"On {current().version}, params must be JSON, and {name} holds a {kind}. "
                    "Give text, a number, a list or a dict, and convert it in the task."
                )


def _check_parameters(
    title: str, parameters: Iterable[inspect.Parameter], context: list[str]
) -> None:
    filled = None
    for parameter in parameters:
        name, default = parameter.name, parameter.default
        if name in context:
            if not (default is None or default is parameter.empty or mark_in(default)):
                raise AirtimeError(
                    f"{title} gets {name} from Airflow, so its default must be None."
                )
            filled = name
        elif (
            filled
            and _is_required(parameter)
            and parameter.kind is not parameter.KEYWORD_ONLY
            and spellings.refuses("a parameter after a context name")
        ):
            raise AirtimeError(f"{title} gets {filled} from Airflow, so put {name} before it.")


def _is_required(parameter: inspect.Parameter) -> bool:
    starred = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return parameter.default is parameter.empty and not starred


def _not_json(value: Any) -> str | None:
    """The type of the first part that JSON cannot hold."""
    if isinstance(value, dict | list | tuple):
        parts = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(_not_json, parts)), None)
    return type(value).__name__ if isinstance(value, NOT_JSON) else None


def _names(given: Mapping[str, Any]) -> list[str]:
    return [name for name in given if not mark_in(name)]


def _plain(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments with no stand-in in them."""
    return {name: value for name, value in given.items() if not mark_in([name, value])}


def _missing(needed: list[str], given: Mapping[str, Any]) -> list[str]:
    missing = [name for name in needed if name not in given]
    return [] if missing and any(map(mark_in, given)) else missing


def _check_types(owner: str, plain: Mapping[str, Any]) -> None:
    for name, value in plain.items():
        if spellings.refuses_type(owner, name, value):
            hint = ""
            if isinstance(value, str) and not spellings.refuses_type(owner, name, ["x"]):
                hint = f" Write {[value]!r}."
            elif value in ("True", "False") or (isinstance(value, str) and value.isdigit()):
                hint = " Write it without the quotes."
            raise AirtimeError(
                f"On {current().version}, {name} cannot be {value!r}, which is of the type "
                f"{type(value).__name__}.{hint}"
            )
