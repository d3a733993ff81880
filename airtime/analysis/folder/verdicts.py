"""What is said of a task that names another DAG."""

from collections.abc import Collection
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from airtime.analysis.findings import Severity
from airtime.analysis.folder.deployment import Deployment

LIKENESS = 0.85  # from which one id is taken for a misspelling of another


class Verdict(NamedTuple):
    code: str
    severity: Severity
    text: str  # to follow the task's name


def unknown(kind: str, question: str, reason: str) -> Verdict:
    return Verdict(
        f"{kind}-unknown", "note", f"is not checked. Whether it {question} is unknown: {reason}."
    )


def absent(kind: str, verb: str, dag_id: str, airflow: Deployment) -> Verdict:
    """It is unknown unless every DAG of the folder is known, and an error if it looks misspelt."""
    if airflow.doubt:
        reason = f"no file that was read makes {dag_id}, but {airflow.doubt}"
        return unknown(kind, f"{verb} a DAG that exists", reason)
    code, text = (
        f"{kind}-missing-dag",
        f"{verb} {dag_id}, and no file in the folder makes that DAG.",
    )
    if meant := _meant(dag_id, airflow.dags):
        return Verdict(code, "error", f"{text} Did you mean {meant}?")
    return Verdict(code, "warning", f"{text} It has to be deployed from somewhere else.")


def _meant(dag_id: str, known: Collection[str]) -> str | None:
    """Two swapped letters leave little likeness in a short id, so they are looked for first."""
    for place, (first, second) in enumerate(pairwise(dag_id)):
        swapped = dag_id[:place] + second + first + dag_id[place + 2 :]
        if swapped in known and not (first + second).isdigit():  # shop12 is not shop21
            return swapped
    return next(iter(get_close_matches(dag_id, known, 1, LIKENESS)), None)
