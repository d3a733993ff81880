"""The Grid: runs across, tasks down. Its rows come from the parsed DAG, not from the database."""

from collections.abc import Collection, Iterator, Sequence
from math import ceil
from typing import NamedTuple

from airtime.common import words
from airtime.model.definitions import Dag, Task
from airtime.model.rows import DagRow, Run, RunType, TaskInstance
from airtime.model.states import State
from airtime.pictures import states, task_marks
from airtime.pictures.picture import Picture, heading, legend, paragraph
from airtime.pictures.shapes import (
    BLUE,
    MUTED,
    PAPER,
    PURPLE,
    RED,
    RULE,
    WHITE,
    Box,
    Dot,
    Drawing,
    Path,
    Shape,
    Text,
    fit,
    measure,
)
from airtime.reporting import copies
from airtime.reporting.copies import Copies
from airtime.scheduler.installation import Installation
from airtime.scheduler.runs import by_date

COLUMNS = 25  # as in Airflow 2
ROW = 22
NARROWEST = 19.5  # of a column
SIGNS = {
    RunType.MANUAL: "M",
    RunType.BACKFILL: "B",
    RunType.OPERATOR_TRIGGERED: "T",
    RunType.ASSET_TRIGGERED: "A",
    RunType.DATASET_TRIGGERED: "D",
}


class Line(NamedTuple):
    """A row of the Grid: a task, or some of its copies."""

    task_id: str
    label: str
    indexes: Sequence[int] = ()

    def instances(self, run: Run) -> Copies:
        if not self.indexes:
            return run.instances_of(self.task_id)
        return [ti for index in self.indexes if (ti := run.instance(self.task_id, index))]

    @property
    def indent(self) -> int:
        return 12 * bool(self.indexes)


def in_order(airflow: Installation, row: DagRow) -> list[Run]:
    return sorted(row.runs.values(), key=lambda run: by_date(airflow, run))


def page_of(airflow: Installation, row: DagRow, chosen: Run | None, columns: int) -> list[Run]:
    """The newest runs, or the page that has the chosen one."""
    runs = in_order(airflow, row)
    newer = len(runs) - 1 - runs.index(chosen) if chosen else 0
    end = len(runs) - newer // columns * columns
    return runs[max(0, end - columns) : end]


def _tasks(airflow: Installation, row: DagRow, runs: Sequence[Run]) -> dict[str, Task]:
    """With DAG versions, also the tasks of the versions that these runs used."""
    dags: list[Dag] = [row.dag]
    if airflow.version.has_dag_versions:
        used = {ti.version for run in runs for ti in run.tasks.values()}
        dags += [version.dag for version in reversed(row.versions) if version in used]
    names = list(row.dag.tasks)
    for dag in dags[1:]:
        for place, name in enumerate(dag.tasks):
            if name not in names:
                names.insert(place, name)
    return {name: next(dag.tasks[name] for dag in dags if name in dag.tasks) for name in names}


def _lines(
    tasks: dict[str, Task], runs: list[Run], counted: Run | None, opened: Collection[str]
) -> Iterator[Line]:
    for name, task in tasks.items():
        yield Line(name, task_marks.label(task, counted.instances_of(name) if counted else ()))
        if name in opened:
            yield from _lines_of_copies(name, runs)


def _lines_of_copies(name: str, runs: list[Run]) -> Iterator[Line]:
    found = [{ti.map_index: ti.state for ti in run.instances_of(name)} for run in runs]
    every = {index for by_index in found for index in by_index}
    for indexes in task_marks.folded(every, lambda index: tuple(it.get(index) for it in found)):
        yield Line(name, task_marks.numbered(indexes), indexes)


def is_hidden(airflow: Installation, row: Run | TaskInstance) -> bool:
    """Whether the database has this row, and no page of the Grid shows it."""
    if airflow.version.has_dag_versions:
        return False
    if isinstance(row, Run):
        return not row.owner.listed
    return not row.run.owner.listed or row.task.task_id not in row.run.owner.dag.tasks


def missing_page(airflow: Installation, row: DagRow) -> Picture | None:
    if row.listed or airflow.version.remembers_unlisted_dags:
        return None
    return (
        heading(f"{airflow.version} · {row.dag_id}", "This page does not open.")
        + paragraph(f'Error: the DAG "{row.dag_id}" is missing, since no file defines it.', RED)
        + paragraph(f"Browse still has its {words.count(len(row.runs), 'run')}.", MUTED)
    )


