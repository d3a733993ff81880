"""Which imports, arguments and attributes each Airflow has, and what to write for the others."""

import json
import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any

from airtime.common.errors import AirtimeError, suggest
from airtime.loading.parse import current
from airtime.model.loaded import Use
from airtime.versions import VERSIONS, Version

STANDARD = "airflow.providers.standard"
EMPTY = "Use EmptyOperator, from airflow.operators.empty."
FIXES = {  # by module, imported name or argument
    "airflow.operators.dummy": EMPTY,
    "airflow.operators.dummy_operator": EMPTY,
    "airflow.operators.bash_operator": "Import from airflow.operators.bash.",
    "airflow.operators.python_operator": "Import from airflow.operators.python.",
    "airflow.operators.dagrun_operator": "Import from airflow.operators.trigger_dagrun.",
    "airflow.sensors.base_sensor_operator": "Import from airflow.sensors.base.",
    "airflow.operators.subdag": "Use a TaskGroup.",
    "airflow.operators.subdag_operator": "Use a TaskGroup.",
    "airflow.utils.weekday": f"Import from {STANDARD}.utils.weekday.",
    "airflow.datasets": "Use Asset, from airflow.sdk.",
    "airflow.timetables.datasets": "Use AssetOrTimeSchedule, from airflow.timetables.assets.",
    "airflow.decorators": "Use task or task_group, from airflow.sdk, as in @task.bash.",
    "airflow.decorators.condition": "Write @task.run_if or @task.skip_if instead.",
    "DatasetTriggeredTimetable": "Write schedule=[Asset(...)] instead.",
    "run_if": "Write @task.run_if instead.",
    "skip_if": "Write @task.skip_if instead.",
    "airflow.sdk": "It needs Airflow 3. `from airflow import DAG` works on both versions.",
    f"{STANDARD}.operators.hitl": "Human in the loop needs Airflow 3.1 or later.",
    STANDARD: (
        "On this version, that provider has to be installed separately. Import from "
        "airflow.operators instead."
    ),
    "days_ago": "Give a fixed start_date, such as datetime(2024, 1, 1).",
    "apply_defaults": "Remove it: operators no longer need it.",
    "chain": "Import it from airflow.models.baseoperator.",
    "cross_downstream": "Import it from airflow.models.baseoperator.",
    "Dataset": "Use Asset, from airflow.sdk.",
    "MultipleCronTriggerTimetable": "It needs Airflow 3.",
    "run_immediately": "It needs Airflow 3.",
    "schedule_interval": "Write schedule= instead.",
    "timetable": "Write schedule= instead.",
    "concurrency": "Write max_active_tasks= instead. On Airflow 3 it counts within each run.",
    "task_concurrency": "Write max_active_tis_per_dag= instead.",
    "fail_stop": "Write fail_fast= instead.",
    "provide_context": "Remove it: the context is always provided.",
    "default_view": "Remove it.",
    "orientation": "Remove it.",
    "execution_date": "Write logical_date= instead.",
    "use_task_execution_day": "Write use_task_logical_date= instead.",
    "use_task_execution_date": "Write use_task_logical_date= instead.",
}
MOVED_TO_PROVIDERS = re.compile(r"airflow\.(contrib|operators|sensors|hooks|kubernetes)\b")
ATTRIBUTE_FIXES = {
    "schedule_interval": "Keep the schedule in a variable of your own, and use that.",
    "concurrency": "Read max_active_tasks instead.",
}


class NoSuchAttribute(AttributeError):
    """Airflow's own class lacks it, and not only airtime's stand-in."""


@cache
def _catalogue(version: str) -> Any:
    return json.loads((files(__package__) / "names" / f"{version}.json").read_bytes())


def _part(name: str) -> Any:
    return _catalogue(current().version.name)[name]


@cache
def _names(version: str, part: str, *owners: str) -> frozenset[str]:
    listed = _catalogue(version)[part]
    return frozenset(name for owner in owners for name in (listed.get(owner) or "").split())


def modules() -> dict[str, str | None]:
    modules: dict[str, str | None] = _part("modules")
    return modules


def is_provider(module: str) -> bool:
    """Any may be installed, except that the standard one comes only with Airflow 3."""
    elsewhere = module.startswith(("airflow.providers", "airflow.example_dags"))
    return elsewhere and not module.startswith(STANDARD)


def knows_arguments_of(name: str) -> bool:
    return name in _part("arguments")


