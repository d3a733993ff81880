"""What the Graph, the Grid and the Gantt share: a task's label, and the rows of its copies."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence

from airtime.common import words
from airtime.common.errors import one_of
from airtime.model.definitions import Task
from airtime.model.rows import Run
from airtime.pictures import states
from airtime.pictures.fit_rows import fold
from airtime.pictures.picture import Key, Picture, paragraph
from airtime.pictures.shapes import MUTED, Box, Shape, Text
from airtime.reporting import copies
from airtime.reporting.copies import Copies
from airtime.reporting.links import first_few

SETUP, TEARDOWN = "↗", "↘"  # the arrows that Airflow puts after their ids
MOST_ROWS = 10  # for the copies of one task


def label(task: Task, instances: Copies = ()) -> str:
    is_mapped = task.is_mapped or copies.are_expanded(instances)
    return task.task_id + f" [{copies.count(task, instances)}]" * is_mapped + mark(task)


def mark(task: Task) -> str:
    return f" {SETUP}" * task.is_setup + f" {TEARDOWN}" * task.is_teardown


def keys(tasks: Collection[Task]) -> list[Key]:
    found: list[Key] = []
    if any(task.is_setup for task in tasks):
        found.append(("setup", lambda x, y: [Text(x + 10, y, SETUP)]))
    if any(task.is_teardown for task in tasks):
        found.append(("teardown", lambda x, y: [Text(x + 10, y, TEARDOWN)]))
    return found


def opened(wanted: bool | str, task_ids: Collection[str]) -> Collection[str]:
    """The tasks that a picture's `copies` argument opens."""
    if isinstance(wanted, bool):
        return task_ids if wanted else ()
    return [one_of("task", wanted, list(task_ids))]


def folded(indexes: Iterable[int], kind: Callable[[int], Hashable]) -> list[Sequence[int]]:
    """The map indexes of each row. If they are many, neighbours of one kind share a row."""
    every = sorted(index for index in indexes if index >= 0)
    return fold(every, MOST_ROWS, kind, minor=lambda _: len(every) > MOST_ROWS)


def caveat(runs: Iterable[Run]) -> Picture:
    """What to say below a picture of these runs, if the copies of a task are unknown."""
    unknown = (ti.task_id for run in runs for ti in run.instances() if ti.count_unknown)
    if not (names := list(dict.fromkeys(unknown))):
        return Picture(())
    return paragraph(
        f"The copies of {words.listing(first_few(names))} are unknown, so the states of later "
        "tasks and of the run are true only in the simulation.",
        MUTED,
    )


def numbered(numbers: Sequence[int], one: str = "copy", many: str = "copies") -> str:
    first, last = numbers[0], numbers[-1]
    return f"{one} {first}" if first == last else f"{many} {first}–{last}"


def cell(instances: Copies, x: float, y: float, tip: str = "", pick: str = "") -> list[Shape]:
    """One square for them all. If their states differ, a strip below it has a part for each."""
    shapes = states.cell(copies.overall(instances), x, y, 16, tip, pick)
    if len(counts := copies.tally(instances)) > 1:
        least = min(3, 16 / len(counts))
        for state, count in counts.items():
            width = least + (16 - least * len(counts)) * count / len(instances)
            shapes.append(Box(x, y + 8.5, width, 3, states.ink(state)))
            x += width
    return shapes
