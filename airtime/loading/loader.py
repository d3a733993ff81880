"""Read a DAG file's top level, as Airflow does."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from airtime.common import words
from airtime.common.times import DAY
from airtime.loading import assuming
from airtime.loading.finding import Modules
from airtime.loading.freezing.custom import Custom
from airtime.loading.freezing.dags import freeze
from airtime.loading.imports import Importer
from airtime.loading.parse import Choice, Parse
from airtime.loading.problems import REFUSALS, problem_from, unknown
from airtime.loading.sandbox.guard import reading
from airtime.loading.sandbox.loops import Endless
from airtime.loading.standins.timetables import AirflowPlugin
from airtime.loading.unknown import Undecidable, name_and_place
from airtime.model.definitions import Note
from airtime.model.loaded import Loaded, Problem
from airtime.model.window import ALWAYS
from airtime.versions import Version

MAX_ATTEMPTS = 40
MUCH_LATER = 400 * DAY


@dataclass
class Loader:
    modules: Modules  # of the file to read
    version: Version
    variables: Mapping[str, Any]
    printed: str = ""  # by the reading that is the result
    is_endless: bool = False
    _overruled: frozenset[str] = frozenset()

    def load(self, now: datetime) -> Loaded:
        """If the file reads the clock, a look far ahead shows whether its start_date moves."""
        loaded = self._past_own_choices(now)
        if loaded.holds_during == ALWAYS or self.is_endless:
            return loaded
        printed, later = self.printed, self._once(now + MUCH_LATER)[0]
        self.printed = printed
        return replace(loaded, start_date_moves=_start_dates(later) != _start_dates(loaded))

    def load_again(self, first: Loaded, now: datetime) -> Loaded:
        """At another time."""
        again = self._past_own_choices(now)
        return replace(again, doubts=first.doubts, start_date_moves=first.start_date_moves)

    def _past_own_choices(self, now: datetime) -> Loaded:
        """An error that comes from airtime's own choice is not Airflow's, so the choice changes.

        A value that the file cannot do without becomes a stand-in, and a stand-in says no.
        """
        doubts: list[Note] = []
        errors: list[Problem] = []
        for _ in range(MAX_ATTEMPTS):
            loaded, causes, is_refusal = self._once(now)
            if not loaded.problem or not causes:
                return replace(loaded, doubts=(*loaded.doubts, *(() if loaded.problem else doubts)))
            untried = [cause for cause in causes if cause.subject not in self._overruled]
            if not untried:
                break
            errors.append(loaded.problem)
            cause = untried[-1]
            self._overruled |= {cause.subject}
            if is_refusal and cause.stand_in:
                name, _ = name_and_place(cause.stand_in)
                said = f"For some values of {name}, this is an import error. {errors[-1].message}"
                doubts.append(Note(errors[-1].place, said))
        if not loaded.problem or is_refusal or errors[-1:] == [loaded.problem]:
            return loaded
        blamed = causes[-1].stand_in or f"{causes[-1].subject} at {causes[-1].place}"
        why = Undecidable.from_mark(f"Whether it gets past {loaded.problem.place}", blamed)
        return replace(loaded, problem=unknown(why))

    def _once(self, now: datetime) -> tuple[Loaded, list[Choice], bool]:
        """With the choices that may be behind its error, and whether that is Airflow's own."""
        file = self.modules.importer
        parse = Parse(self.version, now, file.name, self.variables, self._overruled)
        causes, is_refusal = [], False
        with reading(parse):
            try:
                loaded = self._run(parse, Importer(self.modules))
            except (Exception, SystemExit, Undecidable) as error:
                problem = problem_from(error, parse)
                loaded, is_refusal = Loaded(problem=problem), isinstance(error, REFUSALS)
                self.is_endless = isinstance(error, Endless)
                if problem.certain:
                    places = {problem.place, *parse.places_of(error)}
                    causes = assuming.behind(parse, places, problem.message)
            loaded = replace(
                loaded,
                assumptions=assuming.assumptions(parse),
                notes=tuple(parse.notes.values()),
                doubts=tuple(parse.doubts),
                not_carried_out=tuple(parse.not_carried_out),
                stood_in=frozenset(parse.stood_in),
                own_packages=tuple(parse.own_packages.items()),
                uses=tuple(parse.uses),
                secrets=parse.secrets,
                read_clock=parse.read_clock,
                holds_during=parse.holds_during if loaded.problem else assuming.holds_during(parse),
            )
        self.printed = words.printable(parse.secrets.cover("".join(parse.printed)))
        return loaded, causes, is_refusal

    def _run(self, parse: Parse, importer: Importer) -> Loaded:
        """A DAG counts if it was used in a `with`, or a top-level name holds it."""
        named = set(map(id, vars(importer.run(self.modules.importer, "dag_file")).values()))
        found = [dag for dag in parse.dags if dag._airtime.is_registered or id(dag) in named]
        found = assuming.known_dags(parse, found)
        if not found and (stand_in := assuming.may_hide_a_dag(parse)):
            raise Undecidable.from_mark("Whether the file makes a DAG", stand_in)
        dags = tuple(map(freeze, found))
        with_that_id = Counter(dag.dag_id for dag in dags)
        for dag in dags:
            if with_that_id[dag.dag_id] > 1:
                parse.note(
                    f"Several DAGs are called {dag.dag_id!r}: Airflow keeps only one.",
                    dag.written.place,
                )
            if isinstance(own := dag.timetable, Custom) and not self._registers(own, importer):
                message = (
                    f"The timetable {own.name} is not registered. Define it in a file under "
                    "plugins/, with an AirflowPlugin that has a name and "
                    f"timetables = [{own.name}], and import it by that file's name."
                )
                return Loaded(problem=Problem(dag.written.place, message), unregistered=dags)
        return Loaded(dags)

    def _registers(self, timetable: Custom, importer: Importer) -> bool:
        """Airflow only logs a plugin that fails, and goes on to the next."""
        for file in self.modules.plugins():
            with suppress(Exception):
                values = vars(importer.plugin(file)).values() if timetable.name in file.text else ()
                plugins = (value for value in values if isinstance(value, type))
                if any(
                    plugin.name and type(timetable.instance) in plugin.timetables
                    for plugin in plugins
                    if issubclass(plugin, AirflowPlugin)
                ):
                    return True
        return False


def _start_dates(loaded: Loaded) -> list[datetime | None]:
    dags = loaded.defined.values()
    tasks = (task.start_date for dag in dags for task in dag.tasks.values())
    return [*(dag.restriction.earliest for dag in dags), *tasks]
