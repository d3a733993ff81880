"""The exercises of lesson 09."""

from collections.abc import Iterator
from datetime import datetime

from airtime.common.times import DAY
from airtime.course import facts, shop
from airtime.course.shop import HOUR, dag, dag3, played, runs
from airtime.exercises import Dice, Variant, question, repair
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("09_your_own_dag")


@question(
    LESSON,
    ["The DAG and its task have different start dates.", "What is a run with no task to fail?"],
)
def green_but_empty(dice: Dice) -> Variant:
    day, late = dice.day(), dice.between(2, 4)
    file = dag(
        "sales", day, "@daily", default_args=f'{{"start_date": {shop.spelt(day + late * DAY)}}}'
    )
    sim = played("2.11", file, day + (late + dice.between(2, 4)) * DAY + 9 * HOUR)
    return Variant(
        f"On Airflow 2.11, this DAG has caught up, and all its {shop.succeeded(sim)} runs are "
        "green. In how many did load run?",
        file,
        sum(bool(shop.commands(run)) for run in runs(sim)),
        {"green_means_it_ran": shop.succeeded(sim)},
        "Runs dated before the task's start_date get no task instance, and turn green at once.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    ["Both the third field and the fifth are set.", "Cron treats that case in a way of its own."],
)
def both_day_fields(dice: Dice) -> Variant:
    first, weekday = dice.day().replace(day=1), dice.between(1, 5)
    file = dag3("stocktake", first, f"0 9 1-7 * {weekday}", catchup=True)
    sim = played("3.3", file, first, first + 28 * DAY)
    both = [day for day in shop.days(sim) if day.day <= 7 and day.isoweekday() == weekday]
    return Variant(
        f"This is meant to run on the first {both[0]:%A} of each month. On Airflow 3.3, how many "
        f"runs start from {first:%B} 1 to 28?",
        file,
        len(runs(sim)),
        {"both_days_must_match": len(both)},
        f"It runs on each of the first seven days, and also on each later {both[0]:%A}.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    ["The scheduler asks for the run after the latest one.", "Does it ever look behind that?"],
)
def earlier_start_date(dice: Dice) -> Variant:
    day, back = dice.day(), dice.between(2, 5)
    file, edited = (
        dag3("sales", start, "@daily", catchup=True) for start in (day, day - back * DAY)
    )
    sim = played("3.3", file, day, day + 2.4 * DAY)
    before = len(runs(sim))
    sim.deploy(edited)
    sim.run_until(sim.now + HOUR)
    return Variant(
        f"On Airflow 3.3, this DAG has had {before} runs. You move its start_date {back} days "
        "earlier. How many new runs does that start?",
        file,
        len(runs(sim)) - before,
        {"edits_work_backwards": len(runs(played("3.3", edited, sim.now - HOUR))) - before},
        "Catchup fills the time after the latest run. The days before the first need a backfill.",
        sim.timeline(),
        typed=True,
    )


REPORT = dag("report", datetime(2024, 1, 1), "0 6 * * 1-5", shop.LOAD.replace("load", "report"))


def _reports(sim: Simulation) -> Iterator[str]:
    return facts.timed(sim, "report", since="2024-01-05 12:00")


@repair(
    LESSON,
    brief="Incident: on Airflow 2.11, Friday's report comes only on Monday. The report for each "
    "day from Monday to Friday is to start at 06:00 the next morning, and none for the weekend. "
    "Use only the schedule and the template, since task code is not run here.",
    starter=REPORT,
    solution=dag(
        "report",
        datetime(2024, 1, 1),
        'CronTriggerTimetable("0 6 * * 2-6", timezone="UTC", interval=timedelta(days=1))',
        shop.LOAD.replace("load", "report"),
    ),
    hints=[
        "The runs must start from Tuesday to Saturday.",
        "With a plain cron string, Tuesday's ds is then Saturday. Count back from the "
        "interval's end.",
        "Or use CronTriggerTimetable, from airflow.timetables.trigger, with "
        'timezone="UTC" and interval=timedelta(days=1).',
    ],
    now="2024-01-01",
    airflow=["2.11"],
    later=facts.in_the_long_run(_reports),
)
def fridays_report(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return _reports(shop.switch_on(sim, "2024-01-14"))


STOCKTAKE = dag3("stocktake", datetime(2024, 1, 1), "0 9 1-7 * 1", catchup=False)


def _stocktakes(sim: Simulation) -> Iterator[str]:
    return facts.starts(sim, since="2024-01-02")


@repair(
    LESSON,
    brief="Incident: on Airflow 3.3, the stocktake is meant for 09:00 UTC on the first Monday of "
    "each month, and it ran eleven times in January. Mend its schedule.",
    starter=STOCKTAKE,
    solution=STOCKTAKE.replace("1-7 * 1", "* * 1#1"),
    hints=[
        "airtime.explain(your_file) names the trap.",
        "In the last field, 5#2 means the second Friday.",
    ],
    now="2024-01-01",
    later=facts.in_the_long_run(_stocktakes),
)
def first_monday(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return _stocktakes(shop.switch_on(sim, "2024-06-30"))


HOLLOW = dag3(
    "sales",
    datetime(2024, 1, 1),
    "@daily",
    default_args='{"start_date": datetime(2024, 1, 8), "catchup": True}',
)


@repair(
    LESSON,
    brief="Incident: this DAG was to load every day from 1 January 2024 on, with ds as the day to "
    "load. It was unpaused on 6 January, on Airflow 3.3. It shows one green run, and has loaded "
    "nothing. Write the file that should have been deployed.",
    starter=HOLLOW,
    solution=dag3("sales", datetime(2024, 1, 1), "@daily", catchup=True),
    hints=["There are two faults, and both are in default_args."],
    now="2024-01-06 09:00",
    later=facts.in_the_long_run(facts.daily_loads),
)
def green_and_empty(sim: Simulation, file: DagFile) -> Iterator[str]:
    sim.deploy(file)
    return facts.daily_loads(shop.switch_on(sim, "2024-01-09 09:00"))
