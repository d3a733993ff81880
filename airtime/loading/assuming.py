"""What the choices of a reading come to: assumptions to state, or things that stay unknown."""

from collections.abc import Iterator
from typing import Any

from airtime.loading.flow.reach import Line, has_dag_code, reach_of
from airtime.loading.parse import Choice, Parse
from airtime.loading.unknown import Undecidable, can_be_supplied, name_and_place
from airtime.model.loaded import Assumption
from airtime.model.window import ALWAYS, Window


def assumptions(parse: Parse) -> tuple[Assumption, ...]:
    """One for each value. If it is used in several places, a place where it decides is named."""
    found: dict[str, Assumption] = {}
    for subject, each in (*parse.assumed.items(), *_from_choices(parse)):
        if subject not in found or (each.decides and not found[subject].decides):
            found[subject] = each
    return tuple(found.values())


def _from_choices(parse: Parse) -> Iterator[tuple[str, Assumption]]:
    for choice in parse.choices:
        reach = parse.reach(choice)
        if choice.stated:
            yield choice.subject, choice.stated._replace(decides=reach.decides)
        elif reach.decides or reach.arguments:
            name, place = name_and_place(choice.stand_in)
            sentence = (
                f"airtime does not know {name} ({place}), so only one outcome of {choice.place} "
                "was checked."
            )
            yield name, Assumption(place, name, sentence, reach.decides, can_be_supplied(name))


def known_dags(parse: Parse, dags: list[Any]) -> list[Any]:
    """The DAGs that do not rest on a guess about a stand-in. Their tasks may, and are marked."""
    for choice in (choice for choice in parse.choices if choice.stand_in):
        reach = parse.reach(choice)
        guessed = _places(parse, reach.dags)
        sure = [dag for dag in dags if dag._airtime.place not in guessed]
        if guessed and not sure:
            raise Undecidable.from_mark("Which DAGs the file makes", choice.stand_in)
        if reach.dates:
            raise Undecidable.from_mark("A schedule or date", choice.stand_in)
        dags = sure
        for dag in dags if reach.tasks and (choice.dag or not guessed) else ():
            if choice.dag in (None, dag):
                dag._airtime.doubt_tasks(choice.stand_in)
    return dags


def may_hide_a_dag(parse: Parse) -> str | None:
    """For a file that gave no DAG: a stand-in without which it might have given one."""
    if parse.makers:
        return [*parse.makers.values()][-1]
    if not parse.last_result or any(parse.reach(choice).dags for choice in parse.choices):
        return None
    return parse.last_result if has_dag_code(parse.texts, parse.file) else None


def holds_during(parse: Parse) -> Window:
    """A file need not be read again for a clock whose value it never uses."""
    used = (not site or reach_of(parse.texts, site).matters for site in parse.clock_sites)
    return parse.holds_during if any(used) else ALWAYS


def behind(parse: Parse, places: set[str], message: str) -> list[Choice]:
    """The choices that may have caused an error, which passed through those places."""
    open_to_doubt = [choice for choice in parse.choices if choice.stand_in or choice.is_empty]
    near = [each for each in open_to_doubt if places & _places(parse, parse.reach(each).lines)]
    return near or [each for each in open_to_doubt if each.is_empty and "None" in message]


def _places(parse: Parse, lines: set[Line]) -> set[str]:
    return {parse.name_line(*line) for line in lines}
