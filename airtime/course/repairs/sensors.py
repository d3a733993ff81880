"""The repairs of lesson 11."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime

from airtime.common import words
from airtime.common.times import DAY, SECOND
from airtime.course import facts, shop
from airtime.course.shop import HOUR, MINUTE, dag, runs
from airtime.exercises import repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import Run
from airtime.model.states import State
from airtime.simulation.door import Simulation

LESSON = Lesson("11_sensors")
VERSIONS = ("2.11", "3.3")
JANUARY = datetime(2024, 1, 1)


def with_sensor_import(file: DagFile) -> DagFile:
    imports, _, body = file.text.partition("\n\n")
    return DagFile(
        f"{imports}\nfrom airflow.sensors.external_task import ExternalTaskSensor\n\n{body}"
    )


def in_one_file(first: DagFile, second: DagFile) -> DagFile:
    """Both DAGs, under the imports of the second."""
    imports, _, body = second.text.partition("\n\n")
    return DagFile("\n\n".join([imports, first.text.partition("\n\n")[2].strip(), body]))


def runs_of(sim: Simulation, dag_id: str) -> list[Run]:
    return [run for run in runs(sim) if run.owner.dag_id == dag_id]


def _sales(start: datetime, hour: int) -> DagFile:
    return dag("sales", start, f"0 {hour} * * *", catchup=False)


def _report(start: datetime, hour: int, *options: str) -> DagFile:
    arguments = ['task_id="wait"', 'external_dag_id="sales"', 'external_task_id="load"', *options]
    lines = [
        "wait = ExternalTaskSensor(",
        *(f"    {argument}," for argument in arguments),
        ")",
        'wait >> BashOperator(task_id="send", bash_command="send report")',
    ]
    return with_sensor_import(
        dag("report", start, f"0 {hour} * * *", "\n".join(lines), catchup=False)
    )


def _delta(hours: int) -> str:
    return f"execution_delta=timedelta(hours={hours})"


def _sends(sim: Simulation) -> Counter[tuple[date, str]]:
    """How often each send command has succeeded, by the day on which it started."""
    return Counter(
        (ti.start_date.date(), call)
        for ti in sim.db.all_tasks()
        if ti.state is State.SUCCESS and ti.start_date
        for call in facts.calls("send", ti.rendered)
    )


def sent_today(sim: Simulation) -> str:
    calls = sorted(f"“{call}”" for day, call in _sends(sim).elements() if day == sim.now.date())
    return f"{words.listing(calls) if calls else 'no send'} done by {words.clock(sim.now)}"


def _failed_reports(sim: Simulation, since: datetime) -> str:
    failed = sum(
        run.state is State.FAILED and run.owner.dag_id != "sales" for run in facts.due(sim, since)
    )
    return f"{words.count(failed, 'failed run')} of report"


def flood(sim: Simulation) -> str:
    """One run may start on unpausing. Older ones would wait for loads that never come."""
    old = sum(run.run_after <= sim.began and run.owner.dag_id != "sales" for run in runs(sim))
    return f"{old} old runs of report on unpausing" if old > 1 else "no flood of old runs"


def on_ordinary_days(sim: Simulation) -> Iterator[str]:
    first = sim.now
    sim.behave("sales", "load")
    shop.switch_on(sim, first + facts.LONG)
    for (day, call), times in sorted(_sends(sim).items()):
        if day > first.date():
            yield f"“{call}” {words.count(times, 'time')} on {day}"
    yield f"{_failed_reports(sim, first)} on days when load succeeds"


SIX_HOURS = "timeout=timedelta(hours=6)"


@repair(
    LESSON,
    brief="The DAG sales, which is in another file, starts its task load at 02:00 each day. report "
    "is to send from 06:00 on, as soon as that morning's load has succeeded, and never without "
    "it. Its run is to fail as soon as load fails, or at noon if load is not done. It may be up to "
    "five minutes late with any of these, and must work on Airflow 2.11 and 3.3.",
    starter=_report(JANUARY, 6, _delta(-4), SIX_HOURS),
    solution=_report(JANUARY, 6, _delta(4), SIX_HOURS, 'failed_states=["failed"]'),
    hints=[
        "The sensor's own date, less execution_delta, must be a date that sales has.",
        "A sensor does not notice a failure unless failed_states names it.",
    ],
    now="2024-01-09 23:00",
    airflow=VERSIONS,
    picture=Simulation.across,
    later=on_ordinary_days,
)
def report_after_the_load(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    sim.deploy(_sales(JANUARY, 2), "the_shops_sales.py")
    midnight = sim.now + HOUR
    shop.switch_on(sim, midnight)
    yield flood(sim)
    for ends, fails, moments in (
        (3 * HOUR, 0, [6 * HOUR]),
        (8 * HOUR + MINUTE, 0, [8 * HOUR + MINUTE]),
        (12 * HOUR - 2 * MINUTE, 0, [12 * HOUR - 2 * MINUTE]),
        (8 * HOUR, 1, [8 * HOUR]),
        (13 * HOUR, 0, [12 * HOUR, 13 * HOUR]),
    ):
        sim.behave("sales", "load", takes=ends - 2 * HOUR, fails=fails)
        case = f"when load {'fails' if fails else 'succeeds'} at {words.clock(midnight + ends)}"
        for moment in moments:
            for margin in (-SECOND, 5 * MINUTE):
                sim.run_until(midnight + moment + margin)
                yield f"{case}, {sent_today(sim)}, and {_failed_reports(sim, midnight)}"
        midnight += DAY
        sim.run_until(midnight)
