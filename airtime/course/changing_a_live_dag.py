"""The exercises of lesson 14."""

from datetime import date, datetime

from airtime.common.times import DAY, to_utc
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag, deployed, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.model.rows import Run
from airtime.simulation.door import Simulation

LESSON = Lesson("14_changing_a_live_dag")
KEPT_SETTING = {"scheduler.create_cron_data_intervals": True}


def _edited(airflow: str, old: DagFile, new: DagFile, since: datetime, at: datetime) -> Simulation:
    """The old file runs from `since`, and the new one replaces it at `at`, for two days."""
    sim = shop.played(airflow, old, since, at)
    sim.deploy(new)
    sim.run_until(at + 2 * DAY)
    return sim


def _first_from(sim: Simulation, moment: datetime) -> Run:
    return next(run for run in runs(sim) if shop.start(run) >= moment)


def _what_and_when(run: Run) -> str:
    return f"“{shop.commands(run)[0]}”, at {stamp(shop.start(run))}"


@question(
    LESSON,
    [
        "The scheduler plans from the end of the latest run's interval.",
        "That end is not a tick of the new schedule. Which tick comes before it?",
    ],
)
def run_after_a_new_hour(dice: Dice) -> Variant:
    first, early, late = dice.day(), dice.between(1, 4), dice.between(5, 9)
    today = first + dice.between(3, 5) * DAY
    at = today + dice.between(11, 16) * HOUR

    def sales(start: datetime, hour: int) -> DagFile:
        return dag("sales", start, f"0 {hour} * * *", catchup=True)

    old, new = sales(first, early), sales(first, late)
    sim = _edited("2.11", old, new, first, at)
    carrying_on, dated_by_the_clock = (
        shop.played(airflow, new, first, at + DAY) for airflow in ("2.11", "3.3")
    )
    from_the_start = shop.played("2.11", new, at)
    return Variant(
        f'On Airflow 2.11, sales has run every day with the schedule "0 {early} * * *". At '
        f"{stamp(at)} you deploy this file, in which only the hour is new. What does the next "
        "run do, and when?",
        new,
        _what_and_when(_first_from(sim, at)),
        {
            "carries_on_where_it_stopped": _what_and_when(_first_from(carrying_on, at)),
            "runs_on_its_date": _what_and_when(_first_from(dated_by_the_clock, at)),
            "edits_work_backwards": _what_and_when(_first_from(from_the_start, at)),
        },
        f"The latest interval ended at {stamp(today + early * HOUR)}. The next begins at the new "
        "tick before that, so it is over already, and has the same ds as the last.",
        sim.timeline(),
    )


@question(
    LESSON,
    ["The weekly run for this week was not due yet.", "What does catchup=False do with a backlog?"],
)
def days_after_weekly(dice: Dice) -> Variant:
    monday, days_in = dice.monday(), dice.between(3, 5)
    first, at = monday - 7 * DAY, monday + days_in * DAY + dice.between(9, 16) * HOUR
    old = dag("sales", first, "0 0 * * 1", catchup=False)
    new, catching_up = (dag("sales", first, "0 0 * * *", catchup=on) for on in (False, True))
    sim, carrying_on = (_edited("2.11", old, file, first, at) for file in (new, catching_up))
    so_far = shop.week(monday, days_in + 1)

    def dates(among: list[Run]) -> set[date]:
        return {shop.dated(run).date() for run in among} & set(so_far)

    return Variant(
        f'On Airflow 2.11, sales has run every Monday with the schedule "0 0 * * 1". At '
        f"{stamp(at)} you deploy this file, in which only the schedule is new. Which of these "
        "days will the scheduler ever make a daily run for?",
        new,
        dates(runs(sim)),
        {
            "carries_on_where_it_stopped": dates(runs(carrying_on)),
            "catchup_off_runs_nothing": dates(
                [run for run in runs(sim) if run.run_after >= to_utc(at)]
            ),
        },
        "The weekly runs covered the time up to Monday. The days since are a backlog, and with "
        "catchup=False only the latest whole one gets a run.",
        sim.timeline(),
        among=so_far,
    )


@question(
    LESSON,
    [
        "On Airflow 2.11, a daily run has the date of the day before.",
        "Which date does a cron schedule give a run on Airflow 3.3?",
    ],
)
def first_ds_after_upgrade(dice: Dice) -> Variant:
    first, hour = dice.day(), dice.between(1, 6)
    night = first + dice.between(3, 5) * DAY + 22 * HOUR
    file = dag("sales", first, f"0 {hour} * * *", catchup=True)
    sim, carrying_on = (deployed("2.11", first, file, **config) for config in ({}, KEPT_SETTING))
    last = runs(shop.switch_on(sim, night))[-1]
    shop.switch_on(carrying_on, night)
    for upgraded in (sim, carrying_on):
        upgraded.upgrade()
        upgraded.run_until(night + 2 * DAY)
    return Variant(
        f"On Airflow 2.11, the latest run of sales has ds {shop.dated(last):%Y-%m-%d}. At "
        f"{stamp(night)} you upgrade to 3.3, with its default settings, and leave the file alone. "
        "Which ds does the next run have?",
        file,
        shop.dated(_first_from(sim, night)).date(),
        {"carries_on_where_it_stopped": shop.dated(_first_from(carrying_on, night)).date()},
        "The run starts at the usual time, but now carries the day on which it starts. The date "
        "in between gets no run, even with catchup=True.",
        sim.timeline(),
        typed=True,
    )
