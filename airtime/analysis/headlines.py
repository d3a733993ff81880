"""The top of a report: the verdict, and the findings with their repeats folded."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from airtime.analysis.findings import SEVERITIES, Finding, Severity
from airtime.common import words
from airtime.versions import AIRFLOW_3

MAX_ALIKE = 3  # findings of one code that are spelt out: the JSON has them all
MAX_NAMED = 6  # lines or DAGs in one sentence
GISTS = {  # the first that applies is said
    "import-error": "It does not load.",
    "unknown-dates": "Its dates are unknown.",
    "no-dag": "It makes no DAG.",
    "upgrade-import-error": f"It will not load on {AIRFLOW_3}.",
    "upgrade-moves-dates": "The upgrade moves its dates.",
}


def verdict(findings: Sequence[Finding]) -> str:
    counts = Counter(found.severity for found in findings)
    tally = [words.count(counts[each], each) for each in SEVERITIES if counts[each]]
    codes = {found.code for found in findings if found.severity != "note"}
    gist = next((text for code, text in GISTS.items() if code in codes), "")
    return f"{words.listing(tally) or 'No findings'}. {gist}".strip()


def folded(findings: Sequence[Finding], name_dags: bool) -> Iterator[tuple[Severity, str]]:
    """What is said of several lines or DAGs is said once, and a code only a few times."""
    groups: dict[tuple[Severity, str], dict[str, list[Finding]]] = defaultdict(dict)
    for found in findings:
        groups[found.severity, found.code].setdefault(found.text, []).append(found)
    for (severity, code), by_text in groups.items():
        alike, label = list(by_text.values()), f"{severity} [{code}]"
        for same in alike[:MAX_ALIKE]:
            where = _where(same, name_dags)
            yield severity, f"{label} {where}{': ' if where else ''}{same[0].text}"
        if rest := [found for same in alike[MAX_ALIKE:] for found in same]:
            where = _where(rest, name_dags) or "elsewhere"
            yield severity, f"{label} {where}: {len(rest):,} more of this kind, in the JSON."


def _where(findings: Sequence[Finding], name_dags: bool) -> str:
    lines = sorted({found.line for found in findings if found.line})
    dags = sorted({found.dag_id for found in findings if found.dag_id and name_dags})
    parts = [f"{'line' if len(lines) == 1 else 'lines'} {_some(lines)}"] if lines else []
    if dags:
        parts.append(f"in {dags[0] if len(dags) == 1 else words.count(len(dags), 'DAG')}")
    return ", ".join(parts)


def _some(lines: Sequence[int]) -> str:
    more = len(lines) - MAX_NAMED
    return words.listing([*map(str, lines[:MAX_NAMED]), *([f"{more:,} more"] if more > 0 else [])])
