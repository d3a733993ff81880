"""The user's code that the scheduler calls after a file has been read. It runs in the sandbox."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from airtime.common.errors import AirtimeError
from airtime.common.secrets import Secrets
from airtime.loading.catalogue import spellings
from airtime.loading.parse import Parse, current
from airtime.loading.sandbox.guard import reading
from airtime.loading.standins.timetables import inward, outward
from airtime.loading.unknown import Undecidable, known
from airtime.model.code import DateFunction, NotKnown, names_a_stand_in
from airtime.versions import Version

T = TypeVar("T")


def call_in_sandbox(name: str, about: str, ask: Callable[[], T], parse: Parse) -> T:
    """Undecidable if the answer rests on a stand-in. Any other error names the function."""
    parse.has_stand_ins, parse.takes_defaults = True, False
    with reading(parse):
        try:
            answer = ask()
            for choice in parse.choices:
                raise Undecidable.from_mark(about, choice.stand_in)
        except Undecidable:
            raise
        except (Exception, SystemExit) as error:
            place = parse.place_of(error)
            what = f"{type(error).__name__}{f' at {place}' if place else ''}"
            raise AirtimeError(f"{name} raised {what}: {parse.message_of(error)}.") from None
    return answer


@dataclass(frozen=True)
class UsersDateFunction(DateFunction):
    """An execution_date_fn. Any edit to the user's files counts as an edit to it."""

    sources: tuple[str, ...]
    file: str
    version: Version
    function: Any = field(compare=False)
    variables: Mapping[str, Any] = field(compare=False, repr=False)
    secrets: Secrets = field(compare=False, repr=False)

    @classmethod
    def wrap(cls, function: Any) -> "UsersDateFunction":
        parse = current()
        sources = tuple(file.text for file in parse.files.values())
        return cls(sources, parse.file, parse.version, function, parse.variables, parse.secrets)

    def dates(
        self, own: datetime, now: datetime, context: Callable[[frozenset[str]], dict[str, Any]]
    ) -> tuple[datetime, ...]:
        def ask() -> tuple[datetime, ...]:
            answer = known("Its answer", self.function(outward(own), **self._keywords(context)))
            dates = answer if isinstance(answer, list) else [answer]
            if not all(isinstance(date, datetime) for date in dates):
                raise TypeError(f"it returned {answer!r}, not a date or a list of dates")
            return tuple(map(inward, dates))

        parse = Parse(self.version, now, self.file, self.variables, earlier=self.secrets)
        try:
            dates = call_in_sandbox("its execution_date_fn", "Its answer", ask, parse)
        except (Undecidable, AirtimeError) as error:
            if isinstance(error, Undecidable) or parse.last_result or names_a_stand_in(str(error)):
                raise NotKnown(self.ASKS_TOO_MUCH) from None
            raise
        if parse.read_clock:
            raise NotKnown(
                "its execution_date_fn reads the clock, so each poke looks for a different date"
            )
        return dates

    def _keywords(self, context: Callable[[frozenset[str]], dict[str, Any]]) -> dict[str, Any]:
        """The names of the context that its parameters ask for, after the first."""
        parameters = list(inspect.signature(self.function).parameters.values())[1:]
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        named = {each.name for each in parameters}
        wanted = spellings.context_names() if takes_any or "context" in named else named
        values = context(frozenset(wanted))
        given = {**values, "context": values}
        return {
            name: value
            for name, value in given.items()
            if (takes_any or name in named) and name not in ("logical_date", "execution_date")
        }
