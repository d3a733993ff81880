"""What the explorer's sliders stand for: a DAG file, when it is unpaused, and the time now."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from itertools import islice, takewhile

from airtime.analysis.subject import Subject
from airtime.dagfile import edits
from airtime.dagfile.source import DagFile
from airtime.errors import AirtimeError
from airtime.pictures import captions, timeline
from airtime.pictures.picture import Picture, heading, paragraph
from airtime.pictures.shapes import MUTED, RED
from airtime.scheduler.ledger import ledger
from airtime.times import DAY, SECOND
from airtime.timetables.base import Restriction, Timetable
from airtime.versions import Version
from airtime.views import remarks

POSITIONS, MARGIN = 64, 2  # of each slider of time, and of the axis beyond its ends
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

    def suited_to(self, timetable: Timetable) -> "Scale":
        """The nearest to the usual one that shows a few runs, and not too many to draw."""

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
    subject: Subject, version: Version, scale: Scale, unpaused: datetime, now: datetime, rows: int
) -> Picture:
    """Whatever happens, it is as tall as any other with that many rows."""
    sim = subject.deployed(version, min(unpaused, now))
    window = scale.time(-MARGIN), scale.time(POSITIONS + MARGIN)
    try:
        dag_id = subject.row_in(sim.db).dag_id
        if unpaused <= now:
            sim.unpause(dag_id)
        elif not sim.db.dags[dag_id].is_paused:
            sim.pause(dag_id)
        sim.run_until(now)
    except AirtimeError as error:
        failure = heading(str(version), "No diagram:") + paragraph(str(error), RED)
        return replace(failure, height=max(failure.height, 23 + timeline.height(rows)))
    db, row = sim.db, sim.db.dags[dag_id]
    lines = ledger(db, row)
    title = heading(str(version), captions.summary(db, row, lines))
    picture = title + timeline.chart(db, row, lines, window, rows)
    return sum((paragraph(remark, MUTED) for remark in remarks(db)), picture)
