"""Read a DAG file's top level, as Airflow does, once for each way its stand-ins could answer."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from airtime.common import words
from airtime.common.times import DAY
from airtime.loading.comparing import Reading, agreed
from airtime.loading.freezing.custom import Custom
from airtime.loading.freezing.dags import freeze
from airtime.loading.imports import Find, Importer
from airtime.loading.parse import Answers, Fork, Parse
from airtime.loading.problems import REFUSALS, problem_from, unknown
from airtime.loading.sandbox.guard import reading
from airtime.loading.sandbox.loops import Endless
from airtime.loading.source import DagFile
from airtime.loading.standins.timetables import AirflowPlugin
from airtime.loading.unknown import Undecidable
from airtime.model.loaded import Loaded, Problem
from airtime.versions import Version

MAX_FORKS = 100
MUCH_LATER = 400 * DAY


@dataclass
class Loader:
    file: DagFile
    version: Version
    variables: Mapping[str, Any]
    find: Find
    plugins: Callable[[], list[DagFile]]
    printed: str = ""  # by the reading that is the result
    is_endless: bool = False
    _answers: Answers | None = None  # of that reading

    def load(self, now: datetime) -> Loaded:
        """If the file reads the clock, a look far ahead shows whether its start_date moves."""
        loaded = self._every_way(now)
        if not loaded.read_clock or self.is_endless:
            return loaded
        later = self._once(now + MUCH_LATER, self._answers or Answers())[0].loaded
        return replace(loaded, start_date_moves=_start_dates(later) != _start_dates(loaded))

    def load_again(self, first: Loaded, now: datetime) -> Loaded:
        """At another time. What the stand-ins leave in doubt is as it was the first time."""
        if first.problem and not first.problem.certain and not self.is_endless:
            return replace(self._every_way(now), start_date_moves=first.start_date_moves)
        again = self._once(now, self._answers or Answers())[0].loaded
        doubted = {dag.written.place: dag.unknown_tasks for dag in first.dags}
        dags = tuple(
            replace(dag, unknown_tasks=doubted.get(dag.written.place, dag.unknown_tasks))
            for dag in again.dags
        )
        return replace(
            first,
            dags=dags,
            holds_during=again.holds_during,
            problem=again.problem,
            unregistered=again.unregistered,
        )

    def _every_way(self, now: datetime) -> Loaded:
        found = [
            (each, parse)
            for each, parse in self._readings(now)
            if not (parse.answers.use_defaults and each.loaded.problem)  # a variable must be set
            or each.airflow_refused
            or each.loaded.unregistered
        ]
        found.sort(key=lambda pair: not pair[1].answers.use_defaults)  # the likeliest first
        chosen = next((parse for each, parse in found if not each.loaded.problem), found[0][1])
        self._answers, self.printed = chosen.answers, words.printable("".join(chosen.printed))
        return agreed([each for each, _ in found])

    def _readings(self, now: datetime) -> Iterator[tuple[Reading, Parse]]:
        """Yes to everything, no to everything, each of those with one answer changed, and last
        with the variables that have a default left unset."""
        to_read, forks, has_defaults = [Answers()], set[Fork](), False
        for answers in to_read:
            found, parse = self._once(now, answers)
            forks.update(parse.forks)
            if len(forks) > MAX_FORKS:
                why = Undecidable.from_mark("What the file does", min(forks).stand_in)
                found = found._replace(loaded=Loaded(problem=unknown(why)))
            yield found, parse
            if found.loaded.problem and not found.loaded.problem.certain:
                return
            if len(parse.forks) > 1 and not answers.but_not_to and not answers.use_defaults:
                to_read += [Answers(answers.usually, fork) for fork in parse.forks]
            if parse.forks and answers == Answers():
                to_read.append(Answers(usually=False))
            if parse.has_defaults and not has_defaults:
                has_defaults = True
                to_read.append(Answers(use_defaults=True))

    def _once(self, now: datetime, answers: Answers) -> tuple[Reading, Parse]:
        parse = Parse(self.version, now, self.file.name, self.variables, answers)
        refused = False
        with reading(parse):
            try:
                loaded = self._run(parse, Importer(self.find))
            except (Exception, SystemExit, Undecidable) as error:
                loaded = Loaded(problem=problem_from(error, parse))
                refused = isinstance(error, REFUSALS)
                self.is_endless = isinstance(error, Endless)
        loaded = replace(
            loaded,
            notes=tuple(parse.notes.values()),
            doubts=tuple(parse.doubts),
            not_carried_out=tuple(parse.not_carried_out),
            stood_in=frozenset(parse.stood_in),
            uses=tuple(parse.uses),
            read_clock=parse.read_clock,
            holds_during=parse.holds_during,
        )
        fork = answers.but_not_to or next(iter(parse.forks), None)
        stand_in = fork.stand_in if fork else parse.last_result or f"a variable at {parse.file}"
        return Reading(loaded, stand_in, refused), parse

    def _run(self, parse: Parse, importer: Importer) -> Loaded:
        """A DAG counts if it was used in a `with`, or a top-level name holds it."""
        named = set(map(id, vars(importer.run(self.file, "dag_file")).values()))
        found = [dag for dag in parse.dags if dag._airtime.is_registered or id(dag) in named]
        if not found and parse.last_result and parse.answers == Answers():
            raise Undecidable.from_mark("Whether the file makes a DAG", parse.last_result)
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
        for file in self.plugins():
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
