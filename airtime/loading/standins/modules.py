"""The `airflow` package and its modules, as a DAG file imports them."""

from enum import IntEnum, StrEnum
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

from airtime.loading.catalogue import spellings, trigger_rules
from airtime.loading.parse import current
from airtime.loading.sandbox import clock, lookups
from airtime.loading.standins import (
    assets,
    blocks,
    dag,
    decorators,
    groups,
    hitl,
    links,
    operators,
    params,
    results,
    timetables,
)
from airtime.loading.standins.packages import OPERATOR_ENDINGS, Imported
from airtime.model.states import State

WEEK = "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY"


class States:
    """Airflow's State, TaskInstanceState and DagRunState. It has sets of states too."""

    def __getattr__(self, name: str) -> Any:
        return State[name] if name in State.__members__ else Imported(f"State.{name}")


OFFERED = {
    assets: "Asset AssetAlias AssetAll AssetAny AssetOrTimeSchedule Dataset asset",
    clock: "days_ago",
    dag: "DAG dag",
    groups: "TaskGroup",
    params: "Param ParamsDict",
    decorators: "task task_group setup teardown",
    links: "Label chain chain_linear cross_downstream",
    operators: "BaseOperator BashOperator EmptyOperator PythonOperator",
    hitl: "HITLOperator ApprovalOperator HITLBranchOperator HITLEntryOperator",
    lookups: "Variable",
    timetables: "AirflowPlugin DagRunInfo DataInterval TimeRestriction Timetable "
    "ContinuousTimetable "
    "CronDataIntervalTimetable CronTriggerTimetable DeltaDataIntervalTimetable OnceTimetable "
    "DeltaTriggerTimetable EventsTimetable MultipleCronTriggerTimetable NullTimetable",
}


@cache
def stand_ins() -> dict[str, Any]:
    """By name alone: the catalogue of names says which module offers which."""
    found = {name: getattr(home, name) for home, names in OFFERED.items() for name in names.split()}
    return found | {
        "DatasetAlias": assets.AssetAlias,
        "DatasetAll": assets.AssetAll,
        "DatasetAny": assets.AssetAny,
        "DatasetOrTimeSchedule": assets.AssetOrTimeSchedule,
        **dict.fromkeys(("State", "TaskInstanceState", "DagRunState"), States()),
        "DummyOperator": operators.EmptyOperator,
        "XComArg": results.XComArg,
        "context_wrapper": blocks.ContextWrapper,
        "TriggerRule": StrEnum("TriggerRule", [rule.upper() for rule in trigger_rules.ALL]),
        "WeightRule": StrEnum("WeightRule", "DOWNSTREAM UPSTREAM ABSOLUTE"),
        "WeekDay": IntEnum("WeekDay", WEEK),
        "apply_defaults": lambda function: function,
        # The DAG processor reads a file for all its DAGs. Only a worker asks for one.
        "get_parsing_context": lambda: SimpleNamespace(dag_id=None, task_id=None),
    }


@cache
def exception(name: str) -> type[BaseException]:
    """One of airflow.exceptions. What stops a task from outside is no Exception."""
    if name in ("AirflowTaskTimeout", "AirflowTaskTerminated", "TaskDeferred"):
        return type(name, (BaseException,), {})
    if name.endswith("Warning"):
        return type(name, (DeprecationWarning,), {})
    return type(
        name, (Exception if name == "AirflowException" else exception("AirflowException"),), {}
    )


class AirflowModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        module, inner = self.__name__, f"{self.__name__}.{name}"
        if name == "__version__" or inner == "airflow.version.version":
            return f"{current().version.name}.0"
        if name.startswith("__"):
            raise AttributeError(name)
        is_package = module in ("airflow", "airflow.models", "airflow.utils")
        is_module = name.islower() and inner in spellings.modules()
        if is_module and (is_package or name not in stand_ins()):
            spellings.check_module(inner)
            return AirflowModule(inner)
        spellings.check_name(module, name)
        if name == "timezone":
            return AirflowModule(inner)
        if name == "Variable" and module.startswith("airflow.sdk"):
            return lookups.SdkVariable
        if name == "conf":
            return lookups.Settings()
        if name == "TIMEZONE":
            return timetables.outward_zone(current().version.settings.default_timezone)
        if module.endswith(".timezone") and name in vars(lookups.timezone):
            return getattr(lookups.timezone, name)
        if name in stand_ins():
            return stand_ins()[name]
        if spellings.is_operator(name) and not spellings.is_provider(module):
            return operators.airflows_own(name)
        if name.endswith(OPERATOR_ENDINGS):
            return operators.like(name, ["BaseBranchOperator"] if name.startswith("Branch") else [])
        return exception(name) if module.endswith("exceptions") else Imported(inner)
