"""The ways to say that a finding is known and accepted: an option, or a comment."""

import io
import re
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from airtime.analysis.project import CheckedFile
from airtime.analysis.rules.registry import RULES, Found, rule
from airtime.common.errors import one_of, suggest

# Users have these in their files and their CI. Each stands for the rule that now does its job.
RETIRED = {"dags-left-out": "", "upgrade-sensor": "sensor-after-upgrade"}
COMMENT = re.compile(r"#\s*airtime:\s*ignore\b(?:\s*\[([^\]]*)\])?")


def known_codes(codes: Sequence[str]) -> list[str]:
    """The codes of an `ignore` option. One that never existed is refused."""
    given = [codes] if isinstance(codes, str) else codes
    current = (RETIRED[code] if code in RETIRED else one_of("code", code, RULES) for code in given)
    return list(filter(None, current))


def is_ignored(code: str, source: str, line: int | None) -> bool:
    """By a comment on that line, or by one on a line of its own."""
    return any(
        RETIRED.get(named, named) == code and (is_alone or at == line)
        for at, is_alone, named in _comments(source)
    )


@lru_cache(maxsize=16)
def _comments(source: str) -> list[tuple[int, bool, str]]:
    """For each code in a comment: its line, whether the comment is alone there, and the code."""
    found = []
    with suppress(tokenize.TokenError, SyntaxError):  # that is reported as an import error
        lines = io.StringIO(source if COMMENT.search(source) else "")
        for token in tokenize.generate_tokens(lines.readline):
            line, column = token.start
            for codes in COMMENT.findall(token.string) if token.type == tokenize.COMMENT else ():
                is_alone = not token.line[:column].strip()
                found += [(line, is_alone, code.strip()) for code in codes.split(",")]
    return found


@rule("unknown-code", "error")
def unknown_code(file: CheckedFile) -> Iterator[Found]:
    """An ignore comment names no code, or one that does not exist.

    It ignores nothing.

    Example:
        dag = DAG("sales")  # airtime: ignore[either-days]
    Instead:
        dag = DAG("sales")  # airtime: ignore[either-day]
    """
    for line, _, code in _comments(file.file.text):
        if not code:
            fix = "Write one, as in `# airtime: ignore[either-day]`."
            yield Found(f"line {line}", "The comment names no code to ignore.", fix)
        elif code not in RULES and code not in RETIRED:
            yield Found(
                f"line {line}", f"There is no code {code!r} to ignore.", suggest(code, RULES)
            )
