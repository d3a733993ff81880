"""Supplied values are shown by their names, as in <db_password>, and never as themselves.

A file can turn a value into anything: upper case, a slice, base64. No search finds that. So once a
file has read a value, text that comes from its code keeps only the words that are known to be no
secret. That is `cover`. All that leaves the kit also goes through `hide`, which is a search.
"""

import builtins
import calendar
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from airtime.common.words import MARK_SIGN

WORD = r"[^\W_]+"
TIME = r"\d\d:?\d\d(?::?\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?"
DATE = rf"(?:19|20)\d\d-?(?:0\d|1[0-2])-?[0-3]\d(?:[T ]{TIME})?"
ZONE = r"(?:Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific|US)/[A-Z][\w/+-]+"
# A schedule, a date or a time zone.
PUBLIC = re.compile(
    rf"{DATE}|@(once|continuous|hourly|daily|weekly|monthly|quarterly|yearly)"
    r"|[\d*/,-]+( +([\d*/,?#L-]|[A-Za-z]{3}\b)+){4,5}"
    rf"|{ZONE}"
)
SENSITIVE = re.compile("pass|pwd|secret|token|key|auth|credential|conn", re.IGNORECASE)
STAND_IN = f"{MARK_SIGN}⟨[^⟨⟩]*⟩"  # its name was covered when it was made
GAP = "\uf8f0"  # where a word was taken out
GAPS = re.compile(rf"{GAP}(?:[^\w\s'\"<>]*{GAP}|[_ ]{GAP})*=*")
# Those of Python's and Jinja's usual messages that airtime may have no use for itself.
PYTHONS_WORDS = """assignment associated attribute callable concatenate convert converted decode
    defined delimiter directory division enclosed encountered errno expecting format hashable
    indices instances integer integers interpreted invalid iterable literal modulo multiply nonetype
    operand operands positional property remains required slices string subscriptable support
    supported token unable unconverted undefined unexpected unhashable unpack unsupported zero"""


