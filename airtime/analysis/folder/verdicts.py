"""What is said of a task that names another DAG."""

from difflib import get_close_matches
from typing import NamedTuple

from airtime.analysis.findings import Severity
from airtime.analysis.folder.deployment import Deployment


class Verdict(NamedTuple):
    code: str
    severity: Severity
    text: str  # to follow the task's name


def unknown(kind: str, question: str, reason: str) -> Verdict:
    return Verdict(
        f"{kind}-unknown", "note", f"is not checked. Whether it {question} is unknown: {reason}."
    )


def absent(kind: str, verb: str, dag_id: str, airflow: Deployment) -> Verdict:
    """It is an error only if every DAG of the folder is known."""
    if airflow.doubt:
        reason = f"no file that was read makes {dag_id}, but {airflow.doubt}"
        return unknown(kind, f"{verb} a DAG that is there", reason)
    close = "".join(f" Did you mean {name}?" for name in get_close_matches(dag_id, airflow.dags, 1))
    text = f"{verb} {dag_id}, and no file in the folder makes that DAG.{close}"
    return Verdict(f"{kind}-missing-dag", "error", text)
