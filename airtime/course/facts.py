"""Facts for the course's challenges. Each leaves out what the briefs leave open."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, tzinfo

from airtime.common.times import DAY, When, to_utc
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import runs
from airtime.model.rows import Run
from airtime.simulation.door import Simulation

LONG = 430 * DAY  # every month and both clock changes, a new year, and a second February
Facts = Callable[[Simulation], Iterable[str]]

NEVER_REACHED = re.compile(r"(^|[;\n])\s*exit\b[\s\S]*|\b(false\s*&&|true\s*\|\|)[^;\n]*")


def in_the_long_run(facts: Facts) -> Facts:
    return lambda sim: facts(shop.switch_on(sim, sim.now + LONG))


def flood(sim: Simulation) -> str:
    """Whether unpausing started many runs. One is expected: the latest that was due."""
    at_once = sum(run.run_after <= sim.began for run in runs(sim))
    return f"a flood of {at_once} runs on unpausing" if at_once > 1 else "no flood"


def due(sim: Simulation, since: When) -> list[Run]:
    """The runs due from `since` on. Earlier ones differ between right answers, since with data
    intervals the first tick has no run."""
    first = to_utc(since)
    return [run for run in runs(sim) if run.run_after >= first]


def starts(sim: Simulation, since: When, zone: tzinfo = UTC) -> Iterator[str]:
    for run in due(sim, since):
        empty = "" if run.tasks else ", with no task in it"
        yield f"a run that starts at {stamp(shop.start(run), zone)}{empty}"


def calls(program: str, script: str | None) -> list[str]:
    """The script's commands that call the program, without their quotes."""
    reached = NEVER_REACHED.sub("", script or "")
    commands = (re.sub("['\"]", "", part).split() for part in re.split(r"[;&|\n]", reached))
    return [" ".join(command) for command in commands if command[:1] == [program]]


def calls_in(run: Run, program: str) -> list[str]:
    return [call for ti in run.tasks.values() for call in calls(program, ti.rendered)]


def timed(sim: Simulation, program: str, since: When) -> Iterator[str]:
    """Each call, with when its run was due. A file that lets runs queue still passes."""
    for run in due(sim, since):
        for call in calls_in(run, program):
            yield f"the command “{call}” in the run due at {stamp(run.run_after)}"


def loads(sim: Simulation, before: datetime) -> Iterator[str]:
    """The load commands for dates before `before`. Right answers differ on the newest dates."""
    for call in sorted(call for run in runs(sim) for call in calls_in(run, "load")):
        date = re.search(r"\d{4}-\d\d-\d\d(T\d\d)?", call)
        if not date or date[0] < f"{before:%Y-%m-%dT%H}"[: len(date[0])]:
            yield f"the command “{call}”"


def daily_loads(sim: Simulation) -> Iterator[str]:
    return loads(sim, before=sim.now - DAY)
