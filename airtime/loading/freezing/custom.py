"""A user's own Timetable class, made to answer as airtime's timetables do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.common.secrets import Secrets
from airtime.loading.freezing.functions import call_in_sandbox
from airtime.loading.parse import Parse, current
from airtime.loading.sandbox.loops import Endless
from airtime.loading.standins import timetables as airflow
from airtime.loading.standins.timetables import DataInterval, TimeRestriction, inward, outward
from airtime.loading.unknown import Undecidable
from airtime.timetables.base import Interval, NoAnswer, Restriction, RunInfo, Timetable
from airtime.versions import Version

T = TypeVar("T")
PRIVATE = {"_get_next", "_get_prev", "_align_to_next", "_align_to_prev", "_skip_to_latest"}
PRIVATE |= {"next_dagrun_info_v2", "generate_run_id"}


@dataclass(frozen=True)
class Custom(Timetable):
    name: str
    state: str
    version: Version
    instance: Any = field(compare=False)  # of the user's class
    variables: Any = field(compare=False, repr=False)
    secrets: Secrets = field(compare=False, repr=False)
    description: str
    periodic: bool = True
    endless: dict[str, str] = field(default_factory=dict, compare=False)  # not called again

    @classmethod
    def wrap(cls, instance: airflow.Timetable, place: str) -> "Custom":
        """The scheduler gets a copy, made from whatever `serialize` keeps."""
        kind, parse = type(instance), current()
        if private := sorted(name for name in PRIVATE if hasattr(kind, name)):
            cause = f"{kind.__name__} replaces {private[0]}, which airtime does not call."
            raise Undecidable("The schedule", place, cause)
        instance.validate()
        state = instance.serialize()
        try:
            copy = instance if isinstance(instance, airflow.BuiltIn) else kind.deserialize(state)
        except TypeError as error:
            raise AirtimeError(
                f"The scheduler cannot rebuild {kind.__name__} ({error}). "
                "A timetable with arguments needs serialize and deserialize methods."
            ) from None
        about = (
            parse.secrets,
            parse.secrets.cover_sentence(str(copy.description)),
            bool(copy.periodic),
        )
        return cls(kind.__name__, repr(state), parse.version, copy, parse.variables, *about)

    def next_run(
        self, last: Interval | None, restriction: Restriction, now: datetime
    ) -> RunInfo | None:
        def ask() -> RunInfo | None:
            info = self.instance.next_dagrun_info(
                last_automated_data_interval=last and DataInterval(*map(outward, last)),
                restriction=TimeRestriction(
                    outward(restriction.earliest), outward(restriction.latest), restriction.catchup
                ),
            )
            if info is not None and not isinstance(info, airflow.DagRunInfo):
                raise TypeError(f"it returned {info!r}, not a DagRunInfo or None")
            return info and RunInfo(_interval(info.data_interval), inward(info.run_after))

        info = self._call("next_dagrun_info", ask, now)
        if info and last and info.interval.start <= last.start:
            raise NoAnswer(
                f"{self.name} does not advance: after the run for {words.stamp(last.start)} it "
                f"offers one for {words.stamp(info.interval.start)}. Start each interval from "
                "last_automated_data_interval.",
                again=info if info.interval == last else None,
            )
        return info

    def manual_interval(self, when: datetime) -> Interval:
        def ask() -> Interval:
            return _interval(self.instance.infer_manual_data_interval(run_after=outward(when)))

        return self._call("infer_manual_data_interval", ask, when)

    def _call(self, method: str, ask: Callable[[], T], now: datetime) -> T:
        if method in self.endless:
            raise NoAnswer(self.endless[method])
        parse = Parse(self.version, now, variables=self.variables, earlier=self.secrets)
        try:
            return call_in_sandbox(f"{self.name}.{method}", "The next run", ask, parse)
        except (Undecidable, AirtimeError) as failure:
            if isinstance(failure, Endless):
                self.endless[method] = str(failure)
            raise NoAnswer(str(failure)) from None

    def is_steady(self, now: datetime, until: datetime) -> bool:
        return False

    def describe(self) -> str:
        about = f" ({self.description})" if self.description else ""
        return f"by its own timetable, {self.name}{about}"


def _interval(interval: Any) -> Interval:
    return Interval(inward(interval.start), inward(interval.end))
