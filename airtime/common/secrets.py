"""Supplied values are shown by their names, as in <db_password>, and never as themselves.

A file can turn a value into anything: upper case, a slice, base64. No search finds that. So text
that a file's code has made goes through `cover`, which keeps only the words that the file's author
wrote. Everything that leaves the kit also goes through `hide`, which searches for the values.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from airtime.common.words import MARK_SIGN

WORD = r"[^\W_]+"
DATE = (
    r"(?:19|20)\d\d-?[01]\d-?[0-3]\d(?:[T ]\d\d:?\d\d(?::?\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?"
)
# A schedule, a date or a time zone.
PUBLIC = re.compile(rf"{DATE}|@[a-z]+|[\d*/,-]+( +[\w*/,?#-]+){{4,5}}|[A-Z][a-z]+/[A-Z][a-z_]+")
SENSITIVE = re.compile("pass|pwd|secret|token|key|auth|credential|conn", re.IGNORECASE)
# Where a sentence has a value: in quotes (the last may be cut off), or in a word with a digit.
QUOTED = re.compile(
    r"(?P<own>Did you mean '[^']*'|line \d+)"
    r"""|(?<![^\W_])b?(['"])(?:\\.|(?!\2).)*\2?"""
    r"|(?<![^\W_])(?!(?:19|20)\d\d\b)(?=[^\W_]*\d)[^\W_]{4,}",
    re.DOTALL,
)
PYTHONS_WORDS = "true false none nonetype str int float bool list dict tuple set bytes b"
STAND_IN = f"{MARK_SIGN}⟨[^⟨⟩]*⟩"  # its name was covered when it was made
GAP = "\uf8f0"  # where a word was taken out
GAPS = re.compile(rf"{GAP}(?:[^\w\s'\"]*{GAP}|[_ ]{GAP})*=*")


class Secrets:
    """`written` is text that is no secret: the DAG files themselves, their names and their ids."""

    def __init__(
        self,
        variables: Mapping[str, Any] | None = None,
        config: Mapping[str, object] | None = None,
        written: Iterable[str] = (),
    ) -> None:
        self._supplied = {**(config or {}), **(variables or {})}
        self._written = "\n".join(written) if self._supplied else ""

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

    def cover(self, text: str) -> str:
        """For text that the file's code made. Only its author's words, and dates, are kept."""
        if not self:
            return text
        text = self._pieces.sub(self._covered, text)
        names = list(map(str, self._supplied))
        source = " or ".join(names) if len(names) <= 3 else "a supplied value"
        return GAPS.sub(lambda _: f"<may be from {source}>", text)

    def cover_quoted(self, text: str) -> str:
        """For a sentence of Python's or airtime's, which has a file's values only in quotes."""
        if not self:
            return text
        return QUOTED.sub(lambda found: found["own"] or self.cover(found[0]), self.hide(text))

    def may_be_in(self, data: object) -> bool:
        """Whether nested lists and dicts have any text or number that `cover` would change."""
        if isinstance(data, Mapping):
            return self.may_be_in(list(data.items()))
        if isinstance(data, list | tuple | set | frozenset):
            return any(map(self.may_be_in, data))
        return isinstance(data, str | bytes | int | float) and self.cover(str(data)) != str(data)

    def _covered(self, found: re.Match[str]) -> str:
        if found.lastgroup == "value":
            return self._name_of(found)
        return found[0] if found.lastgroup == "kept" or found[0].lower() in self._words else GAP

    def _name_of(self, found: re.Match[str]) -> str:
        return f"<{self._names.get(found[0].lower(), 'a supplied value')}>"

    @cached_property
    def _parts(self) -> dict[str, str]:
        """Each value, and each part of one, with its name."""
        return {
            part: name
            for key, value in self._supplied.items()
            for name, whole in _parts(str(key), value)
            for part in (whole, repr(whole)[1:-1], json.dumps(whole)[1:-1])
            if part.strip()
        }

    @cached_property
    def _names(self) -> dict[str, str]:
        return {part.lower(): name for part, name in self._parts.items()}

    @cached_property
    def _words(self) -> set[str]:
        return {*re.findall(WORD, self._written.lower()), *PYTHONS_WORDS.split()}

    @cached_property
    def _pieces(self) -> re.Pattern[str]:
        """What `cover` takes a text apart into. A name that is already in place stays."""
        names = "|".join(map(re.escape, {*self._parts.values()}))
        values = _any_of(part for part in self._parts if part.lower() not in self._words)
        kept = (
            rf"<(?:{names}|may be from [^<>]*|a supplied value)>|{STAND_IN}|{DATE}(?![^\W_])|\\[nt]"
        )
        return re.compile(f"(?P<kept>{kept})|(?P<value>{values})|{WORD}")

    @cached_property
    def _unmistakable(self) -> re.Pattern[str]:
        written = self._written.lower()
        parts = [
            part
            for part, name in self._parts.items()
            if _is_unmistakable(name, part) and part.lower() not in written
        ]
        return re.compile(_any_of(parts), re.IGNORECASE)


def _any_of(parts: Iterable[str]) -> str:
    """Longest first. A short one counts only where it is not inside a longer word."""
    patterns = [
        re.escape(part) if len(part) >= 8 else rf"(?<![^\W_]){re.escape(part)}(?![^\W_])"
        for part in sorted(parts, key=len, reverse=True)
    ]
    return "|".join(patterns) or "(?!)"


def _is_unmistakable(name: str, part: str) -> bool:
    if PUBLIC.fullmatch(part) or part.lower() in ("true", "false", "none", "null"):
        return False
    if SENSITIVE.search(name):
        return len(part) >= 5
    return len(part) >= (12 if re.fullmatch("[A-Za-z][a-z_ ]*|[A-Z_]+", part) else 6)


def _parts(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value.strip()
        with suppress(ValueError):
            if password := urlsplit(value).password:
                yield f"{name}.password", password
        with suppress(ValueError, RecursionError):
            if isinstance(inner := json.loads(value), dict | list):
                yield from _parts(name, inner)
    elif isinstance(value, Mapping | list | tuple):
        with suppress(TypeError, ValueError):
            yield name, json.dumps(value)
        yield name, str(value)
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            is_plain = re.fullmatch(r"[a-z_]+|\d{1,3}", str(key))
            yield from _parts(f"{name}.{key}" if is_plain else name, item)
            if not is_plain:
                yield name, str(key)
    else:
        yield name, str(value)
