"""What a task calls, and what it expands over."""

import inspect
from dataclasses import replace
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.freezing.arguments import as_data, steady_text
from airtime.loading.standins.operators import BaseOperator
from airtime.loading.standins.placing import groups_from
from airtime.loading.standins.results import users_function, with_references
from airtime.loading.unknown import Unknown
from airtime.model.expansion import (
    Call,
    Expansion,
    GroupArgument,
    Mapped,
    MappedGroup,
    Reference,
    references,
)


def call_of(operator: BaseOperator) -> Call | None:
    given = vars(operator)
    if (function := given.get("python_callable")) is None:
        return None
    args, kwargs = (with_references(given.get(name)) for name in ("op_args", "op_kwargs"))
    return Call(
        users_function(function),
        () if args is None else args,
        {} if kwargs is None else kwargs,
        operator._airtime.is_decorated,
    )


def mapping_of(operator: BaseOperator) -> Expansion | None:
    """Only a callable gets the file's own objects."""
    record = operator._airtime
    return record.mapping and _frozen(record, only_data="python_callable" not in vars(operator))


def mapped_groups_of(operator: BaseOperator) -> tuple[MappedGroup, ...]:
    return tuple(
        MappedGroup(group.group_id, _frozen(group._airtime, only_data=False))
        for group in groups_from(operator._airtime.parent)
        if group._airtime.mapping
    )


def _frozen(record: Any, only_data: bool) -> Expansion:
    expansion: Expansion = record.mapping

    def source(value: Any) -> Any:
        value = with_references(value)
        for reference in references(value):
            _check_sources(reference)
        if record.guess and not isinstance(value, Reference):
            return record.guess
        if not isinstance(value, list | tuple | dict | Reference | Unknown):
            value = Unknown(f"a {type(value).__name__} as Airflow stores it")
        if isinstance(value, GroupArgument):
            value = Unknown("an argument of another mapped group")
        return as_data(value) if only_data or isinstance(value, Unknown) else value

    text = steady_text([expansion.by_keyword, expansion.dicts])
    if expansion.by_keyword is None:
        return replace(expansion, dicts=source(expansion.dicts), text=text)
    lists = {name: source(value) for name, value in expansion.by_keyword.items()}
    return replace(expansion, by_keyword=lists, text=text)


def _check_sources(reference: Reference) -> None:
    """Airflow stores the source text of each function that map() is given."""
    for each in reference.functions if isinstance(reference, Mapped) else ():
        if isinstance(each.function, Unknown) or not callable(each.function):
            continue
        function = inspect.unwrap(each.function)
        is_class = inspect.isclass(function) and function.__module__ != "builtins"
        if not (is_class or inspect.isfunction(function) or inspect.ismethod(function)):
            raise AirtimeError(
                f"Airflow cannot store map({each.name}), because it has no source text. "
                "Call it from a function of your own, or from a lambda."
            )
    for part in reference.parts():
        _check_sources(part)
