"""The file that a learner downloads, loads again or hands in. docs/teaching.md has its format."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from airtime.common.errors import AirtimeError
from airtime.exercises.misconceptions import Misconception

FORMAT, VERSION, MAX_BYTES = "airtime-progress", 1, 5_000_000
OPTIONAL = ("tested", "fingerprint")  # a file leaves these keys out when they are empty


@dataclass(frozen=True, order=True)
class Attempt:
    time: str  # in UTC, as ISO 8601
    id: str
    kind: str  # "question", "practice" or "challenge"
    name: str
    lesson: str
    seed: str
    answer: str  # empty if the learner asked for the solution
    right: bool
    misconception: str  # empty if the answer matches none
    hints: int
    tested: tuple[Misconception, ...] = field(default=(), compare=False)  # by a teacher's question
    fingerprint: str = field(default="", compare=False)  # of a repair's text


class HandIn(NamedTuple):
    name: str
    attempts: list[Attempt]

    def dumps(self) -> str:
        attempts = [_content(attempt) for attempt in self.attempts]
        content = {"format": FORMAT, "version": VERSION, "name": self.name, "attempts": attempts}
        return json.dumps(content, ensure_ascii=False, indent=1)

    @classmethod
    def loads(cls, data: bytes) -> "HandIn":
        if len(data) > MAX_BYTES:
            raise AirtimeError(f"It is not a progress file: those are under {MAX_BYTES:,} bytes.")
        try:
            content = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise AirtimeError(f"It is damaged, or is not JSON ({error}).") from None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise AirtimeError("It is JSON, but it is not an airtime progress file.")
        if not isinstance(content.get("version"), int | float):
            raise AirtimeError("It is damaged: its version is not a number.")
        if content.get("version") != VERSION:
            raise AirtimeError(
                f"It has version {content.get('version')!r}, and this airtime reads version "
                f"{VERSION}. Upgrade airtime."
            )
        name, attempts = content.get("name"), content.get("attempts")
        if not _is(name, str) or not isinstance(attempts, list):
            raise AirtimeError("It is damaged: the name or the attempts are missing.")
        return cls(str(name), sorted(map(_attempt, attempts)))


def _is(value: object, kind: object) -> bool:
    broken_text = isinstance(value, str) and value.encode(errors="ignore").decode() != value
    return type(value) is kind and not broken_text


def _content(attempt: Attempt) -> dict[str, Any]:
    return {key: value for key, value in asdict(attempt).items() if value or key not in OPTIONAL}


def _attempt(content: object) -> Attempt:
    given: dict[str, Any] = {"fingerprint": "", **content} if isinstance(content, dict) else {}
    needed = {key.name: key.type for key in fields(Attempt) if key.name != "tested"}
    for name, kind in needed.items():
        if not _is(given.get(name), kind):
            raise AirtimeError(f"It is damaged: an attempt has no valid “{name}”.")
    tested = given.get("tested", [])
    if not isinstance(tested, list) or not all(map(_is_misconception, tested)):
        raise AirtimeError("It is damaged: an attempt has no valid “tested”.")
    values = {name: given[name] for name in needed}
    return Attempt(**values, tested=tuple(map(Misconception._make, tested)))


def _is_misconception(content: object) -> bool:
    texts = content if isinstance(content, list) else []
    return len(texts) == len(Misconception._fields) and all(_is(text, str) for text in texts)
