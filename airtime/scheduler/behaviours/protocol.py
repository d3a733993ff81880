"""A behaviour is given a try's context, and returns what comes of the try."""

from datetime import datetime, timedelta
from typing import Any, ClassVar, NamedTuple

import pendulum

from airtime.common.errors import AirtimeError
from airtime.common.times import utc, whole
from airtime.loading.catalogue.context import recorded
from airtime.loading.unknown import mark_in
from airtime.model.code import NotKnown, names_a_stand_in
from airtime.model.definitions import Dag, Task
from airtime.model.expansion import Reference
from airtime.model.outcomes import Outcome, Succeeded
from airtime.model.rows import TaskInstance
from airtime.scheduler import templates, xcoms
from airtime.scheduler.installation import Installation, Script
from airtime.scheduler.templates.values import Placeholder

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
        if self.task.mapping and not (self.task.call and self.task.call.is_decorated):
            value = self.expanded().get(name, value)
        if isinstance(value, Reference):
            real = recorded(self.airflow.version.name).operators.get(self.task.operator)
            if not real or name not in real["fields"]:
                raise self.not_known(name)
            value = self.filled(value)
        if mark_in(value):
            raise self.not_known(name)
        return default if value is None else value

    def filled(self, value: Any) -> Any:
        """With its templates rendered, and each reference replaced by its value."""

        def fill(item: Any) -> Any:
            if isinstance(item, Reference):
                return _whole(xcoms.resolve(self.airflow, self.ti, item))
            if type(item) is not str:
                return item
            if not self.dag.render_template_as_native_obj:
                return self.text(item) if "{{" in item or "{%" in item else item
            with templates.placeholders_met() as met:
                native = templates.render_native(item, *self)
            if met or isinstance(native, Placeholder) or (native == item and "{{" in item):
                raise NotKnown(f"only the real system knows what {item} gives")
            return native

        return xcoms.replace_in(value, fill)

    def expanded(self) -> dict[str, Any]:
        """The arguments that this copy of a mapped task has for itself.

        Those that the file lists are templates. An XCom is not, unless it comes by expand_kwargs.
        """
        if not (mapping := self.task.mapping):
            return {}
        found = xcoms.arguments_of_copy(self.airflow, self.ti, mapping)
        call, by_keyword = self.task.call, mapping.by_keyword or {}
        fixed = call.kwargs if call and call.is_decorated else self.task.arguments
        if not by_keyword and mapping.strict and (twice := found.keys() & (fixed or {}).keys()):
            raise AirtimeError(f"it was given {min(twice)} by both partial and expand_kwargs")
        return {
            name: _whole(value)
            if isinstance(by_keyword.get(name), Reference)
            else self.filled(value)
            for name, value in found.items()
        }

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
        if not isinstance(template, str):
            raise AirtimeError(f"it needs text, and was given a {type(template).__name__}")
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


def _whole(value: Any) -> Any:
    return list(value) if isinstance(value, xcoms.Lazy) else value


class Behaviour:
    # The classes that behave so, with their subclasses. Airflow's own go by name, such as
    # "BashOperator". Any other goes by its whole path, such as "shop.operators.NapOperator".
    operators: ClassVar[tuple[str, ...]] = ()

    def start(self, context: Context) -> Outcome:
        raise NotImplementedError

    def resume(self, context: Context, event: Any) -> Outcome:
        """After a wait without a slot, on a new worker. The event may be the outcome itself."""
        return event if isinstance(event, Outcome) else Succeeded()