def grid(
    airflow: Installation,
    row: DagRow,
    chosen: Run | None = None,
    task: str | None = None,
    columns: int = COLUMNS,
    opened: bool | str = False,
) -> Picture:
    if error := missing_page(airflow, row):
        return error
    runs = page_of(airflow, row, chosen, columns)
    tasks, counted = _tasks(airflow, row, runs), chosen or (runs[-1] if runs else None)
    lines = list(_lines(tasks, runs, counted, task_marks.opened(opened, tasks)))

    def draw(width: int) -> Drawing:
        """Runs that do not fit go on in another block below."""
        longest = max([100, *(measure(line.label, bold=True) + 14 for line in lines)])
        left = min(220, width * 0.45, longest)
        room = width - left - 14
        blocks = max(1, ceil(len(runs) / (room // NARROWEST)))
        each = max(1, ceil(len(runs) / blocks))
        drawn = (
            _block(
                airflow, runs[n * each :][:each], lines, chosen, task, left, min(58, room / each)
            )
            for n in range(blocks)
        )
        return sum(drawn, Drawing((), 0, _alt(runs, lines)))

    found = (run.instances_of(name) for run in runs for name in tasks)
    seen = {
        state
        for instances in found
        if instances or not airflow.version.has_dag_versions
        for state in copies.tally(instances) or [None]
    }
    sentence = _sentence(airflow, row, runs)
    if len(runs) > 1 and any(task.is_mapped for task in tasks.values()):
        sentence += f" Counts of copies are for the {'marked' if chosen else 'last'} run."
    title = heading(f"{airflow.version} · Grid of {row.dag_id}", sentence)
    flag = [("approval required", _flag)] * (State.AWAITING_INPUT in seen)
    marks = task_marks.keys(tasks.values())
    key = legend([*states.keys([*seen, *(run.state for run in runs)]), *flag, *marks])
    return (title + Picture.of(draw) + key + task_marks.caveat(runs)).fixed()


def _block(
    airflow: Installation,
    runs: list[Run],
    lines: list[Line],
    chosen: Run | None,
    task: str | None,
    left: float,
    step: float,
) -> Drawing:
    top = 44 + ROW * airflow.version.has_dag_versions
    bottom = top + ROW * (len(lines) + 0.5) + 4
    shapes: list[Shape] = [Text(2, top, "DAG run", bold=True)]
    shapes.append(
        Text(2, 22, "run_after" if airflow.version.has_run_after else "logical date", MUTED)
    )
    if airflow.version.has_dag_versions:
        shapes.append(Text(2, top - ROW, "DAG version", MUTED))
    for number, line in enumerate(lines, 1):
        y = top + 4 + ROW * number
        shapes.append(Path(((0, y - ROW / 2), (left + step * len(runs), y - ROW / 2)), RULE))
        bold = line.task_id == task and not line.indexes
        label = fit(line.label, left - 12 - line.indent, bold=bold)
        shapes.append(Text(2 + line.indent, y, label, bold=bold))
    for number, run in enumerate(runs):
        x = left + step * (number + 0.5)
        if run is chosen:
            shapes.append(Box(x - 13, top - 12, 26, bottom - top + 13, BLUE, BLUE, 0.12, radius=4))
        shapes += _column(airflow, run, lines, x, top)
    return Drawing.of([*shapes, *_dates(airflow, runs, left, step)], bottom + 6)


def _column(
    airflow: Installation, run: Run, lines: list[Line], x: float, top: float
) -> Iterator[Shape]:
    yield from states.cell(run.state, x - 9, top, 18, f"{run}: {run.state}", f"{run.number}:")
    if any(run.tasks[name].state is State.AWAITING_INPUT for name in run.agenda.under_way):
        yield from _flag(x - 11, top)
    if airflow.version.has_dag_versions:
        used = max((ti.version.number for ti in run.tasks.values()), default=run.version.number)
        yield Text(x, top - ROW, f"v{used}"[-4:] if used else "", MUTED, "middle", 10.5)
    for number, line in enumerate(lines, 1):
        instances = line.instances(run)
        if instances or not (airflow.version.has_dag_versions or line.indexes):
            tip = f"{line.task_id}: {copies.summary(instances)}{', no row' * (not instances)}"
            if len(instances) == 1:
                ti = instances[0]
                tip = f"{ti.name}: {copies.status(ti)}, try {ti.try_number}"
            pick = f"{run.number}:{line.task_id}" + "".join(
                f":{n}" for n in line.indexes if len(line.indexes) == 1
            )
            yield from task_marks.cell(instances, x - 8, top + 4 + ROW * number, tip, pick)


def _flag(x: float, y: float) -> list[Shape]:
    """The mark of a run that waits for a human."""
    sign = Text(x + 20, y - 8, "!", WHITE, "middle", 10, bold=True)
    return [
        Box(x, y - 11, 22, 22, edge=PURPLE, radius=5),
        Dot(x + 20, y - 8, 5.5, PURPLE, PAPER),
        sign,
    ]


def _dates(airflow: Installation, runs: list[Run], left: float, step: float) -> Iterator[Shape]:
    """The time above as many columns as there is room for, and the day where it changes."""
    every, day = 1 + int(46 // step), ""
    for number, run in enumerate(runs):
        x, date = left + step * (number + 0.5), by_date(airflow, run)[0]
        if number % every == 0:
            sign = SIGNS.get(run.run_type, "") if every == 1 else ""
            yield Text(x, 22, f"{date:%H:%M} {sign}".strip(), MUTED, "middle", 11)
            if day != (day := words.day(date)):
                yield Text(x, 8, day, MUTED, "middle", 11)


def _sentence(airflow: Installation, row: DagRow, runs: list[Run]) -> str:
    shown = words.count(len(row.runs), "run")
    parts = [shown if len(runs) == len(row.runs) else f"{len(runs)} of {shown}"]
    for kind, sign in SIGNS.items():
        if count := sum(run.run_type is kind for run in runs):
            parts.append(f"{count} {kind}{f' ({sign})' * (len(runs) < 15)}")
    asking = {ti.run for ti in airflow.executor.waiting() if ti.state is State.AWAITING_INPUT}
    if count := sum(run.owner is row for run in asking):
        parts.append(f"approval required in {count}")
    if row.is_paused or not row.listed:
        parts.append("paused" if row.listed else "no longer in the DAG list")
    return f"{', '.join(parts)}."


def _alt(runs: list[Run], lines: list[Line]) -> str:
    def tally(line: Line) -> str:
        each = [line.instances(run) for run in runs]
        found = [states.name(copies.overall(some)) for some in each if some or not line.indexes]
        return ", ".join(f"{found.count(state)} {state}" for state in dict.fromkeys(found))

    return " ".join(f"{line.label}: {tally(line) or 'no runs'}." for line in lines)
