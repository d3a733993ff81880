"""A run's conf overrides the params of its DAG and tasks. Only a triggered run has one."""

from collections.abc import Mapping
from typing import Any

from airtime.loading.unknown import mark_in
from airtime.model.definitions import Field, Task
from airtime.model.rows import Run


def of(run: Run, task: Task) -> Mapping[str, Any]:
    """A key of conf becomes a param even if the DAG has none of that name."""
    return {**task.params, **run.conf} if run.conf else task.params


def fault(fields: Mapping[str, Field], conf: Mapping[str, Any]) -> str | None:
    """Why Airflow rejects these params, as a clause.

    It checks the DAG's when a run is triggered, and a task's own only when a try starts.
    """
    for name, field in fields.items():
        if field.required and name not in conf:
            return f"the param {name} has no default, and the run's conf gives it no value"
        value = conf.get(name, field.value)
        if field.schema and not mark_in([value, field.schema]) and (wrong := field.fault(value)):
            return f"the param {name} is not valid: {wrong}"
    return None
