"""Each small change to a solution is refused, unless it is listed here as a right answer too."""

import re

import pytest

from airtime import course  # noqa: F401
from airtime.exercises.workspace import workspace

CRON = r'(?<=")(@daily|@hourly|[\d*]+ [\d*]+ \S+ \S+ [^\s"]+)(?=")'
PRESETS = {"@daily": "0 0 * * *", "@hourly": "0 * * * *"}
NARROWER = [["1"], ["1-22"], ["1-30", "2-31"], ["1", "1-11", "2-12"], ["1-6", "0-5"]]
START = r"(?<=start_date=)(pendulum\.)?datetime\([^)]*\)"
SWAPS = [
    ("True", "False"),
    ("False", "True"),
    (r"(?<=tz=)\"[^\"]+\"|(?<=timezone=)\"[^\"]+\"", '"Europe/London"'),
    (r"(?<=tz=)\"[^\"]+\"|(?<=timezone=)\"[^\"]+\"", '"Africa/Lagos"'),
    (START, "pendulum.now()"),
    (START, 'pendulum.now("Europe/Berlin")'),
    (START, "pendulum.datetime(pendulum.now().year, 1, 1)"),
    (
        r"(?<=start_date=)datetime\((?P<day>[^)]*)\)",
        r'pendulum.datetime(\g<day>, tz="Europe/London")',
    ),
    ("start_date=", "end_date=pendulum.datetime(2024, 1, 11), start_date="),
    ("start_date=", "end_date=pendulum.datetime(2026, 1, 1), start_date="),
    ("task_id=", "end_date=pendulum.datetime(2024, 6, 1), task_id="),
    ("bash_command=", "start_date=pendulum.datetime(2024, 6, 1), bash_command="),
    ("bash_command=", 'pool="small", bash_command='),
    ("bash_command=", "execution_timeout=pendulum.duration(seconds=5), bash_command="),
    ("bash_command=", 'retries=999, env={"DAY": "{{ dss }}"}, bash_command='),
    (r"\b(ds|ts|ds_add|data_interval_end)\b", r"\g<0>x"),
    (r"hours=\d", r"\g<0>, minutes=20"),
    (r"hours=\d", r"\g<0>, seconds=5"),
    (r"hours=\d", r"\g<0>, seconds=-5"),
    ('"Reject"', '"Approve"'),
    ("none_failed", "none_skipped"),
    (r" >> (?=publish)", ", "),
]
LAST_YEAR, FEBRUARY, NEXT_DAY = (
    f"start_date=datetime({day}" for day in ("2023", "2024, 2", "2024, 1, 2")
)
IN_LONDON = 'start_date=pendulum.datetime(2024, 1, 1, tz="Europe/London")'
A_MINUTE_LATER = 'schedule="1 0 * * *'
NEARLY_SIX = [f"timeout=timedelta(hours=6, seconds={n}" for n in (5, -5)]
RIGHT = {
    "half_past_six": [LAST_YEAR, NEXT_DAY, "catchup=True"],
    "every_day_once": [],
    "gentle_catchup": ["max_active_runs=1", A_MINUTE_LATER],
    "same_on_both": [IN_LONDON],  # the timetable has a zone of its own
    "berlin_report": [
        start.replace("=", "=pendulum.") for start in (LAST_YEAR, FEBRUARY, NEXT_DAY)
    ],
    "rename_without_a_flood": [IN_LONDON.replace("1, tz", "1, 6, tz")],
    "safe_to_rerun": [LAST_YEAR, NEXT_DAY],
    "silence_means_no": [LAST_YEAR, NEXT_DAY, IN_LONDON, A_MINUTE_LATER],
    "after_the_upload": [],
    "fridays_report": [LAST_YEAR, NEXT_DAY, IN_LONDON],
    "first_monday": [LAST_YEAR, FEBRUARY, NEXT_DAY, "catchup=True", 'schedule="0 9 1-30 * 1#1'],
    "green_and_empty": [A_MINUTE_LATER],
    "every_report_one_mail": [],
    "always_a_fresh_report": [  # a run that has no date is not held back by a start_date
        *[LAST_YEAR, NEXT_DAY] * 2,
        "start_date=datetime(2025",
        FEBRUARY,
        IN_LONDON,
        'task_id="build", start_date=pendulum.datetime(2024, 6, 1), bash_command=',
    ],
    "report_after_the_load": [LAST_YEAR, NEXT_DAY, *NEARLY_SIX],
    "through_both_changes": [IN_LONDON.replace("1, tz", "10, tz")],
    "room_for_the_load": [
        LAST_YEAR,
        NEXT_DAY,
        *NEARLY_SIX,
        "hours=7",
        "timeout=timedelta(hours=6, minutes=20",
    ],
}


def replacements(text):
    for number in re.finditer(r"(?<![\w.])\d+", text):
        for other in (int(number[0]) - 1, int(number[0]) + 1):
            yield number, str(other)
    for cron in re.finditer(CRON, text):
        fields = PRESETS.get(cron[0], cron[0]).split()
        for place, values in enumerate(NARROWER):
            for value in values:
                yield cron, " ".join([*fields[:place], value, *fields[place + 1 :]])
    for pattern, new in SWAPS:
        for found in re.finditer(pattern, text):
            yield found, found.expand(new)


def mutants(text):
    """Each is named by its argument, as far as the end of the change."""
    for found, new in replacements(text):
        changed = text[: found.start()] + new
        name = re.search(r"(\w+=[^=]*)?\Z", text[: found.start()])[0] + new
        yield name, f"import pendulum\n{changed}{text[found.end() :]}"


@pytest.mark.parametrize("name", workspace().catalogue.challenges)
def test_only_the_right_mutants_pass(name):
    task = workspace().catalogue.challenges[name]
    changed = list(mutants(task.solution.text))
    assert len(changed) >= 8
    assert sorted(mutant for mutant, text in changed if task.check(text)) == sorted(RIGHT[name])
