"""The questions of lesson 14."""

from datetime import date, datetime

from airtime.common.times import DAY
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
WEEK = 7 * DAY


def _edited(old: DagFile, new: DagFile, since: datetime, at: datetime) -> Simulation:
    """The old file runs from `since`, and the new one replaces it at `at`, for two days."""
    sim = shop.played("3.3", old, since, at)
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
        "What is the logical date of the latest run?",
        "The scheduler takes the first tick of the new schedule after that date.",
    ],
)
def run_after_a_new_hour(dice: Dice) -> Variant:
    first, early, late = dice.day(), dice.between(5, 9), dice.between(17, 22)
    today = first + dice.between(3, 5) * DAY
    at = today + dice.between(13, 16) * HOUR
    old, new = (dag("stock", first, f"0 {hour} * * *", catchup=True) for hour in (early, late))
    sim, from_the_start = _edited(old, new, first, at), shop.played("3.3", new, at)
    return Variant(
        f'On Airflow 3.3, stock has run every day with the schedule "0 {early} * * *". At '
        f"{stamp(at)} you deploy this file, in which only the hour is new. Which command does the "
        "next run have, and when does it start?",
        new,
        _what_and_when(_first_from(sim, at)),
        {
            "carries_on_where_it_stopped": _what_and_when(_first_from(sim, today + DAY)),
            "edits_work_backwards": _what_and_when(_first_from(from_the_start, at)),
        },
        f"The scheduler takes the latest run, dated {stamp(today + early * HOUR)}, and asks the "
        f"new schedule for the next tick. That is {late}:00 on the same day. It is a new logical "
        "date with the same ds, so that day is loaded twice.",
        sim.timeline(),
    )


@question(
    LESSON,
    [
        "Where did the last weekly interval end? Which daily intervals have ended since then?",
        "With catchup=False, only the latest of the missed intervals gets a run.",
    ],
)
def days_after_weekly(dice: Dice) -> Variant:
    tick, days_in = dice.monday() + dice.between(2, 5) * DAY, dice.pick([3, 5, 6])
    first, at = tick - WEEK, tick + days_in * DAY + dice.between(9, 16) * HOUR
    weekly = f"0 0 * * {tick.isoweekday()}"

    def stock(cron: str, catchup: bool) -> DagFile:
        schedule = f'CronDataIntervalTimetable("{cron}", timezone="UTC")'
        return dag("stock", first, schedule, catchup=catchup)

    old, new = stock(weekly, False), stock("0 0 * * *", False)
    sim, carrying_on = (_edited(old, file, first, at) for file in (new, stock("0 0 * * *", True)))
    so_far = shop.week(tick, days_in + 1)

    def dates(among: list[Run]) -> set[date]:
        return {shop.dated(run).date() for run in among} & set(so_far)

    return Variant(
        f'On Airflow 3.3, stock has run every {tick:%A}, with "{weekly}" in its timetable. At '
        f"{stamp(at)} you deploy this file, in which only the cron expression is new. Which of "
        "these days get a run with that logical date, now or later?",
        new,
        dates(runs(sim)),
        {
            "carries_on_where_it_stopped": dates(runs(carrying_on)),
            "catchup_off_runs_nothing": dates([run for run in runs(sim) if run.run_after > at]),
        },
        f"The weekly runs covered the time up to {stamp(tick)}. For the daily schedule, each "
        "whole day since then is a missed run. With catchup=False, only the latest of them runs: "
        "yesterday's. Today's run comes at midnight, and the earlier days need a backfill.",
        sim.timeline(),
        among=so_far,
    )


@question(
    LESSON,
    [
        "The upgrade does not move the ticks. On which day does the next run start?",
        "On Airflow 3.3, a cron string dates a run by the tick at which it is due.",
    ],
)
def first_ds_after_upgrade(dice: Dice) -> Variant:
    first, hour = dice.day(), dice.between(1, 6)
    night = first + 2 * WEEK + dice.between(2, 4) * DAY + 22 * HOUR
    file = dag("stock", first, f"0 {hour} * * {first:%w}", catchup=True)
    sim, carrying_on = (deployed("2.11", first, file, **config) for config in ({}, KEPT_SETTING))
    last = runs(shop.switch_on(sim, night))[-1]
    shop.switch_on(carrying_on, night)
    for upgraded in (sim, carrying_on):
        upgraded.upgrade()
        upgraded.run_until(night + WEEK)
    return Variant(
        f"On Airflow 2.11, stock runs every {first:%A}. Its latest run started on "
        f"{shop.start(last).date()}, and has the ds {shop.dated(last).date()}. At {stamp(night)} "
        "you upgrade to 3.3 with its default settings, and do not edit the file. Which ds does "
        "the next run have?",
        file,
        shop.dated(_first_from(sim, night)).date(),
        {"carries_on_where_it_stopped": shop.dated(_first_from(carrying_on, night)).date()},
        f"The next run starts on {first:%A}, as usual. On 2.11 it would be dated by the start of "
        "its interval, a week earlier. On 3.3 it is dated by the tick at which it starts. So "
        f"{shop.start(last).date()} never gets a run, even with catchup=True.",
        sim.timeline(),
        typed=True,
    )
