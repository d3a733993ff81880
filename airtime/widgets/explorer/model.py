"""What the explorer's sliders stand for: a DAG file, when it is unpaused, and the time now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from itertools import islice, takewhile

from airtime.analysis.subject import Subject
from airtime.common.errors import AirtimeError
from airtime.common.times import DAY, SECOND
from airtime.loading import edits
from airtime.loading.source import DagFile
from airtime.model.rows import DagRow
from airtime.pictures import captions, timeline
from airtime.pictures.axis import Axis
from airtime.pictures.fit_rows import fold
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.pictures.shapes import MUTED, RED, WIDTH
from airtime.reporting.ledger import Fate, Line, ledger
from airtime.simulation.door import Simulation
from airtime.timetables.base import Restriction, Timetable
from airtime.versions import Version

POSITIONS, MARGIN = 64, 2  # of each slider of time, and of the axis beyond its ends
ROWS = 12  # of the diagram, shared among its versions
FEW, MANY = 4, 70  # runs in the window
UNITS = [SECOND * n for n in (3, 15, 60, 180, 900, 3600, 3 * 3600, 12 * 3600)]
UNITS += [2 * DAY, 7 * DAY, 28 * DAY]
USUAL_UNIT = timedelta(hours=3)
EXAMPLE = DagFile(
    """from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    "daily_sales",
    start_date=datetime(2024, 1, 1),
    schedule="@daily",
    catchup=False,
):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
"""
)


@dataclass(frozen=True)
class Scale:
    """The times that a slider's positions stand for."""

    origin: datetime
    unit: timedelta = USUAL_UNIT

    def time(self, position: float) -> datetime:
        return self.origin + self.unit * position

    def position(self, when: datetime) -> int:
        return min(POSITIONS, max(0, round((when - self.origin) / self.unit)))

    def __contains__(self, when: datetime) -> bool:
        return self.origin <= when <= self.time(POSITIONS)

    def axis(self, zone: tzinfo) -> Axis:
        return timeline.axis_over((self.time(-MARGIN), self.time(POSITIONS + MARGIN)), zone)

    def suited_to(self, timetable: Timetable) -> "Scale":
        """With the unit, nearest to the usual one, that shows between FEW and MANY runs."""

        def runs(unit: timedelta) -> int:
            every = timetable.runs(None, Restriction(self.origin, None, True), self.origin)
            due = takewhile(lambda run: run.run_after <= self.origin + unit * POSITIONS, every)
            return len(list(islice(due, MANY + 1)))

        place = UNITS.index(USUAL_UNIT)
        if runs(USUAL_UNIT) > MANY:
            fitting = (unit for unit in UNITS[place::-1] if runs(unit) <= MANY)
            return replace(self, unit=next(fitting, UNITS[0]))
        fitting = (unit for unit in UNITS[place:] if FEW <= runs(unit) <= MANY)
        return replace(self, unit=next(fitting, USUAL_UNIT))


def scale_for(timetable: Timetable, home: datetime, start: datetime) -> Scale:
    """A scale that begins on the day of `home`, unless that would leave `start` off its slider."""
    origins = (when.replace(hour=0, minute=0, second=0) for when in (home, start))
    scales = (Scale(origin).suited_to(timetable) for origin in (*origins, start))
    return next(scale for scale in scales if start in scale)


def track(zone: tzinfo) -> tuple[float, float]:
    """Where the first and the last position lie in the diagram."""
    right = timeline.right_edge(zone)
    margin = (right - timeline.LEFT) * MARGIN / (POSITIONS + 2 * MARGIN)
    return timeline.LEFT + margin, right - margin


def with_code(file: DagFile, call: int, name: str, code: str | None) -> DagFile:
    if code and code.startswith("timedelta"):
        file = edits.with_import(file, "datetime", "timedelta")
    return edits.with_argument(file, call, name, code)


def diagram(
    subject: Subject,
    versions: Sequence[Version],
    scale: Scale,
    zone: tzinfo,
    unpaused: datetime,
    now: datetime,
) -> Picture:
    """The versions share one axis. The height is the same wherever the sliders stand."""
    axis, rows, compared = scale.axis(zone), ROWS // len(versions), len(versions) > 1
    parts, head = [], None
    for version in versions:
        try:
            sim, row = _played(subject, version, unpaused, now)
        except AirtimeError as error:
            failure = heading(str(version), "No diagram:") + paragraph(str(error), RED)
            parts.append(replace(failure, height=max(failure.height, 23 + timeline.height(rows))))
            continue
        lines = sim.view(ledger, row)
        parts.append(heading(str(version), sim.view(captions.summary, row, lines)))
        if head is None:
            parts.append(head := sim.view(timeline.head, row, axis))
        parts.append(_chart(sim, row, lines, axis, rows, compared))
        parts += [paragraph(remark.text, MUTED) for remark in sim.remarks]
    if head is None:
        parts.append(Picture.of([], timeline.TOP, ""))
    return sum(
        [*parts[1:], timeline.foot(axis, zone), timeline.key(highlighted=compared)], parts[0]
    )


def _played(
    subject: Subject, version: Version, unpaused: datetime, now: datetime
) -> tuple[Simulation, DagRow]:
    sim = subject.deployed(version, min(unpaused, now))
    dag_id = subject.row_in(sim).dag_id
    if unpaused <= now:
        sim.unpause(dag_id)
    elif not sim.db.dags[dag_id].is_paused:
        sim.pause(dag_id)
    sim.run_until(now)
    return sim, sim.db.dags[dag_id]


def _chart(
    sim: Simulation, row: DagRow, lines: list[Line], axis: Axis, rows: int, compared: bool
) -> Picture:
    """When versions are compared, missed dates share a row and the latest run is highlighted."""

    def is_minor(line: Line) -> bool:
        return compared and line.fate is Fate.MISSED

    folds = fold(lines, rows, captions.likeness, is_minor)
    ran = [number for number, folded in enumerate(folds) if compared and folded[-1].run]
    marks = [timeline.highlight(0, timeline.middle(number), WIDTH) for number in ran[-1:]]
    return Picture.of(marks, 0, "") + sim.view(timeline.chart, row, folds, axis, rows)
