"""What the explorer's sliders stand for: a DAG file, when it is unpaused, and the time now."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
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
from airtime.pictures.shapes import MUTED, RED, WIDTH, Drawing
from airtime.reporting.ledger import Fate, ledger
from airtime.simulation.door import Simulation
from airtime.timetables.base import Restriction, Timetable
from airtime.versions import Version

POSITIONS, MARGIN = 64, 2  # of each slider of time, and of the axis beyond its ends
ROWS, FEWEST_ROWS = 12, 4  # of the diagram, shared among its versions; and of a small one
FEW, MANY = 4, 70  # runs in the window
UNITS = [SECOND * n for n in (3, 15, 60, 180, 900, 3600, 3 * 3600, 12 * 3600)]
UNITS += [2 * DAY, 7 * DAY, 28 * DAY]
USUAL_UNIT = timedelta(hours=3)
NEW_YEAR = datetime(2024, 1, 1, tzinfo=UTC)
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

    def axis(self, zone: tzinfo, width: int = WIDTH) -> Axis:
        return timeline.axis_over((self.time(-MARGIN), self.time(POSITIONS + MARGIN)), zone, width)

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
    small: bool = False,
    without: Collection[str] = (),
) -> Picture:
    """The versions share one axis. A small diagram grows with its runs and says less. Any other
    keeps its height wherever the sliders stand. `without` names marks to leave out."""
    rows, compared = ROWS // len(versions), len(versions) > 1
    least = FEWEST_ROWS if small else rows
    on_axis = partial(_on_axis, scale, zone)
    picture, used, has_head = Picture(()), set[str](), False
    for version in versions:
        try:
            sim, row = _played(subject, version, unpaused, now)
        except AirtimeError as error:
            failure = heading(str(version), "No diagram:") + paragraph(str(error), RED)
            picture += Picture.of(partial(_padded, failure, 23 + timeline.height(least)))
            continue
        lines = sim.view(ledger, row)
        folds = fold(lines, rows, captions.likeness, lambda it: compared and it.fate is Fate.MISSED)
        latest = [number for number, folded in enumerate(folds) if compared and folded[-1].run][-1:]
        adds_nothing = small and all(line.run_after == line.date for line in lines)
        hidden = {*without, *["run_after"] * adds_nothing}
        used |= sim.view(timeline.marks, row, folds, scale.axis(zone)) - hidden
        used |= {"latest run" for _ in latest}
        told = sim.view(captions.counts if small and not compared else captions.summary, row, lines)
        picture += heading(str(version), told)
        view: Callable[..., Drawing] = sim.view
        if not has_head:
            picture += on_axis(partial(view, timeline.head, row), hidden)
        picture += on_axis(partial(view, timeline.chart, row, folds), least, hidden, latest)
        picture = sum((paragraph(remark.text, MUTED) for remark in sim.remarks), picture)
        has_head = True
    if not has_head:
        picture += on_axis(Axis.head, [])
    return picture + on_axis(Axis.foot, zone) + timeline.key(used)


def _on_axis(scale: Scale, zone: tzinfo, draw: Callable[..., Drawing], *rest: object) -> Picture:
    return Picture.of(lambda width: draw(scale.axis(zone, width), *rest))


def _padded(picture: Picture, height: int, width: int) -> Drawing:
    drawing = picture.at(width)
    return replace(drawing, height=max(drawing.height, height))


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
