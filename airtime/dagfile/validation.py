"""What Airflow's own classes turn down, beyond a name that they lack."""

from collections.abc import Mapping
from typing import Any

from airtime.dagfile import spellings
from airtime.errors import AirtimeError


def check_dag(given: Mapping[str, Any]) -> None:
    spellings.check_arguments("DAG", ["DAG"], given)
    if "dag_id" not in given:
        raise AirtimeError('A DAG needs an id, as in DAG("sales", ...).')


def check_operator(name: str, airflows: str | None, given: Mapping[str, Any]) -> None:
    """`airflows` is the class of Airflow's own that receives the arguments, if it is known."""
    if airflows:
        spellings.check_arguments(name, ["BaseOperator", airflows], given)
    needs = {"BashOperator": ["bash_command"], "PythonOperator": ["python_callable"]}
    if missing := [it for it in ("task_id", *needs.get(airflows or "", ())) if it not in given]:
        raise AirtimeError(f"{name} needs the argument {missing[0]}=.")
    if not callable(given.get("python_callable", callable)):
        raise AirtimeError("python_callable must be the function itself, without brackets.")
