"""One thing that is wrong with a DAG file, and the ways to say that it is known and accepted."""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from airtime.common.errors import one_of, suggest
from airtime.common.words import printable

Severity = Literal["error", "warning", "note"]  # an error makes a file, a task or a run fail
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

# Users write these in their files and their CI, so a code is never renamed or removed.
CODES = (
    "import-error",
    "doubtful-import",
    "unknown-dates",
    "no-dag",
    "dags-left-out",
    "unknown-code",
    "no-room-for-runs",
    "no-room-for-tasks",
    "moving-start-date",
    "ignored-default-args",
    "unasked-catchup",
    "either-day",
    "uneven-intervals",
    "ds-in-utc",
    "drifting-timedelta",
    "skipped-hour",
    "runs-without-tasks",
    "empty-interval",
    "reads-the-clock",
    "broken-template",
    "missing-name",
    "undated-run",
    "template-not-found",
    "upgrade-import-error",
    "upgrade-missing-name",
    "upgrade-ignored-argument",
    "upgrade-sensor",
    "upgrade-moves-dates",
    "upgrade-catchup",
    "sensor-date-never",
    "sensor-after-upgrade",
    "sensor-missing-dag",
    "sensor-missing-task",
    "sensor-unknown",
    "trigger-missing-dag",
    "trigger-unknown",
    "asset-never-updated",
    "asset-unknown",
    "dag-id-in-two-files",
)
IGNORE_COMMENT = re.compile(r"#\s*airtime:\s*ignore\b(?:\s*\[([^\]]*)\])?")


class Finding(NamedTuple):
    code: str
    severity: Severity
    line: int | None  # None if it is about the whole file, or if the text names another file
    text: str
    dag_id: str | None = None  # None if it is not about one DAG
    file: str = ""  # the one that has that line: a DAG file, or a module or template of its own
    fix: str = ""

    @classmethod
    def at(
        cls, place: str, code: str, severity: Severity, text: str, dag_id: str | None = None
    ) -> "Finding":
        """`place` is such as "line 3", or "line 3 of common.py"."""
        line = line_of(place)
        return cls(code, severity, line, text if line else f"{place}: {text}", dag_id)

    @property
    def sentence(self) -> str:
        return f"line {self.line}: {self.text}" if self.line else self.text

    def __str__(self) -> str:
        return printable(f"{self.severity} [{self.code}] {self.sentence}")


def line_of(place: str) -> int | None:
    """The number, if the place is a line of the DAG file itself."""
    found = re.fullmatch(r"line (\d+)", place)
    return int(found[1]) if found else None


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda found: SEVERITIES.index(found.severity))


def known_codes(codes: Sequence[str]) -> list[str]:
    """The codes of an `ignore` option. One that does not exist is refused."""
    return [one_of("code", code, CODES) for code in ([codes] if isinstance(codes, str) else codes)]


def after_ignores(
    findings: Iterable[Finding], source: str, ignore: Sequence[str] = ()
) -> list[Finding]:
    """Worst first, without those that `ignore` or a comment in the file's text names."""
    ignored: set[tuple[str, int | None]] = {(code, None) for code in known_codes(ignore)}
    mistakes = []
    for line, alone, code in _comments(source):
        if code in CODES:
            ignored.add((code, None if alone else line))
        else:
            text = f"There is no code {code!r} to ignore. {suggest(code, CODES)}"
            if not code:
                text = "Name the code to ignore, as in `# airtime: ignore[either-day]`."
            mistakes.append(Finding("unknown-code", "error", line, text))
    return worst_first(
        found
        for found in (*findings, *mistakes)
        if ignored.isdisjoint({(found.code, None), (found.code, found.line)})
    )


def _comments(source: str) -> Iterator[tuple[int, bool, str]]:
    """For each code in a comment: its line, whether the comment is alone there, and the code."""
    if not IGNORE_COMMENT.search(source):
        return
    with suppress(tokenize.TokenError, SyntaxError):  # that is reported as an import error
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT:
                line, column = token.start
                for codes in IGNORE_COMMENT.findall(token.string):
                    for code in codes.split(","):
                        yield line, not token.line[:column].strip(), code.strip()
