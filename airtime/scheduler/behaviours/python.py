"""With run_tasks, the callable of a Python task is called when its try's time is up."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import cache
from types import FunctionType
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.catalogue.context import recorded
from airtime.loading.running import fresh
from airtime.loading.running.values import storable
from airtime.loading.standins.packages import Imported
from airtime.loading.unknown import Unknown, known, looked_up, mark_in
from airtime.model.code import NotKnown
from airtime.model.definitions import Task
from airtime.model.expansion import RETURN_KEY, Call, Reference
from airtime.model.outcomes import Failed, Outcome, Result, Succeeded, Working
from airtime.model.reasons import Why
from airtime.scheduler import mapping, task_code, templates, xcoms
from airtime.scheduler.behaviours.branch import follow
from airtime.scheduler.behaviours.protocol import Behaviour, Context
from airtime.scheduler.behaviours.short_circuit import tasks_to_skip
from airtime.scheduler.templates.values import Placeholder


def start(context: Context, uncalled: Behaviour) -> Outcome:
    """If what the code does is unknown, the task behaves as it does when no code is run."""
    call = context.task.call
    scripted = uncalled.start(context)
    context.ti.assumption = None
    if not (
        call and isinstance(scripted, Working) and xcoms.is_called(context.airflow, context.task)
    ):
        _say(context, NotKnown(f"airtime does not run the code of a {context.task.operator}"))
        return scripted
    filled: list[Any] = []  # each template and reference among its arguments, in order

    def fill(value: Any) -> None:
        if _is_filled(value):
            filled.append(_fill(context, value))

    xcoms.replace_in(_given(call), fill)
    try:
        expanded = context.expanded()
    except NotKnown as unknown:
        _say(context, unknown)
        return scripted
    _check_positions(context, call, expanded.get("op_args", call.args))
    if not isinstance(scripted.then(), Succeeded):
        return scripted

    def finish() -> Outcome:
        try:
            return _finish(context, _call(context, call, filled, expanded))
        except NotKnown as unknown:
            _say(context, unknown)
            return scripted.then()

    return scripted._replace(then=finish)


def _say(context: Context, unknown: NotKnown) -> None:
    airflow, ti = context.airflow, context.ti
    why = ti.assumption = airflow.executor.secrets_of(ti).cover_sentence(str(unknown))
    ti.map_length = None
    airflow.log.record_for(ti, Why.TASK_NOT_KNOWN, why)
    airflow.executor.not_known[context.dag.dag_id, ti.task_id] = why
    ti.add_to_try(output=f"{ti.tries[-1].output}Its outcome is unknown: {why}.\n")


def _check_positions(context: Context, call: Call, args: Any) -> None:
    """A parameter such as `ds` is filled from the context, so it cannot be given by position."""
    function = call.function.function
    if isinstance(args, list | tuple) and args and isinstance(function, FunctionType):
        taken = frozenset(list(inspect.signature(function).parameters)[: len(args)])
        taken &= recorded(context.airflow.version.name).names
        if reserved := taken and templates.context_values(taken, *context):
            raise AirtimeError(f"its parameter {min(reserved)} has a name of Airflow's context")


def _given(call: Call) -> list[Any]:
    return [call.args or (), call.kwargs or {}]


def _is_filled(value: Any) -> bool:
    return type(value) is str or isinstance(value, Reference)


def _fill(context: Context, value: Any) -> Any:
    try:
        return context.filled(value)
    except NotKnown:
        name = value.task_id if hasattr(value, "task_id") else None
        return Placeholder(f"the XCom of {name}" if name else "one of its arguments")


def _call(context: Context, call: Call, filled: list[Any], expanded: dict[str, Any]) -> Any:
    airflow, ti, dag, task = context
    if not (fresh.keeps_nothing(call.function.function) and fresh.is_plain(_given(call))):
        again = fresh.read_again(airflow.folder, call.function.parse, dag.dag_id, task.task_id)
        call = again.call or call
    function, keeps_tuples = call.function.function, airflow.version.xcoms_keep_inner_tuples
    templates_dict = _fill(context, task.arguments.get("templates_dict"))
    met: set[str] = set()

    def push(key: str, value: Any, execution_date: object = None) -> None:
        ti.xcoms = {**ti.xcoms, str(known("Its key", key)): storable(value, keeps_tuples)}

    @cache
    def own() -> dict[str, Any]:
        pull = xcoms.Reader(airflow, ti, looked_up).pull
        return {
            "xcom_push": push,
            "xcom_pull": lambda *args, **kwargs: deepcopy(pull(*args, **kwargs)),
            "log": Imported("logging"),
        }

    @cache
    def names(wanted: frozenset[str] | None = None) -> dict[str, Any]:
        every = frozenset(name for name in recorded(airflow.version.name).names if "." not in name)
        found = templates.context_values(every if wanted is None else every & wanted, *context)
        for name in found.keys() & {"ti", "task_instance"}:
            vars(found[name]).update(own())
        return found | {"templates_dict": _copy(templates_dict)}

    def code() -> Any:
        values = iter(filled)
        args, kwargs = xcoms.replace_in(
            _given(call), lambda each: _copy(next(values)) if _is_filled(each) else each
        )
        more = _copy(expanded)
        if call.is_decorated:
            kwargs = kwargs | more
        else:
            args, kwargs = more.get("op_args", args), more.get("op_kwargs", kwargs)
        known(
            "Its arguments",
            [each for each in (function, args, kwargs) if isinstance(each, Unknown)],
        )
        with templates.placeholders_met() as used:
            try:
                value = function(*args, **_keywords(call, kwargs, names))
                if isinstance(value, Placeholder):
                    bool(value)  # which counts as using it
            finally:
                met.update(used)
        if met:
            xcoms.not_known("values that its code uses")
        if "ShortCircuitOperator" in task.classes:
            bool(value)  # a stand-in's answer would only be a guess
        return storable(value, keeps_tuples) if task.do_xcom_push or _decides(task) else None

    try:
        return task_code.run(airflow, ti, call.function, code, names)
    except (task_code.Ended, NotKnown):
        if met:
            raise NotKnown(f"its code uses {min(met)}, which only the real system knows") from None
        raise


def _decides(task: Task) -> bool:
    return task.is_branch or "ShortCircuitOperator" in task.classes


def _copy(value: Any) -> Any:
    """As the code gets it: its own to change, with a stand-in for what is not known."""

    def copy(item: Any) -> Any:
        if isinstance(item, Placeholder):
            return looked_up(item._name)
        if isinstance(item, str) and (mark := mark_in(item)) and mark == item:
            return looked_up("one of its arguments")
        return deepcopy(item)

    return xcoms.replace_in(value, copy)


def _keywords(
    call: Call, kwargs: Mapping[str, Any], names: Callable[..., dict[str, Any]]
) -> dict[str, Any]:
    """Those of the context and of op_kwargs that the function has parameters for."""
    parameters = inspect.signature(call.function.function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    offered = {**(names() if takes_any else names(frozenset(parameters))), **kwargs}
    return {name: value for name, value in offered.items() if takes_any or name in parameters}


def _finish(context: Context, value: Any) -> Outcome:
    airflow, ti, _, task = context
    result = None
    if task.is_branch:
        try:
            result = follow(context, _paths(value))
        except AirtimeError as error:
            return Failed(airflow.executor.secrets_of(ti).cover_sentence(str(error)))
    elif _decides(task) and not value:
        skips_all = context.option("ignore_downstream_trigger_rules", True)
        result = Result(skipped=tasks_to_skip(context, skips_all))
    ends_early = result and result.skipped and ti.map_index < 0
    if not (ends_early and airflow.version.skipping_ends_a_task):
        _push_result(context, value if task.do_xcom_push else None)
    return Succeeded(result and result._replace(value=None))


def _paths(value: Any) -> list[str]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    paths = [] if value is None else list(value) if is_many else [value]
    if not all(isinstance(path, str) for path in paths):
        raise AirtimeError("a branch must return a task id, a list of them, or None")
    return paths


def _push_result(context: Context, value: Any) -> None:
    """If it cannot be mapped over, this task fails, and not the one that is mapped."""
    airflow, ti, dag, task = context
    if fault := mapping.record_length(airflow, ti, dag, value):
        raise AirtimeError(fault)
    if value is not None:
        if task.multiple_outputs and not isinstance(value, dict):
            raise AirtimeError("it has multiple_outputs, so it must return a dict")
        ti.xcoms = {**ti.xcoms, **(value if task.multiple_outputs else {}), RETURN_KEY: value}
