"""From several readings of a file, each with other answers from its stand-ins, to one result.

What all the readings agree on is known. The rest is unknown, each part in its own place.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import NamedTuple

from airtime.loading.problems import unknown
from airtime.loading.unknown import Undecidable, name_and_place
from airtime.model.definitions import Dag, Note, Task
from airtime.model.loaded import Loaded, Problem

Key = tuple[str, int]  # the line that made a DAG, and how many that line had made by then
TOLD_ELSEWHERE = {  # fields that get no note of their own when readings differ
    "tasks",
    "arguments",
    "details",
    "code",
    "params",
    "macros",
    "written",
    "unknown_tasks",
}


class Reading(NamedTuple):
    loaded: Loaded
    stand_in: str  # the one whose answer sets this reading apart
    airflow_refused: bool = False  # as against the file's own check that a variable is set


def agreed(readings: list[Reading]) -> Loaded:
    """The first reading that loads is the result, less what the others put in doubt."""
    problems = [reading.loaded.problem for reading in readings]
    if undecided := next((each for each in problems if each and not each.certain), None):
        return replace(readings[0].loaded, dags=(), unregistered=(), problem=undecided)
    loading = [each for each in readings if each.loaded.defined or not each.loaded.problem]
    if not loading:
        if refused := next((each for each in readings if each.airflow_refused), None):
            return refused.loaded  # the other readings got no further
        differing = (each for each in readings if each.loaded.problem != problems[0])
        if other := next(differing, None):
            why = Undecidable.from_mark(f"Whether it gets past {problems[0]}", other.stand_in)
            return replace(readings[0].loaded, problem=unknown(why))
        return readings[0].loaded
    result = loading[0].loaded
    try:
        for other in loading[1:]:
            result = _doubt_what_differs(result, other)
    except Undecidable as why:
        return replace(result, dags=(), unregistered=(), problem=unknown(why))
    calls = {call: None for reading in readings for call in reading.loaded.not_carried_out}
    doubts = [
        _doubt(reading.loaded.problem, reading.stand_in)
        for reading in readings
        if reading.airflow_refused and reading.loaded.problem
    ]
    return replace(
        result,
        notes=tuple(dict.fromkeys(result.notes)),
        doubts=tuple({note.place: note for note in (*result.doubts, *doubts)}.values()),
        not_carried_out=tuple(calls),
        uses=tuple({use: None for reading in loading for use in reading.loaded.uses}),
    )


def _doubt(problem: Problem, stand_in: str) -> Note:
    name, _ = name_and_place(stand_in)
    return Note(
        problem.place, f"For some values of {name}, this is an import error. {problem.message}"
    )


def _by_place(loaded: Loaded) -> dict[Key, Dag]:
    """An id may itself be unknown, so DAGs are told apart by the line that made them."""
    found, count_at = {}, Counter[str]()
    for dag in loaded.defined.values():
        count_at[dag.written.place] += 1
        found[dag.written.place, count_at[dag.written.place]] = dag
    return found


def _doubt_what_differs(result: Loaded, other: Reading) -> Loaded:
    chosen_dags, other_dags = _by_place(result), _by_place(other.loaded)
    name, place = name_and_place(other.stand_in)
    notes, dags = list(result.notes), []
    if chosen_dags.keys() != other_dags.keys():
        if not chosen_dags.keys() & other_dags.keys():
            raise Undecidable.from_mark("Which DAGs the file makes", other.stand_in)
        notes.append(Note(place, f"The file may make more DAGs: that depends on {name}."))
    for key in (key for key in chosen_dags if key in other_dags):
        dag, twin = chosen_dags[key], other_dags[key]
        if _dates(dag) != _dates(twin):
            raise Undecidable.from_mark("A schedule or date", other.stand_in)
        if _outline(dag) != _outline(twin) and not dag.unknown_tasks:
            why = twin.unknown_tasks[:1] or [Note(place, f"Which tasks it has depends on {name}.")]
            dag = replace(dag, unknown_tasks=tuple(why))
        if dag != twin:
            notes += [Note(place, text) for text in _assumptions(dag, twin)]
        dags.append(dag)
    if result.unregistered:
        return replace(result, notes=tuple(notes), unregistered=tuple(dags))
    return replace(result, notes=tuple(notes), dags=tuple(dags))


def _dates(dag: Dag) -> tuple[object, ...]:
    return dag.timetable, dag.restriction, dag.zone


def _outline(dag: Dag) -> list[object]:
    return [
        (name, task.upstream, task.start_date, task.end_date) for name, task in dag.tasks.items()
    ]


def _assumptions(dag: Dag, twin: Dag) -> Iterator[str]:
    """Name each other scheduling argument that hangs on a stand-in."""
    pairs: list[tuple[Dag | Task, Dag | Task]] = [(dag, twin)]
    if not dag.unknown_tasks:
        pairs += zip(dag.tasks.values(), twin.tasks.values(), strict=True)
    for chosen, other in pairs:
        for name in (each.name for each in fields(chosen) if each.name not in TOLD_ELSEWHERE):
            if (value := getattr(chosen, name)) != getattr(other, name):
                yield f"{name} depends on a value that airtime does not know: {value} is assumed."
