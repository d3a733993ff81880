"""Run a DAG file's top level, as Airflow does, and report its DAGs or what is wrong with it."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any

from airtime.dagfile.custom import Custom
from airtime.dagfile.definitions import Dag, Note
from airtime.dagfile.freeze import Invalid, freeze
from airtime.dagfile.imports import Find, Importer
from airtime.dagfile.parse import Parse, Use, reading
from airtime.dagfile.source import DagFile
from airtime.dagfile.standins.timetables import AirflowPlugin
from airtime.dagfile.unknown import MARK, Undecidable
from airtime.errors import AirtimeError
from airtime.times import DAY, zone_named
from airtime.versions import Version

MAX_QUESTIONS = 60
NOT_SCHEDULING = {"tasks", "details", "code", "params", "macros", "written"}
SUPPLY = "Supply it with variables={'NAME': 'value'}, or in a terminal with --var NAME=value."


@dataclass(frozen=True)
class Problem:
    """An import error, or (if not `certain`) a file whose DAGs airtime cannot know."""

    place: str
    message: str
    certain: bool = True

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.certain else self.message


@dataclass(frozen=True)
class Loaded:
    dags: tuple[Dag, ...] = ()
    problem: Problem | None = None
    notes: tuple[Note, ...] = ()
    read_clock: str | None = None  # the place that did; only such a file needs reading again
    start_date_moves: bool = False
    unregistered: tuple[Dag, ...] = ()  # the DAGs, if all that they lack is a plugin
    stood_in: frozenset[str] = frozenset()  # the packages
    not_carried_out: tuple[Note, ...] = ()  # calls that would have had an effect
    doubts: tuple[Note, ...] = ()  # what may well be an import error on Airflow
    uses: tuple[Use, ...] = ()  # of Airflow's modules, names and arguments
    asked: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    @property
    def defined(self) -> dict[str, Dag]:
        """By id, whether or not a plugin registers their timetables."""
        return {dag.dag_id: dag for dag in self.dags or self.unregistered}


@dataclass(frozen=True)
class Loader:
    file: DagFile
    version: Version
    variables: Mapping[str, Any]
    find: Find
    plugins: Callable[[], list[DagFile]]

    def load(self, now: datetime, earlier: Loaded | None, quiet: bool) -> Loaded:
        """The first reading also looks a year ahead, to see whether a start_date moves."""
        loaded = self._every_way(now, quiet)
        if earlier or not loaded.read_clock:
            return replace(loaded, start_date_moves=bool(earlier and earlier.start_date_moves))
        later = self._every_way(now + 400 * DAY, quiet=True)
        return replace(loaded, start_date_moves=_start_dates(later) != _start_dates(loaded))

    def _every_way(self, now: datetime, quiet: bool) -> Loaded:
        """Where stand-ins were asked yes or no, the dates and ids must not hang on the answer."""
        yes = self._once(Parse(self.version, now), quiet)
        if not yes.asked or _is_unknown(yes):
            return yes
        no = self._once(Parse(self.version, now, usually=False))
        result = yes if no.problem else no  # with no to everything, defaults are used
        if len(questions := {*yes.asked, *no.asked}) > MAX_QUESTIONS:
            return _unknown(Undecidable.from_mark("What the file does", min(questions)[0]))
        for mark, one, other in self._alternatives(now, yes, no):
            if _is_unknown(other):
                return other
            if yes.problem and yes.problem != other.problem:
                return _unknown(Undecidable.from_mark("What the file does", mark))
            if one.problem or other.problem:  # such as a check that a variable is set
                continue
            if _essentials(one) != _essentials(other):
                return _unknown(Undecidable.from_mark("A schedule, date or id", mark))
            result = replace(result, notes=(*result.notes, *_assumptions(result, one, other, mark)))
        return replace(result, notes=tuple(dict.fromkeys(result.notes)))

    def _alternatives(
        self, now: datetime, yes: Loaded, no: Loaded
    ) -> Iterator[tuple[str, Loaded, Loaded]]:
        for usually, usual in ((True, yes), (False, no)):
            for question in usual.asked:
                flipped = Parse(self.version, now, usually=usually, flipped=question)
                yield question[0], usual, self._once(flipped)
        yield yes.asked[0][0], yes, no

    def _once(self, parse: Parse, quiet: bool = True) -> Loaded:
        parse.file, parse.variables = self.file.name, self.variables
        with reading(parse), warnings.catch_warnings(action="ignore"):
            try:
                loaded = self._run(parse, Importer(self.find, quiet))
            except Undecidable as unknown:
                loaded = _unknown(unknown)
            except (Exception, SystemExit) as error:
                loaded = Loaded(problem=_problem(error, parse))
        return replace(
            loaded,
            notes=tuple(parse.notes.values()),
            read_clock=parse.read_clock,
            uses=tuple(parse.uses),
            stood_in=frozenset(parse.stood_in),
            asked=tuple(parse.asked),
        )

    def _run(self, parse: Parse, importer: Importer) -> Loaded:
        """A DAG counts if it was used in a `with`, or a top-level name holds it."""
        names = vars(importer.run(self.file, "dag_file")).values()
        found = [made for made in parse.dags if made.entered or any(made is n for n in names)]
        if not found and parse.last_stand_in:
            raise Undecidable.from_mark("Whether the file makes a DAG", parse.last_stand_in)
        dags = tuple(map(freeze, found))
        for made, dag in zip(found, dags, strict=True):
            if sum(other.dag_id == dag.dag_id for other in dags) > 1:
                parse.note(
                    f"Several DAGs are called {dag.dag_id!r}: Airflow keeps only one.", made.place
                )
            if isinstance(own := dag.timetable, Custom) and not self._registers(own, importer):
                message = (
                    f"The timetable {own.name} is not registered. Define it in a file under "
                    "plugins/, with an AirflowPlugin that has a name and "
                    f"timetables = [{own.name}], and import it by that file's name."
                )
                return Loaded(problem=Problem(made.place, message), unregistered=dags)
        return Loaded(dags)

    def _registers(self, timetable: Custom, importer: Importer) -> bool:
        return any(
            found.name and type(timetable.theirs) in found.timetables
            for file in self.plugins()
            for found in vars(importer.plugin(file)).values()
            if isinstance(found, type) and issubclass(found, AirflowPlugin)
        )


def _unknown(why: Undecidable) -> Loaded:
    fix = f" {SUPPLY}" if re.search("stand-in for (Variable|environment|setting)", str(why)) else ""
    return Loaded(problem=Problem(why.place, f"{why}{fix}", certain=False))


def _is_unknown(loaded: Loaded) -> bool:
    return loaded.problem is not None and not loaded.problem.certain


def _problem(error: BaseException, parse: Parse) -> Problem:
    place = parse.place_of(error) or parse.file
    if isinstance(error, SyntaxError):
        place = parse.name_line(error.filename or parse.file, error.lineno or 1)
        return Problem(place, f"{type(error).__name__}: {error.msg}.")
    if isinstance(error, AirtimeError | ImportError):
        return Problem(error.place if isinstance(error, Invalid) else place, str(error))
    mark = MARK.search(str(error))
    blamed = mark[0] if mark else "Unknown" in str(error) and parse.last_name
    if isinstance(error, AttributeError) and (lacking := _our_class(error.obj)):
        blamed = f"{lacking}, without {error.name} at {place}"
    if not blamed and not isinstance(error, NameError) and not parse.asked:
        blamed = parse.last_stand_in
    if blamed:
        what = f"What happens at {place} ({type(error).__name__} here)"
        return _unknown(Undecidable.from_mark(what, blamed)).problem or Problem(place, what)
    if type(error).__name__ in ("InvalidTimezone", "ZoneInfoNotFoundError", "UnknownTimeZoneError"):
        try:
            zone_named(str(error.args[0]).rpartition(" key ")[2])
        except AirtimeError as misspelt:
            return Problem(place, str(misspelt))
    return Problem(place, f"{type(error).__name__}: {error}")


def _our_class(value: object) -> str | None:
    kind = value if isinstance(value, type) else type(value)
    return kind.__name__ if kind.__module__.startswith("airtime.dagfile.standins") else None


def _start_dates(loaded: Loaded) -> list[datetime | None]:
    tasks = (task.start_date for dag in loaded.dags for task in dag.tasks.values())
    return [*(dag.limits.earliest for dag in loaded.dags), *tasks]


def _essentials(loaded: Loaded) -> list[object]:
    """Schedules, dates, ids and arrows."""
    return [
        (
            dag.dag_id,
            dag.timetable,
            dag.limits,
            [(t.task_id, t.upstream, t.start_date, t.end_date) for t in dag.tasks.values()],
        )
        for dag in loaded.dags
    ]


def _assumptions(used: Loaded, one: Loaded, other: Loaded, mark: str) -> Iterator[Note]:
    """Name each other scheduling argument that hangs on a stand-in."""
    place = Undecidable.from_mark("", mark).place
    parts = ([p for d in it.dags for p in (d, *d.tasks.values())] for it in (used, one, other))
    for ours, first, second in zip(*parts, strict=False):
        for name in (each.name for each in fields(ours)):
            if name not in NOT_SCHEDULING and getattr(first, name) != getattr(second, name):
                yield Note(
                    place, f"{name} depends on a stand-in: {getattr(ours, name)} is assumed."
                )