def is_operator(name: str) -> bool:
    """Whether it is one of Airflow's own, as ExternalTaskMarker is."""
    return name in _part("bases")


def bases_of(name: str) -> tuple[str, ...]:
    """One of Airflow's own operators, then its bases above BaseOperator. Empty for any other."""
    return tuple(_part("bases").get(name, "").split())


def arguments_of(classes: Iterable[str]) -> frozenset[str]:
    return _names(current().version.name, "arguments", *classes)


def required_arguments(name: str) -> frozenset[str]:
    return _names(current().version.name, "required", name)


def stored_arguments(name: str) -> frozenset[str]:
    """Those that reach the serialized DAG: BaseOperator's fields, and the template fields.

    The template fields are known only for Airflow's own operators.
    """
    return _names(current().version.name, "stored", "BaseOperator", name)


def context_names() -> list[str]:
    """The parameters of a @task function that Airflow fills in."""
    return str(_part("context")).split()


def refuses(mistake: str) -> bool:
    return bool(_part("checks")[mistake])


def refuses_type(owner: str, argument: str, value: object) -> bool:
    """Only the built-in types were tried, so any other value passes."""
    refused = _part("refused")[owner].get(argument)
    if not refused or type(value).__module__ != "builtins":
        return False
    return type(value).__name__ + ("" if value else ":empty") in refused.split()


def check_module(module: str) -> None:
    _check(ModuleNotFoundError, "module", "", [module])


def check_name(module: str, name: str) -> None:
    _check(ImportError, "name", module, [name])


def check_arguments(owner: str, classes: list[str], given: Iterable[str]) -> None:
    """`owner` is the class as the file calls it, and the last of `classes` is the real one."""
    _check(AirtimeError, "argument", classes[-1], given, owner)


def check_attribute(owner: str, name: str) -> None:
    """`owner` is "DAG", or the real class of an operator."""
    _check(NoSuchAttribute, "attribute", owner, [name])


def _check(
    error: type[Exception], kind: str, owner: str, names: Iterable[str], called: str = ""
) -> None:
    parse = current()
    place = parse.place()
    for name in names:
        use = Use(place, kind, owner, name)
        parse.uses[use] = None
        if message := fault(use, parse.version, called):
            raise error(message)


def fault(use: Use, version: Version, called: str = "") -> str | None:
    """Why that version rejects a spelling, and what to write. None if it does not."""
    catalogue, (_, kind, owner, name) = _catalogue(version.name), use
    if kind == "module":
        return _module_fault(name, version)
    if kind == "name":
        names = _names(version.name, "modules", owner)
        if not names or name in names:
            return None
        in_sdk = name in _names(version.name, "modules", "airflow.sdk")
        fix = "Import it from airflow.sdk." if in_sdk else _guess(name, names, "modules", owner)
        return f"{version} has no {name} in {owner}. {FIXES.get(name, fix)}".strip()
    part = f"{kind}s"
    inherited = ["BaseOperator"] if owner in catalogue["bases"] else []
    names = _names(version.name, part, owner, *inherited)
    if name in names or owner not in catalogue[part]:
        return None
    fixes = FIXES if kind == "argument" else ATTRIBUTE_FIXES
    fix = fixes.get(name) or _guess(name, names, part, owner, *inherited)
    return f"On {version}, {called or owner} has no {kind} {name}. {fix}".strip()


def _guess(name: str, names: Iterable[str], part: str, *owners: str) -> str:
    """A name that another version has is no misspelling, so a similar one would mislead."""
    is_real = any(name in _names(each.name, part, *owners) for each in VERSIONS)
    return "" if is_real else suggest(name, sorted(names))


def _module_fault(module: str, version: Version) -> str | None:
    known = _catalogue(version.name)["modules"]
    if is_provider(module) or module in known:
        return None
    parents = (module.rsplit(".", cut)[0] for cut in range(module.count(".") + 1))
    fix = next((FIXES[name] for name in parents if name in FIXES), None)
    if not fix:
        is_real = any(module in _catalogue(each.name)["modules"] for each in VERSIONS)
        short = re.sub("_(operator|sensor|hook)$", "", module)
        near = get_close_matches(short, known, 1, 1 if is_real else 0.93)
        if near:
            fix = f"Did you mean {near[0]!r}?"
        elif MOVED_TO_PROVIDERS.match(module):
            fix = "Look for it in a provider, under airflow.providers."
    return f"{version} has no module {module}. {fix or ''}".strip()
