"""A report as GitHub's workflow commands, which put each finding at its line of a pull request."""

from collections.abc import Iterator

from airtime.analysis.report import Report
from airtime.common import words

LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
IN_A_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
IN_A_PROPERTY = IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report) -> Iterator[str]:
    def escaped(text: object, escapes: dict[int, str]) -> str:
        return words.printable(report.secrets.hide(str(text))).translate(escapes)

    for found in report.diagnostics():
        given = {"file": found.file, "line": found.line, "title": f"airtime ({found.code})"}
        where = ",".join(f"{key}={escaped(it, IN_A_PROPERTY)}" for key, it in given.items() if it)
        # The log shows only the message, so it has the place too.
        message = f"{found.place}: {found.code} {found.text}"
        message += found.fix and f"\nFix: {found.fix}"
        yield f"::{LEVELS[found.severity]} {where}::{escaped(message, IN_A_MESSAGE)}"
    # On a plain line, GitHub would obey a command in a file's name, such as ##[error].
    yield escaped(report.summary, IN_A_MESSAGE).replace("##[", "## [")
