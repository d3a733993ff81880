"""What each version of Airflow gives a template, as recorded from the real thing."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from airtime.versions import VERSIONS


@dataclass(frozen=True)
class Recorded:
    names: frozenset[str]  # such as ds, and dag_run.run_id
    attributes: Mapping[str, frozenset[str]]  # of dag_run and the like
    only_with_a_date: frozenset[str]
    lazy: frozenset[str]  # looked up only when used, and so never `none` itself
    run_type_is_an_enum: bool
    extensions: tuple[str, ...]
    filters: tuple[str, ...]
    operators: Mapping[str, Mapping[str, list[str]]]  # their templated fields and file endings


@cache
def recorded(version: str) -> Recorded:
    found = json.loads((files(__package__) / f"{version}.json").read_bytes())
    attributes = found["attributes"]
    dotted = (f"{owner}.{name}" for owner, names in attributes.items() for name in names.split())
    return Recorded(
        names=frozenset([*found["names"].split(), *dotted]),
        attributes={owner: frozenset(names.split()) for owner, names in attributes.items()},
        only_with_a_date=frozenset(found["only_with_a_date"].split()),
        lazy=frozenset(found["lazy"].split()),
        run_type_is_an_enum=found["run_type_is_an_enum"],
        extensions=tuple(found["extensions"]),
        filters=tuple(found["filters"]),
        operators=found["operators"],
    )


@cache
def lacking(version: str) -> frozenset[str]:
    """The names that another version has, and this one has not."""
    anywhere = frozenset[str]().union(*(recorded(other.name).names for other in VERSIONS))
    return anywhere - recorded(version).names