class Secrets:
    """`written` is text that is no secret: the DAG files themselves, their names and their ids."""

    def __init__(
        self,
        variables: Mapping[str, Any] | None = None,
        config: Mapping[str, object] | None = None,
        written: Iterable[str] = (),
    ) -> None:
        self._supplied = {**(config or {}), **(variables or {})}
        self._written = "\n".join(written).lower() if self._supplied else ""

    def also(self, variables: Mapping[str, Any], written: Iterable[str]) -> "Secrets":
        return Secrets(self._supplied | dict(variables), written=[self._written, *written])

    def __bool__(self) -> bool:
        return bool(self._supplied)

    def __repr__(self) -> str:
        return f"Secrets({', '.join(map(str, self._supplied))})"

    def hide(self, text: str) -> str:
        """For any text. It leaves a value such as "1" or "prod", which may be there by chance."""
        return self._unmistakable.sub(self._name_of, text) if self else text

    def hide_in(self, data: Any) -> Any:
        """The same for all the text in nested lists and dicts."""
        if isinstance(data, Mapping):
            return {self.hide_in(key): self.hide_in(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.hide_in(item) for item in data]
        return self.hide(data) if isinstance(data, str) else data

    def cover(self, text: str, is_sentence: bool = False) -> str:
        """For text that a file's code has had a hand in. It keeps dates and the author's words.

        A sentence of airtime's or of Python's also keeps their words, and its small numbers.
        """
        if not self:
            return text

        def covered(found: re.Match[str]) -> str:
            word = found[0].lower()
            if found.lastgroup == "kept" or (is_sentence and self._is_our_own(found)):
                return found[0]
            if found.lastgroup == "value":
                return self._name_of(found)
            return found[0] if word in self._written_words else GAP

        names = list(map(str, self._supplied))
        source = " or ".join(names) if len(names) <= 3 else "a supplied value"
        return GAPS.sub(lambda _: f"<may be from {source}>", self._pieces.sub(covered, text))

    def cover_sentence(self, text: str) -> str:
        return self.cover(text, is_sentence=True)

    def may_be_in(self, data: object) -> bool:
        """Whether nested lists and dicts have any text or number that `cover` would change."""
        if isinstance(data, Mapping):
            return self.may_be_in(list(data.items()))
        if isinstance(data, list | tuple | set | frozenset):
            return any(map(self.may_be_in, data))
        return isinstance(data, str | bytes | int | float) and self.cover(str(data)) != str(data)

    def _is_our_own(self, found: re.Match[str]) -> bool:
        """In quotes, a word that is short or that is in a value is taken to be from that value."""
        word, before = found[0].lower(), found.string[max(0, found.start() - 6) : found.start()]
        is_quoted = bool(re.search(r"(?<!\w)['\"]$", before))
        if re.fullmatch(r"\d\d?(st|nd|rd|th)", word):
            return True
        if re.search(r"\d:\d\d $", before) and re.fullmatch("[A-Z]{2,4}T", found[0]):
            return True  # a time zone, such as CET
        if len(word) <= 2:
            return not is_quoted
        if word in self._supplied_words and (is_quoted or len(word) > 6):
            return False
        if word.isdecimal():
            is_counted = re.search(r"(line |\d,)$", before) or re.fullmatch(r"\d{3}|20\d\d", word)
            return bool(is_counted) and word not in self._supplied_words
        return word in _our_own_words()

    def _name_of(self, found: re.Match[str]) -> str:
        return f"<{self._names.get(found[0].lower(), 'a supplied value')}>"

    @cached_property
    def _parts(self) -> dict[str, tuple[str, bool]]:
        """Each value and each part of one: its name, and whether that suggests a password."""
        return {
            part: (str(name), bool(SENSITIVE.search(f"{name} {key}")))
            for name, value in self._supplied.items()
            for whole, key in _parts(value, "")
            for part in (whole, repr(whole)[1:-1], json.dumps(whole)[1:-1])
            if re.search(WORD, whole)
        }

    @cached_property
    def _names(self) -> dict[str, str]:
        return {part.lower(): name for part, (name, _) in self._parts.items()}

    @cached_property
    def _supplied_words(self) -> set[str]:
        return set(re.findall(WORD, " ".join(self._names)))

    @cached_property
    def _written_words(self) -> set[str]:
        public = [*map(str, self._supplied), *filter(PUBLIC.fullmatch, self._parts)]
        return set(re.findall(WORD, f"{self._written} {' '.join(public)} true false none".lower()))

    @cached_property
    def _pieces(self) -> re.Pattern[str]:
        """What `cover` takes a text apart into. A name that is already in place stays."""
        names = "|".join(re.escape(f"<{name}>") for name in {"a supplied value", *self._supplied})
        kept = rf"{names}|<may be from [^<>]*>|{STAND_IN}|{ZONE}|{DATE}(?![^\W_])|\\[nt]"
        values = _any_of(
            part for part in self._parts if not (PUBLIC.fullmatch(part) or self._is_written(part))
        )
        return re.compile(f"(?P<kept>{kept})|(?P<value>{values})|{WORD}")

    @cached_property
    def _unmistakable(self) -> re.Pattern[str]:
        parts = (
            part
            for part, (_, is_sensitive) in self._parts.items()
            if part.lower() not in self._written and _is_unmistakable(part, is_sensitive)
        )
        return re.compile(_any_of(parts), re.IGNORECASE)

    def _is_written(self, part: str) -> bool:
        return self._written_words.issuperset(re.findall(WORD, part.lower()))


@cache
def _our_own_words() -> frozenset[str]:
    """All that airtime's code, and its lists of Airflow's names, could put in a sentence."""
    package = Path(__file__).parents[1]
    files = [*package.rglob("*.py"), *(package / "loading").rglob("*.json")]
    texts = [file.read_text("utf-8") for file in files]
    texts += [PYTHONS_WORDS, *calendar.day_abbr, *calendar.day_name]
    texts += [*calendar.month_abbr, *calendar.month_name, *dir(builtins)]
    found = set(re.findall("[a-z][a-z0-9]*", " ".join(texts).lower()))
    return frozenset({*found, *(f"{word}s" for word in found)})


def _any_of(parts: Iterable[str]) -> str:
    """Longest first. A short one counts only where it is not inside a longer word."""
    patterns = [
        re.escape(part) if len(part) >= 8 else rf"(?<![^\W_]){re.escape(part)}(?![^\W_])"
        for part in sorted(set(parts), key=len, reverse=True)
    ]
    return "|".join(patterns) or "(?!)"


def _is_unmistakable(part: str, is_sensitive: bool) -> bool:
    """False for what a report could have anyway, such as "warning" or "max_active_runs"."""
    is_plain = bool(re.fullmatch("[A-Za-z][a-z_ -]*|[A-Z_]+", part))
    if PUBLIC.fullmatch(part) or len(part) < (5 if is_sensitive else 10 if is_plain else 6):
        return False
    return not (is_plain and _our_own_words().issuperset(re.findall(WORD, part.lower())))


def _parts(value: object, key: str) -> Iterator[tuple[str, str]]:
    """The value and all that is inside it, each with the key that it is under."""
    if isinstance(value, str):
        yield value.strip(), key
        with suppress(ValueError):
            yield urlsplit(value).password or "", "password"
        with suppress(ValueError, RecursionError):
            if isinstance(inner := json.loads(value), dict | list):
                yield from _parts(inner, key)
    elif isinstance(value, Mapping | list | tuple):
        with suppress(TypeError, ValueError):
            yield json.dumps(value), key
        for item in value:
            if isinstance(value, Mapping):
                yield from [(str(item), ""), *_parts(value[item], str(item))]
            else:
                yield from _parts(item, key)
    else:
        yield str(value), key
