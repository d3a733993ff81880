"""A cron expression in words.

The words come from the values that each field stands for, and not from how it is written. A step
starts again with every hour or day, so `*/45 * * * *` fires at :00 and :45, and `*/90` hourly.
"""

from collections.abc import Iterable, Sequence

from croniter import croniter

from airtime.common import words

WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
ORDINALS = {"1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth", "l": "last"}
MAX_TIMES = 8  # times of day to list one by one

Values = Sequence[int]


def in_words(cron: croniter) -> str:
    """Such as "at 06:00, Monday through Friday"."""
    fields: list[Sequence[object]] = list(cron.expanded)
    minutes, hours = _numbers(fields[0]) or range(60), _numbers(fields[1]) or range(24)
    seconds = (_numbers(fields[5]) or range(60)) if len(fields) > 5 else [0]
    years = _numbers(fields[6]) if len(fields) > 6 else []
    has_step = "/" in " ".join(cron.expressions)  # or else 0,12 reads better as two times
    time = _time_of_day(seconds, minutes, hours, has_step)
    seasons = [_months(_numbers(fields[3]), has_step), years and f"only in {_list(years)}"]

    def on(days: str) -> str:
        dates = [part for part in (days, *seasons) if part]
        return ", ".join([time, *dates]) if dates else time + " every day" * time[-1].isdigit()

    return ", and also ".join(map(on, _days(cron, fields[2], _numbers(fields[4]))))


def _time_of_day(seconds: Values, minutes: Values, hours: Values, has_step: bool) -> str:
    hour_step = _step(hours, 24) if has_step and len(minutes) == len(seconds) == 1 else None
    if len(seconds) == 1 and len(minutes) * len(hours) <= MAX_TIMES and not hour_step:
        second = f":{seconds[0]:02}" if seconds[0] else ""
        times = (f"{hour:02}:{minute:02}{second}" for hour in hours for minute in minutes)
        return f"at {words.listing(times)}"
    parts = [] if list(seconds) == [0] else [_within(seconds, "second", "minute")]
    if list(minutes) == [0] and not parts:
        parts += [] if hour_step and hour_step > 1 else ["every hour"]
    elif len(minutes) < 60 or not parts:
        parts.append(_within(minutes, "minute", "hour"))
    if hour_step and hour_step > 1:
        parts.append(f"every {hour_step} hours")
    elif len(hours) < 24:
        spans = (f"between {first:02}:00 and {last:02}:59" for first, last in _spans(hours))
        parts.append(" and ".join(spans))
    return ", ".join(parts)


def _within(values: Values, unit: str, larger: str) -> str:
    """The minutes of an hour, or the seconds of a minute."""
    if step := _step(values, 60):
        return f"every {unit}" if step == 1 else f"every {step} {unit}s"
    if _is_range(values):
        return f"at {values[0]} through {values[-1]} {unit}s past the {larger}"
    return f"at {_list(values)} {unit}{'s' * (list(values) != [1])} past the {larger}"


def _days(cron: croniter, day_field: Sequence[object], weekdays: Values) -> list[str]:
    """A day need only match one of these: cron takes its date or its weekday.

    With `#`, `L5` or `W`, it has to match both.
    """
    by_date, by_weekday = _dates(day_field), _weekdays(weekdays)
    if nearest := sorted(getattr(cron, "nearest_weekday", ())):
        by_date = f"on the weekday nearest day {_list(nearest)} of the month"
    if numbered := [
        f"{ORDINALS[place]} {WEEKDAYS[int(weekday)]}"
        for weekday, places in sorted(cron.nth_weekday_of_month.items())
        for place in sorted(map(str, places))
    ]:
        by_weekday = f"on the {_list(numbered)} of the month"
    if not (by_date and by_weekday):
        return [by_date or by_weekday]
    return [f"{by_weekday}, if that is {by_date}"] if numbered or nearest else [by_date, by_weekday]


def _dates(field: Sequence[object]) -> str:
    days = _numbers(field)
    parts = [f"on day {_list(days)}"] if days else []
    if _is_range(days):
        parts = [f"between day {days[0]} and {days[-1]}"]
    if "l" in field:
        parts.append("on the last day")
    return f"{' and '.join(parts)} of the month" if parts else ""


def _weekdays(days: Values) -> str:
    if _is_range(days):
        return f"{WEEKDAYS[days[0]]} through {WEEKDAYS[days[-1]]}"
    return f"only on {_list(WEEKDAYS[day] for day in days)}" if days else ""


def _months(months: Values, has_step: bool) -> str:
    if len(months) in (0, 12):
        return ""
    if has_step and (step := _step([month - 1 for month in months], 12)):
        return f"every {step} months"
    if _is_range(months):
        return f"{MONTHS[months[0] - 1]} through {MONTHS[months[-1] - 1]}"
    return f"only in {_list(MONTHS[month - 1] for month in months)}"


def _numbers(field: Sequence[object]) -> list[int]:
    """None for a star."""
    return sorted(value for value in field if isinstance(value, int))


def _step(values: Values, cycle: int) -> int | None:
    """The gap between the values, if they start at 0 and keep it into the next cycle."""
    step, left = divmod(cycle, len(values))
    even = len(values) > 1 and not left and list(values) == list(range(0, cycle, step))
    return step if even else None


def _spans(values: Values) -> list[tuple[int, int]]:
    """The first and last of each unbroken series."""
    firsts = [value for value in values if value - 1 not in values]
    return list(zip(firsts, [value for value in values if value + 1 not in values], strict=True))


def _is_range(values: Values) -> bool:
    return len(values) > 2 and len(_spans(values)) == 1


def _list(items: Iterable[object]) -> str:
    names = list(map(str, items))
    return f"{', '.join(names[:-1])}, and {names[-1]}" if len(names) > 2 else words.listing(names)
