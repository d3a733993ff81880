"""The questions of lesson 04."""

from datetime import UTC, datetime

from airtime.common.times import DAY, zone_named
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag3, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("04_time_zones")
# Zones, each with the Sunday on which its clocks change. The lesson works through a cron in spring
# and a timedelta in autumn, so each question takes the other season.
SPRING = [
    ("Europe/Athens", datetime(2025, 3, 30, tzinfo=UTC)),
    ("America/New_York", datetime(2025, 3, 9, tzinfo=UTC)),
    ("America/Chicago", datetime(2025, 3, 9, tzinfo=UTC)),
]
AUTUMN = [
    ("Europe/Athens", datetime(2025, 10, 26, tzinfo=UTC)),
    ("America/New_York", datetime(2025, 11, 2, tzinfo=UTC)),
    ("America/Chicago", datetime(2025, 11, 2, tzinfo=UTC)),
]


@question(
    LESSON,
    [
        "A cron schedule follows the local clock of the DAG's time zone.",
        "When the clocks go back, you wait one hour longer for the same local time.",
    ],
)
def cron_after_the_change(dice: Dice) -> Variant:
    (zone, sunday), hour = dice.pick(AUTUMN), dice.between(8, 11)
    file = dag3("report", shop.spelt(sunday - 2 * DAY, zone), f"0 {hour} * * *", catchup=True)
    sim = played("3.3", file, sunday - 2 * DAY, sunday + 1.9 * DAY)
    friday, monday = shop.start(runs(sim)[0]), shop.start(runs(sim)[-1])
    return Variant(
        f"On Airflow 3.3, Friday's run starts at {stamp(friday)}. In {zone}, the clocks go back "
        f"one hour on {sunday:%a %Y-%m-%d}. When does Monday's run start, in UTC?",
        file,
        monday,
        {
            "clock_changes_do_not_matter": friday + 3 * DAY,
            "cron_is_in_utc": monday.replace(hour=hour),
        },
        "A cron schedule follows the local clock of the DAG's time zone, so the run stays at "
        f"{hour:02}:00 there. After the clocks go back, that local time comes one hour later in "
        "UTC.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "timedelta(days=1) is always exactly 24 hours.",
        "What does the local clock show 24 hours after Saturday's run?",
    ],
)
def timedelta_after_the_change(dice: Dice) -> Variant:
    (zone, sunday), hour = dice.pick(SPRING), dice.between(8, 11)
    first = shop.spelt(sunday - 2 * DAY + hour * HOUR, zone)
    file = dag3("report", first, "timedelta(days=1)", catchup=True)
    sim = played("3.3", file, sunday - 2 * DAY, sunday + 1.9 * DAY)
    friday, monday = (
        f"{shop.start(runs(sim)[n]).astimezone(zone_named(zone)):%H:%M}" for n in (0, -1)
    )
    return Variant(
        f"On Airflow 3.3, Friday's run starts at {friday} local time. In {zone}, the clocks go "
        f"forward one hour on {sunday:%a %Y-%m-%d}. At what local time does Monday's run start?",
        file,
        monday,
        {"clock_changes_do_not_matter": friday},
        "A timedelta keeps the runs exactly 24 hours apart, so their time in UTC does not change. "
        "After the clocks go forward, the local clock shows one hour later at that moment.",
        sim.timeline(),
    )


@question(
    LESSON,
    [
        "Airflow stores every time in UTC.",
        "Convert the run's start to UTC. Is it still the same day?",
    ],
)
def ds_far_from_utc(dice: Dice) -> Variant:
    day = dice.day()
    zone, hour = dice.pick(
        [("Pacific/Honolulu", 20), ("America/Lima", 22), ("America/Phoenix", 21)]
    )
    file = dag3("report", shop.spelt(day, zone), f"0 {hour} * * *", catchup=True)
    sim = played("3.3", file, day - DAY, day + 2.5 * DAY)
    run = runs(sim)[-1]
    local = shop.start(run).astimezone(zone_named(zone))
    behind = (shop.start(run) - local.replace(tzinfo=UTC)) // HOUR
    return Variant(
        f"The time in {zone} is {behind} hours behind UTC. On Airflow 3.3, a run starts there at "
        f"{local:%H:%M on %a %Y-%m-%d}. What is its {{{{ ds }}}}?",
        file,
        shop.dated(run).date(),
        {"ds_is_local": local.date()},
        "The DAG's time zone decides when the ticks are, but the dates in templates are always in "
        f"UTC. This tick is at {stamp(local)}, which is already the next day.",
        sim.timeline(),
        typed=True,
    )
