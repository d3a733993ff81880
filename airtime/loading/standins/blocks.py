"""`with setup >> teardown:` puts the tasks of the block between the two."""

from dataclasses import dataclass, field
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.standins.links import cross_downstream


@dataclass
class Nest:
    """The setups, or the teardowns, of the blocks that are open."""

    are_setups: bool
    tasks: tuple[Any, ...] = ()  # those of the innermost block
    outer: list[tuple[Any, ...]] = field(default_factory=list)

    def push(self, tasks: list[Any]) -> None:
        if self.tasks and self.tasks != tuple(tasks):
            self.outer.append(self.tasks)
        self.tasks = tuple(tasks)

    def pop(self) -> None:
        """An outer setup runs before an inner one, and an outer teardown after."""
        inner, self.tasks = self.tasks, self.outer.pop() if self.outer else ()
        cross_downstream(*((self.tasks, inner) if self.are_setups else (inner, self.tasks)))


class Blocks:
    """Those of one DAG. A block names a setup or a teardown, and finds the partners of that."""

    def __init__(self) -> None:
        self.setups, self.their_teardowns = Nest(True), Nest(False)
        self.teardowns, self.their_setups = Nest(False), Nest(True)
        self.work: dict[tuple[Any, ...], list[Any]] = {}
        self.collects = False  # Airflow stops as soon as any block ends, even an inner one

    def enter(self, tasks: list[Any]) -> "Blocks":
        if not all(task.is_setup or task.is_teardown for task in tasks):
            raise AirtimeError("Only a setup or a teardown task can stand after `with`.")
        if tasks[0].is_teardown:
            self.teardowns.push(tasks)
            self.their_setups.push(_nearest("is_setup", tasks[0], tasks[0].upstream_list))
        else:
            self.setups.push(tasks)
            self.their_teardowns.push(_nearest("is_teardown", tasks[0], tasks[0].downstream_list))
        self.collects = True
        return self

    def add_task(self, task: Any) -> None:
        for named in filter(None, (self.setups.tasks, self.teardowns.tasks)):
            self.work.setdefault(named, []).extend(task.roots)

    def leave(self) -> None:
        setups, teardowns = self.setups.tasks, self.teardowns.tasks
        if work := self._work_of(setups):
            cross_downstream(setups, _first(work))
            cross_downstream(teardowns or _last(work), self.their_teardowns.tasks)
        if work := self._work_of(teardowns):
            cross_downstream(_last(work), teardowns)
            cross_downstream(self.their_setups.tasks, setups or _first(work))
        for nest in (self.setups, self.teardowns, self.their_teardowns, self.their_setups):
            nest.pop()
        self.collects = False

    def _work_of(self, named: tuple[Any, ...]) -> list[Any]:
        tasks = self.work.pop(named, [])
        return [task for task in tasks if not (task.is_setup or task.is_teardown)]


class ContextWrapper(list[Any]):
    """Several setups, or several teardowns, after one `with`."""

    def __enter__(self) -> Any:
        tasks = [task for each in self for task in each.roots]
        return tasks[0].dag._airtime.blocks.enter(tasks)

    def __exit__(self, *_: object) -> None:
        self[0].__exit__()


def _first(work: list[Any]) -> list[Any]:
    return [task for task in work if not task.upstream_task_ids] or work[:1]


def _last(work: list[Any]) -> list[Any]:
    return [task for task in work if not task.downstream_task_ids] or work[-1:]


def _nearest(kind: str, start: Any, ring: list[Any]) -> list[Any]:
    """The tasks of that kind that are the fewest arrows away."""
    seen = {start}
    while ring and not any(getattr(task, kind) for task in ring):
        seen.update(ring)
        around = (other for task in ring for other in task.downstream_list + task.upstream_list)
        ring = [task for task in dict.fromkeys(around) if task not in seen]
    return [task for task in ring if getattr(task, kind)]
