"""The exercises of lesson 00."""

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("00_start")


@question(LESSON, ["On Airflow 2, a run is about a stretch of time.", "When is that stretch over?"])
def first_start(dice: Dice) -> Variant:
    day, hour = dice.day(), dice.between(3, 9)
    file = dag("sales", day, f"0 {hour} * * *")
    sim = played("2.11", file, day - HOUR, day + 2.5 * DAY)
    first = runs(sim)[0]
    return Variant(
        f"This schedule means “every day at {hour:02}:00”. The DAG is switched on before its "
        "start_date, on Airflow 2.11. When does its first run start?",
        file,
        shop.start(first),
        {"runs_on_its_date": shop.dated(first), "starts_at_start_date": day},
        f"The first run is about the 24 hours from {hour:02}:00 on, and waits until they are over.",
        sim.timeline(),
    )


@question(
    LESSON, ["catchup=True makes up what was missed.", "Count the whole days since start_date."]
)
def late_switch(dice: Dice) -> Variant:
    day = dice.day()
    file, on = dag("sales", day, "@daily", catchup=True), day + DAY * dice.between(3, 7) + 9 * HOUR
    sim = played("2.11", file, on)
    return Variant(
        f"Nobody switches this DAG on until {stamp(on)}. How many runs does Airflow "
        "2.11 start then?",
        file,
        len(runs(sim)),
        {"nothing_before_unpause": 0, "runs_on_its_date": len(runs(sim)) + 1},
        "Airflow makes up every day since start_date that is over. Today is not over yet.",
        sim.timeline(),
    )


@question(LESSON, ["Set the explorer to both versions, and compare the dates on the left."])
def same_file_on_3(dice: Dice) -> Variant:
    day, hour = dice.day(), dice.between(3, 9)
    file = dag("sales", day, f"0 {hour} * * *", catchup=True)
    old, new = (played(version, file, day, day + 2.5 * DAY) for version in ("2.11", "3.3"))
    before, after = runs(old)[-1], runs(new)[-1]
    return Variant(
        f"At {stamp(shop.start(before))}, Airflow 2.11 runs “{shop.commands(before)[0]}”. "
        "What does Airflow 3.3 run at that time, from the same file?",
        file,
        shop.commands(after)[0],
        {"airflow_3_keeps_intervals": shop.commands(before)[0]},
        "On Airflow 3, a run carries the date on which it falls due.",
        old.timeline() + new.timeline(),
    )
