"""The exercises of lesson 04."""

from datetime import UTC, datetime

from airtime.common.times import DAY, zone_named
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag3, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("04_time_zones")
CHANGES = [  # a zone, and a Sunday on which its clocks change
    (zone, datetime(2025, month, day, tzinfo=UTC))
    for zone, month, day in (
        *(("Europe/Berlin", 3, 30), ("Europe/Berlin", 10, 26), ("Europe/Athens", 3, 30)),
        *(("America/New_York", 3, 9), ("America/New_York", 11, 2), ("America/Chicago", 11, 2)),
    )
]


def _change(zone: str, sunday: datetime) -> str:
    way = "forward" if sunday.month < 7 else "back"
    return f"In {zone} the clocks go {way} an hour on {sunday:%A, %B} {sunday.day}"


@question(
    LESSON,
    [
        "A cron follows the clock on the wall.",
        "In UTC, a local hour comes sooner in summer than in winter.",
    ],
)
def cron_after_the_change(dice: Dice) -> Variant:
    (zone, sunday), hour = dice.pick(CHANGES), dice.between(6, 11)
    file = dag3("report", shop.spelt(sunday - 2 * DAY, zone), f"0 {hour} * * *", catchup=True)
    sim = played("3.3", file, sunday - 2 * DAY, sunday + 1.9 * DAY)
    friday, monday = shop.start(runs(sim)[0]), shop.start(runs(sim)[-1])
    return Variant(
        f"On Airflow 3.3, Friday's run starts at {stamp(friday)}. {_change(zone, sunday)}. When "
        "does Monday's run start?",
        file,
        monday,
        {
            "clock_changes_do_not_matter": friday + 3 * DAY,
            "cron_is_in_utc": monday.replace(hour=hour),
        },
        f"It stays at {hour:02}:00 on the local clock, so it moves by an hour in UTC.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON, ["timedelta(days=1) is always 24 hours.", "How long is that Sunday on the local clock?"]
)
def timedelta_after_the_change(dice: Dice) -> Variant:
    (zone, sunday), hour = dice.pick(CHANGES), dice.between(6, 11)
    first = shop.spelt(sunday - 2 * DAY + hour * HOUR, zone)
    file = dag3("report", first, "timedelta(days=1)", catchup=True)
    sim = played("3.3", file, sunday - 2 * DAY, sunday + 1.9 * DAY)
    friday, monday = (
        f"{shop.start(runs(sim)[n]).astimezone(zone_named(zone)):%H:%M}" for n in (0, -1)
    )
    return Variant(
        f"On Airflow 3.3, Friday's run starts at {friday} local time. {_change(zone, sunday)}. "
        "At what local time does Monday's run start?",
        file,
        monday,
        {"clock_changes_do_not_matter": friday},
        "A timedelta steps in UTC, so the local time moves with the clocks.",
        sim.timeline(),
    )


@question(
    LESSON, ["The database keeps every time in UTC.", "What is the date in UTC at that moment?"]
)
def ds_far_from_utc(dice: Dice) -> Variant:
    day = dice.day()
    zone, hour = dice.pick(
        [("Asia/Tokyo", 5), ("Asia/Singapore", 6), ("Asia/Seoul", 7), ("Pacific/Honolulu", 20)]
    )
    file = dag3("report", shop.spelt(day, zone), f"0 {hour} * * *", catchup=True)
    sim = played("3.3", file, day - DAY, day + 2.5 * DAY)
    run = runs(sim)[-1]
    local = shop.start(run).astimezone(zone_named(zone))
    return Variant(
        f"On Airflow 3.3, a run starts at {local:%H:%M on %a %Y-%m-%d} in {zone}, which is "
        f"UTC{local:%z}. What is its ds?",
        file,
        shop.dated(run).date(),
        {"ds_is_local": local.date()},
        f"That moment is {stamp(local)}, and ds is the date part of it.",
        sim.timeline(),
        typed=True,
    )
