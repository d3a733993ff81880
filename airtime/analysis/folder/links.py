"""The checks of DAGs against each other: sensors, triggers, assets, and ids used twice."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from airtime.analysis.findings import CODES, Finding, line_of
from airtime.analysis.folder import sensors
from airtime.analysis.folder.deployment import Deployment, plain_text, some, tasks_of
from airtime.analysis.folder.verdicts import Verdict, absent, unknown
from airtime.common import words
from airtime.loading.freezing.caveats import UNKNOWN_ASSETS
from airtime.model.assets import Asset
from airtime.model.definitions import Dag, Task

BETWEEN_DAGS = tuple(
    code for code in CODES if code.startswith(("sensor-", "trigger-", "asset-", "dag-id-"))
)


def findings(
    present: Deployment, upgraded: Deployment | None, now: datetime
) -> Iterator[tuple[str, Finding]]:
    """Each with the name of its file."""
    for dag in present.dags.values():
        verdicts = [*sensors.verdicts(dag, present, upgraded, now), *_triggers(dag, present)]
        alike: dict[tuple[Verdict, str], list[str]] = defaultdict(list)
        for task, verdict in verdicts:
            alike[verdict, task.code.place].append(task.task_id)
        for ((code, severity, text), place), names in alike.items():
            more = f" The same goes for {some(names[1:])}." if names[1:] else ""
            said = f"{names[0]} {text}{more}"
            yield dag.file, Finding(code, severity, _line(place, dag), said, dag.dag_id)
    yield from _assets(present)
    yield from _ids_used_twice(present)


def _line(place: str, dag: Dag) -> int | None:
    """For a task that a shared module makes, the line of its DAG."""
    return line_of(place) or line_of(dag.written.place)


def _triggers(dag: Dag, airflow: Deployment) -> Iterator[tuple[Task, Verdict]]:
    for task in tasks_of(dag, "TriggerDagRunOperator"):
        if not (name := plain_text(task.arguments.get("trigger_dag_id"))):
            reason = "its trigger_dag_id is not plain text"
            yield task, unknown("trigger", "triggers a DAG that exists", reason)
        elif name not in airflow.dags:
            yield task, absent("trigger", "triggers", name, airflow)


def _assets(airflow: Deployment) -> Iterator[tuple[str, Finding]]:
    dags = airflow.dags.values()
    outlets = [asset for dag in dags for task in dag.tasks.values() for asset in task.outlets]
    uris, names = {asset.uri for asset in outlets}, {asset.name for asset in outlets}
    doubt = airflow.doubt or _unknown_outlets(airflow)

    def is_updated(asset: Asset) -> bool:
        return asset.uri in uris if asset.uri else asset.name in names

    for dag in dags:
        idle = (
            [str(each) for each in dag.assets.assets() if not is_updated(each)]
            if dag.assets
            else []
        )
        if not dag.assets or not idle:
            continue
        line, awaited = _line(dag.written.place, dag), words.listing(idle, "or")
        if doubt:
            text = (
                f"Whether anything updates {awaited} is unknown: no known task does, but {doubt}."
            )
            yield dag.file, Finding("asset-unknown", "note", line, text, dag.dag_id)
            continue
        text = f"No task in the folder updates {awaited}, which it waits for."
        if not dag.assets.is_met(is_updated):
            text += " Unless an update comes from outside, as by the REST API, assets start no run."
        yield dag.file, Finding("asset-never-updated", "warning", line, text, dag.dag_id)


def _unknown_outlets(airflow: Deployment) -> str | None:
    unclear = [
        name
        for name, file in airflow.files.items()
        if any(dag.unknown_tasks for dag in file.defined.values())
        or any(note.text == str(UNKNOWN_ASSETS) for note in file.notes)
    ]
    return f"what the tasks of {some(unclear)} update is not known" if unclear else None


def _ids_used_twice(airflow: Deployment) -> Iterator[tuple[str, Finding]]:
    for name, file in airflow.files.items():
        for dag_id, dag in file.defined.items():
            if (other := airflow.dags[dag_id].file) != name:
                text = f"{other} also makes a DAG called {dag_id}, and Airflow keeps only one."
                line = _line(dag.written.place, dag)
                yield name, Finding("dag-id-in-two-files", "warning", line, text, dag_id)
