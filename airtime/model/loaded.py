"""What reading a file gives: its DAGs, or what is wrong with it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from airtime.common.secrets import Secrets
from airtime.common.words import printable
from airtime.model.definitions import Dag, Note
from airtime.model.window import ALWAYS, Window


class Use(NamedTuple):
    """One of Airflow's spellings in a file, such as the argument `timetable` of `DAG`."""

    place: str
    kind: str  # module, name, argument or attribute
    owner: str
    name: str


class Assumption(NamedTuple):
    """What a reading took for granted, such as that a Variable is not set."""

    place: str
    name: str  # of the Variable, environment variable, setting, package or Python
    sentence: str  # it names the place too
    decides: bool = False  # a schedule, or which DAGs exist
    can_be_supplied: bool = True  # with --var
    is_unset: bool = False  # as against a stand-in, whose value is unknown


@dataclass(frozen=True)
class Problem:
    """An import error, or (if not `certain`) a file whose DAGs airtime cannot know."""

    place: str
    message: str
    certain: bool = True

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.message}" if self.certain else self.message)


@dataclass(frozen=True)
class Loaded:
    dags: tuple[Dag, ...] = ()
    problem: Problem | None = None
    unregistered: tuple[Dag, ...] = ()  # the DAGs, if all that they lack is a plugin
    assumptions: tuple[Assumption, ...] = ()
    notes: tuple[Note, ...] = ()
    doubts: tuple[Note, ...] = ()  # what is probably an import error on Airflow
    not_carried_out: tuple[Note, ...] = ()  # calls that could have had an effect
    stood_in: frozenset[str] = frozenset()  # the packages that were not read
    own_packages: tuple[tuple[str, str], ...] = ()  # those that are here, each with its --path
    uses: tuple[Use, ...] = ()  # of Airflow's modules, names and arguments
    read_clock: str | None = None  # the place that did so
    start_date_moves: bool = False
    secrets: Secrets = field(default=Secrets(), compare=False)  # the supplied values that it read
    holds_during: Window = field(default=ALWAYS, compare=False)

    @property
    def defined(self) -> dict[str, Dag]:
        """By id, whether or not a plugin registers their timetables."""
        return {dag.dag_id: dag for dag in self.dags or self.unregistered}
