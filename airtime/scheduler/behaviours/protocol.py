"""A behaviour is given a try's context, and returns what comes of the try."""

from datetime import datetime
from typing import Any, ClassVar, NamedTuple

from airtime.common.errors import AirtimeError
from airtime.model.definitions import Dag, Task
from airtime.model.outcomes import Outcome, Succeeded
from airtime.model.rows import TaskInstance
from airtime.scheduler import templates
from airtime.scheduler.installation import Installation, Script

NO_SCRIPT = Script()


class Context(NamedTuple):
    airflow: Installation
    ti: TaskInstance
    dag: Dag  # as the worker read it
    task: Task

    @property
    def now(self) -> datetime:
        return self.airflow.now

    @property
    def script(self) -> Script:
        """What the latest `behave` says of this task."""
        return self.airflow.executor.scripts.get((self.dag.dag_id, self.task.task_id), NO_SCRIPT)

    def argument(self, name: str) -> Any:
        """One that the operator cannot do without. If it is missing, the try fails."""
        if name not in self.task.arguments:
            raise AirtimeError(f"it was given no {name}")
        return self.task.arguments[name]

    def render(self, template: str) -> str:
        return templates.render(template, *self)


class Behaviour:
    # The classes that behave so, with their subclasses. Airflow's own go by name, such as
    # "BashOperator". Any other goes by its whole path, such as "shop.operators.NapOperator".
    operators: ClassVar[tuple[str, ...]] = ()

    def start(self, context: Context) -> Outcome:
        raise NotImplementedError

    def resume(self, context: Context, event: Any) -> Outcome:
        """After a wait without a slot, on a new worker."""
        return Succeeded()
