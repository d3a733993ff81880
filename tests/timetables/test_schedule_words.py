"""A schedule's words are true of its ticks."""

import calendar
import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from croniter import croniter
from dateutil.relativedelta import FR, relativedelta

from airtime.timetables.ticks import Cron, Delta


@pytest.mark.parametrize(
    ("cron", "said"),
    [
        ("@daily", "at 00:00 every day"),
        ("@hourly", "every hour"),
        ("@weekly", "at 00:00, only on Sunday"),
        ("@quarterly", "at 00:00, on day 1 of the month, every 3 months"),
        ("0 6 * * 1-5", "at 06:00, Monday through Friday"),
        ("0 0,12 * * *", "at 00:00 and 12:00 every day"),
        ("*/15 * * * *", "every 15 minutes"),
        ("10 */4 * * *", "at 10 minutes past the hour, every 4 hours"),
        ("*/90 * * * *", "every hour"),
        ("0 */36 * * *", "at 00:00 every day"),
        ("*/45 * * * *", "at 0 and 45 minutes past the hour"),
        ("0 */5 * * *", "at 00:00, 05:00, 10:00, 15:00 and 20:00 every day"),
        ("0 0 */7 * *", "at 00:00, on day 1, 8, 15, 22, and 29 of the month"),
        ("0 0 L * *", "at 00:00, on the last day of the month"),
        ("0 0 * * L5", "at 00:00, on the last Friday of the month"),
        ("0 0 15W * *", "at 00:00, on the weekday nearest day 15 of the month"),
        ("* * * * * */10", "every 10 seconds"),
        ("0 6 * * * 30", "at 06:00:30 every day"),
        (
            "0 9 1-7 * 1#1",
            "at 09:00, on the first Monday of the month, "
            "if that is between day 1 and 7 of the month",
        ),
    ],
)
def test_a_cron_in_words(cron, said):
    assert Cron.parse(cron, UTC).describe() == said


@pytest.mark.parametrize(
    ("length", "said"),
    [
        (timedelta(days=1), "every day"),
        (timedelta(days=45), "every 45 days"),
        (timedelta(days=1, hours=2, minutes=30), "every 1 day 2 hours 30 minutes"),
        (timedelta(days=1, seconds=1), "every 1 day 1 second"),
        (timedelta(seconds=1.5), "every 1.5 seconds"),
        (relativedelta(months=1, days=2), "every 1 month 2 days"),
        (relativedelta(months=1, days=-1), "at steps of relativedelta(months=+1, days=-1)"),
        (relativedelta(days=1, weekday=FR), "at steps of relativedelta(days=+1, weekday=FR)"),
    ],
)
def test_a_length_in_words(length, said):
    assert Delta(length).describe() == said


def allows(phrase, when):
    """One phrase, as a reader would take it."""
    numbers = [int(number) for number in re.findall(r"\d+", phrase)]
    last_day = calendar.monthrange(when.year, when.month)[1]
    if phrase.startswith("every"):
        unit = phrase.split()[-1].removesuffix("s")
        return (getattr(when, unit) - (unit == "month")) % (numbers or [1])[0] == 0
    if " past the " in phrase:
        value = when.minute if phrase.endswith("hour") else when.second
        return numbers[0] <= value <= numbers[1] if "through" in phrase else value in numbers
    if spans := re.findall(r"between (\S+:\S+) and (\S+)", phrase):
        return any(first <= f"{when:%H:%M}" <= last for first, last in spans)
    if phrase.startswith("at"):
        return f"{when:%H:%M:%S}".removesuffix(":00") in phrase.split()
    if numbered := re.findall(r"(\w+) ([A-Z]\w+day) of", phrase):
        place = ["first", "second", "third", "fourth", "fifth"][(when.day - 1) // 7]
        places = [place, "last"] if when.day + 7 > last_day else [place]
        return any((place, f"{when:%A}") in numbered for place in places)
    if phrase.endswith("of the month"):
        days = range(numbers[0], numbers[1] + 1) if "between" in phrase else numbers
        return when.day in days or ("last day" in phrase and when.day == last_day)
    names = phrase.split()
    if "through" in names:
        order = ["Sunday", *calendar.day_name[:6], *calendar.month_name]
        names = order[order.index(names[0]) : order.index(names[2]) + 1]
    return f"{when:%A}" in names or f"{when:%B}" in names


def fires(said, when):
    for choice in said.replace(" every day", "").split(", and also "):
        phrases = re.split(r", (?=every|at |on |only|between|if |\w+ through)", choice)
        # A unit finer than any that the words name is zero.
        seconds_named = re.search(r"seconds? past|every (\d+ )?second|:\d\d:", choice)
        minutes_named = seconds_named or re.search(r"minute|^at", choice)
        if (
            (seconds_named or not when.second)
            and (minutes_named or not when.minute)
            and all(
                allows(part.replace(",", "").removeprefix("if that is "), when) for part in phrases
            )
        ):
            return True
    return False


def random_cron(dice):
    def field(low, high, *special):
        first, last = sorted(dice.sample(range(low, high + 1), 2))
        step = dice.randint(1, high + 9)
        usual = ["*", "*", f"{low}", f"{first}", f"{first},{last}", f"{first}-{last}", f"*/{step}"]
        return dice.choice([*usual, f"{first}-{last}/{dice.randint(1, 5)}", *special])

    days = [field(1, 28, "L", "1,L", "*"), field(1, 12, "*", "*/3"), field(0, 6, "*", "1#2", "L5")]
    if days[2] in ("1#2", "L5"):
        days[0] = dice.choice(["*", "10-26"])
    seconds = [field(0, 59)] if dice.random() < 0.2 else []
    return " ".join([field(0, 59, "*/15"), field(0, 23, "*/6"), *days, *seconds])


def test_the_words_allow_every_tick_and_nothing_between():
    dice = random.Random(1)
    for _ in range(300):
        cron = random_cron(dice)
        said = Cron.parse(cron, UTC).describe()
        for _ in range(4):
            start = datetime(2024, 1, 1) + timedelta(seconds=dice.randrange(366 * 86400))
            tick = croniter(cron, start).get_next(datetime)
            assert fires(said, tick), (cron, said, tick)
            for unit in ("seconds", "minutes", "hours", "days", "weeks", "months"):
                near = tick + relativedelta(**{unit: dice.randint(1, 6)})
                real = croniter(cron, near - timedelta(seconds=1)).get_next(datetime) == near
                assert fires(said, near) == real, (cron, said, near)
