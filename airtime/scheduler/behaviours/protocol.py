"""A behaviour is given a try's context, and returns what comes of the try."""

from datetime import datetime, timedelta
from typing import Any, ClassVar, NamedTuple

import pendulum

from airtime.common.errors import AirtimeError
from airtime.common.times import utc, whole
from airtime.loading.unknown import mark_in
from airtime.model.code import NotKnown, names_a_stand_in
from airtime.model.definitions import Dag, Task
from airtime.model.outcomes import Outcome, Succeeded
from airtime.model.rows import TaskInstance
from airtime.scheduler import templates
from airtime.scheduler.installation import Installation, Script

NO_SCRIPT = Script()
NO_TIME = timedelta()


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

    def option(self, name: str, default: Any = None) -> Any:
        """One of the operator's arguments."""
        value = self.task.arguments.get(name)
        if mark_in(value):
            raise self.not_known(name)
        return default if value is None else value

    def argument(self, name: str) -> Any:
        """One that the operator cannot do without. If it is missing, the try fails."""
        if (value := self.option(name)) is None:
            raise AirtimeError(f"it was given no {name}")
        return value

    def not_known(self, name: str) -> NotKnown:
        return NotKnown(f"airtime cannot work out what its {name} does")

    def assume_unless_told(self, assumption: str) -> None:
        if self.script is NO_SCRIPT:
            self.ti.assumption = assumption

    def text(self, template: str) -> str:
        """Rendered, where the outcome depends on it."""
        with templates.placeholders_met() as met:
            text = self.render(template)
        if met or names_a_stand_in(text) or "{{" in text:
            raise NotKnown(f"only the real system knows what {template} gives")
        return text

    def date(self, value: Any) -> datetime:
        """From a datetime, or a template, which shows the run's dates without microseconds."""
        zone = self.airflow.version.settings.default_timezone
        if isinstance(value, datetime):
            return utc(value.replace(tzinfo=value.tzinfo or zone))
        text = self.text(str(value))
        try:
            parsed = pendulum.parse(text, tz=str(zone), strict=False)
        except (ValueError, OverflowError):
            parsed = None
        if not isinstance(parsed, datetime):
            raise AirtimeError(f"{text!r} is not a date")
        run, date = self.ti.run, utc(parsed)
        own = filter(None, [run.logical_date, *(run.interval or ()), run.run_after])
        return next((exact for exact in own if whole(exact) == date and ":" in text), date)

    def render(self, template: str) -> str:
        return templates.render(template, *self)


class Behaviour:
    # The classes that behave so, with their subclasses. Airflow's own go by name, such as
    # "BashOperator". Any other goes by its whole path, such as "shop.operators.NapOperator".
    operators: ClassVar[tuple[str, ...]] = ()

    def start(self, context: Context) -> Outcome:
        raise NotImplementedError

    def resume(self, context: Context, event: Any) -> Outcome:
        """After a wait without a slot, on a new worker. The event may be the outcome itself."""
        return event if isinstance(event, Outcome) else Succeeded()
