"""XComs: how a task finds the values of other tasks, by each version's rules.

The values here are the rows' own. Whoever gives one to the user's code gives a copy.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.unknown import mark_in
from airtime.model.code import NotKnown
from airtime.model.definitions import Task
from airtime.model.expansion import (
    RETURN_KEY,
    Expansion,
    GroupArgument,
    Joined,
    Mapped,
    Reference,
    Result,
    RunParam,
    Zipped,
)
from airtime.model.rows import Run, TaskInstance
from airtime.model.states import State
from airtime.scheduler import params, task_code
from airtime.scheduler.installation import Installation
from airtime.scheduler.mapping import length

ABSENT: Any = object()
CALLED = {"PythonOperator", "BranchPythonOperator", "ShortCircuitOperator"}
CALLED |= {"@task.Branch", "@task.ShortCircuit"}


def is_called(airflow: Installation, task: Task) -> bool:
    """Not a callable that runs in another Python, makes a command, or belongs to a subclass."""
    return airflow.run_tasks and task.call is not None and task.operator in CALLED


def is_known(airflow: Installation, ti: TaskInstance) -> bool:
    """Whether it has the XComs that it would have in Airflow."""
    if ti.state is not State.SUCCESS or ti.task.prompt:
        return True
    if not airflow.run_tasks:
        return False
    if not ti.tries or ti.task.is_empty:
        return True
    return is_called(airflow, ti.tries[-1].task) and not ti.assumption


def not_known(what: str) -> Any:
    raise NotKnown(f"only the real system knows the {what}")


class Reader:
    """The XComs as one task instance sees them. `unknown` gives what stands for one not known."""

    def __init__(
        self, airflow: Installation, ti: TaskInstance, unknown: Callable[[str], Any] = not_known
    ) -> None:
        self.airflow, self.ti, self.unknown = airflow, ti, unknown

    def value(self, source: TaskInstance | None, key: str | None, default: Any = ABSENT) -> Any:
        if source is None:
            return default
        if source.xcoms and is_known(self.airflow, source):
            executor = self.airflow.executor
            executor.has_had(self.ti, executor.supplied.get(source))
            return source.xcoms.get(next(iter(source.xcoms)) if key is None else key, default)
        is_result = key in (RETURN_KEY, None)
        if source.result and is_result and source.result.value is not None:
            return source.result.value  # a human's answer, or what `behave` said
        if is_known(self.airflow, source) or (not is_result and _only_returns(source.task)):
            return default
        return self.unknown(f"XCom of {source.task_id}")

    def values(self, sources: Iterable[TaskInstance], key: str | None) -> list[Any]:
        return [found for each in sources if (found := self.value(each, key)) is not ABSENT]

    def pull(
        self,
        task_ids: Any = None,
        dag_id: str | None = None,
        key: str | None = RETURN_KEY,
        include_prior_dates: bool = False,
        *,
        map_indexes: Any = ABSENT,
        default: Any = None,
        run_id: str | None = None,
    ) -> Any:
        """`ti.xcom_pull`."""
        asked = [task_ids, dag_id, key, map_indexes, run_id]
        if (task_ids is None and not self.airflow.run_tasks) or mark_in(asked):
            return self.unknown(f"XCom of {task_ids}")
        runs = self._runs(dag_id, run_id, include_prior_dates)
        if not self.airflow.version.pulls_from_any_task:
            return self._ask_each_task(runs, task_ids, key, map_indexes, default)
        if run_id:
            raise TypeError("xcom_pull() got an unexpected keyword argument 'run_id'")
        return self._query(
            runs, task_ids, key, None if map_indexes is ABSENT else map_indexes, default
        )

    def _runs(self, dag_id: str | None, run_id: str | None, earlier_too: bool) -> list[Run]:
        """Newest first."""
        own = self.ti.run
        row = self.airflow.db.dags.get(dag_id) if dag_id else own.owner
        run = row.runs.get(run_id or own.run_id) if row else None
        if not run or not earlier_too:
            return [run] if run else []
        dates = {each: each.logical_date or each.run_after for each in run.owner.runs.values()}
        earlier = (each for each in dates if dates[each] <= dates[run])
        return sorted(earlier, key=dates.__getitem__, reverse=True)

    def _query(
        self, runs: list[Run], task_ids: Any, key: str | None, indexes: Any, default: Any
    ) -> Any:
        """One task, or any, gives the latest value. In a list, what is missing leaves no gap."""
        one_task, one_index = isinstance(task_ids, str | None), isinstance(indexes, int | None)
        names = [task_ids] if one_task else list(task_ids)
        wanted = [indexes] if one_index else list(indexes)
        found = [
            (ti, value)
            for run in runs
            for name in dict.fromkeys(names)
            for ti in (run.instances() if name is None else run.instances_of(name))
            if indexes is None or ti.map_index in wanted
            if (value := self.value(ti, key)) is not ABSENT
        ]
        if one_task and one_index:
            if not found:
                return default
            newest = (pair for pair in found if pair[0].run is found[0][0].run)
            ti, value = max(newest, key=lambda pair: (pair[0].since, pair[0].number))
            if indexes is not None or ti.map_index < 0:
                return value

        def place(pair: tuple[TaskInstance, Any]) -> tuple[int, int]:
            name, index = pair[0].task_id, pair[0].map_index
            return 0 if one_task else names.index(name), index if one_index else wanted.index(index)

        return [value for _, value in sorted(found, key=place)]

    def _ask_each_task(
        self, runs: list[Run], task_ids: Any, key: str | None, indexes: Any, default: Any
    ) -> Any:
        """With no task_ids, a task asks only itself. In a list, what is missing is None."""
        one_task, one_index = isinstance(task_ids, str | None), isinstance(indexes, int | None)
        found = []
        for name in [task_ids or self.ti.task_id] if one_task else task_ids:
            if indexes is ABSENT:
                sources = (ti for run in reversed(runs) for ti in run.instances_of(name))
                found += self.values(sorted(sources, key=lambda ti: ti.map_index), key) or [None]
                continue
            for index in [indexes] if one_index else indexes:
                at = (run.instance(name, -1 if index is None else index) for run in runs)
                value = next(iter(self.values(filter(None, at), key)), None)
                found.append(default if value is None else value)
        is_one = len(found) == 1 if indexes is ABSENT else one_index
        return found[0] if one_task and is_one else found


def _only_returns(task: Task) -> bool:
    return task.is_empty or task.operator == "BashOperator"


class Lazy(Sequence[Any]):
    """An item is worked out only when it is asked for, so a copy sees only its own."""

    def __init__(self, count: int, item: Callable[[int], Any]) -> None:
        self._length, self._item = count, item

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._item(range(self._length)[index])


def replace_in(value: Any, replace: Callable[[Any], Any]) -> Any:
    """The same lists, dicts and tuples, with each thing in them replaced."""
    if type(value) is dict:
        return {name: replace_in(item, replace) for name, item in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(replace_in(item, replace) for item in value)
    return replace(value)


def resolve(airflow: Installation, ti: TaskInstance, value: Any) -> Any:
    """Each Reference in it becomes its value. NotKnown if only the real system knows one."""
    return replace_in(value, partial(_resolved, airflow, ti))


def _resolved(airflow: Installation, ti: TaskInstance, value: Any) -> Any:
    if not isinstance(value, Reference):
        return value
    parts = [_resolved(airflow, ti, part) for part in value.parts()]
    for part in parts:
        _need_items(part)
    match value:
        case Result():
            return _result(airflow, ti, value)
        case RunParam(name):
            return params.of(ti.run, ti.task).get(name)
        case GroupArgument(group_id, name):
            group = next(each for each in ti.task.mapped_groups if each.group_id == group_id)
            return arguments_of_copy(airflow, ti, group.mapping).get(name)
        case Mapped(_, functions):
            apply = partial(task_code.apply, airflow, ti, functions)
            return Lazy(len(parts[0]), lambda index: apply(_item(parts[0], index)))
        case Zipped(_, fill):
            count = (max if fill else min)(map(len, parts))
            return Lazy(count, lambda index: tuple(_item(part, index, *fill) for part in parts))
    assert isinstance(value, Joined)
    return list(chain.from_iterable(parts))


def _need_items(value: Any) -> None:
    if not isinstance(value, Sequence | dict):
        raise AirtimeError(f"it needs a list or a dict, and got {type(value).__name__}")


def _item(items: Any, index: int, fill: Any = ABSENT) -> Any:
    try:
        return items[index]
    except LookupError:
        if fill is ABSENT:
            raise AirtimeError(f"what it maps over has no item {index}") from None
        return fill


def _result(airflow: Installation, ti: TaskInstance, wanted: Result) -> Any:
    """Inside a mapped group, that of the same copy. Otherwise a mapped task gives a list."""
    reader, sources = Reader(airflow, ti), ti.run.instances_of(wanted.task_id)
    task = sources[0].task if sources else ti.task
    own_groups = {group.group_id for group in ti.task.mapped_groups}
    if not sources or not task.is_mapped:
        value = reader.value(ti.run.instance(wanted.task_id), wanted.key)
    elif any(group.group_id in own_groups for group in task.mapped_groups):
        value = reader.value(ti.run.instance(wanted.task_id, ti.map_index), wanted.key)
    elif airflow.version.pulls_from_any_task:
        value = reader.values(sources, wanted.key) or ABSENT
    elif task.mapping:
        value = reader.values(sources, wanted.key)
    else:
        value = reader.pull(wanted.task_id, key=wanted.key)
    if value is ABSENT and wanted.key != RETURN_KEY and not task.multiple_outputs:
        raise AirtimeError(f"{wanted.task_id} has no XCom with the key {wanted.key!r}")
    return None if value is ABSENT else value


def arguments_of_copy(
    airflow: Installation, ti: TaskInstance, mapping: Expansion
) -> dict[str, Any]:
    """With several lists, the last one changes fastest. A dict gives pairs of key and value."""

    def items_of(source: Any) -> Any:
        if isinstance(source, str) or ti.map_index < 0:
            not_known("values that it maps over")
        if isinstance(source, Result) and (copies := ti.run.copies.get(source.task_id)):
            dag, reader = ti.run.dag_seen or ti.run.owner.dag, Reader(airflow, ti)
            if source.key == RETURN_KEY and length(ti.run, dag, source) == len(copies):
                return Lazy(len(copies), lambda at: reader.value(copies[at], RETURN_KEY, None))
        items = _resolved(airflow, ti, source)
        _need_items(items)
        return list(items.items()) if isinstance(items, dict) else items

    if mapping.by_keyword is None:
        given = resolve(airflow, ti, _item(items_of(mapping.dicts), ti.map_index))
        if not isinstance(given, dict):
            raise AirtimeError(f"expand_kwargs needs dicts, and got {type(given).__name__}")
        return given
    index, found = ti.map_index, {}
    for name, source in reversed(list(mapping.by_keyword.items())):
        items = items_of(source)
        index, own = divmod(index, len(items) or 1)
        found[name] = resolve(airflow, ti, _item(items, own))
    return dict(reversed(found.items()))
