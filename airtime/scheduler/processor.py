"""The DAG processor: it reads the files, and works out each DAG's next run."""

from collections.abc import Mapping

from airtime.common.times import DAWN
from airtime.model.definitions import Dag
from airtime.model.loaded import Loaded
from airtime.model.reasons import Why
from airtime.model.rows import NO_VERSION, DagRow, DagVersion, Hold
from airtime.scheduler.installation import Installation
from airtime.timetables.base import Interval, NoAnswer


def parse(airflow: Installation) -> bool:
    """Each parse plans from the latest scheduled or backfilled run, even while a DAG is paused.

    Returns whether it changed anything.
    """
    if airflow.outage:
        return False
    changed = airflow.folder.read(airflow.now) is not airflow.db.parsed
    if changed:
        _store_files(airflow)
    for row in airflow.agenda.dags:
        if row.listed:
            before = row.next_run, row.waits_for_room
            plan_if_room(airflow, row, row.last_automated())
            changed = changed or before != (row.next_run, row.waits_for_room)
    return changed


def plan_if_room(airflow: Installation, row: DagRow, last: Interval | None) -> None:
    row.waits_for_room = airflow.version.plans_only_with_room and row.is_full()
    row.has_uncounted_run = False
    if not row.waits_for_room:
        plan(airflow, row, last)


def plan(airflow: Installation, row: DagRow, last: Interval | None) -> None:
    """Ask the timetable for the run after `last`, unless its last answer still stands."""
    dag = row.dag
    if airflow.agenda.plan_stands(row, last, airflow.now):
        return
    try:
        row.next_run, row.no_answer = (
            dag.timetable.next_run(last, dag.restriction, airflow.now),
            None,
        )
    except NoAnswer as failure:
        row.next_run, row.no_answer = failure.again, str(failure)
    airflow.agenda.planned(row, last, airflow.now)


def changed_files(before: Mapping[str, Loaded], after: Mapping[str, Loaded]) -> list[str]:
    """Those that are new, or have been read again."""
    if before is after:
        return []
    return [name for name, loaded in after.items() if before.get(name) is not loaded]


def _store_files(airflow: Installation) -> None:
    """If two files define one dag_id, the one whose name sorts last wins.

    A DAG that no file defines any more is unlisted, and its rows stay as they are.
    """
    before, airflow.db.parsed = airflow.db.parsed, airflow.folder.read(airflow.now)
    changed = changed_files(before, airflow.db.parsed)
    for name in changed:
        problem = airflow.db.parsed[name].problem
        if problem and (name not in before or before[name].problem != problem):
            airflow.log.record(None, Why.IMPORT_ERROR, name, problem)
    outdated = {name for name in changed if name in before} | (
        before.keys() - airflow.db.parsed.keys()
    )
    dag_ids = _update_definitions(airflow, changed, outdated)
    for dag_id in dag_ids:
        if files := airflow.db.definitions[dag_id]:
            if dag_id in airflow.db.dags:
                _store_edit(airflow, airflow.db.dags[dag_id], files[max(files)])
            else:
                _store_new(airflow, files[max(files)])
            _store_assets(airflow, airflow.db.dags[dag_id])
    for dag_id in sorted(dag_ids):
        if (row := airflow.db.dags.get(dag_id)) and row.listed != bool(
            airflow.db.definitions[dag_id]
        ):
            row.listed = not row.listed
            airflow.agenda.wake(row)
            airflow.db.set_hold(Why.UNLISTED, dag_id, not row.listed, airflow.now)
            airflow.log.record(dag_id, Why.DAG_BACK if row.listed else Why.DAG_GONE, row.dag.file)
    if (in_order := sorted(airflow.db.dags)) != list(airflow.db.dags):
        airflow.db.dags = {dag_id: airflow.db.dags[dag_id] for dag_id in in_order}


def _update_definitions(airflow: Installation, changed: list[str], outdated: set[str]) -> list[str]:
    """Forget what outdated files defined, and note what changed ones do. Returns those dag_ids."""
    lost, found = [], []
    for dag_id, files in airflow.db.definitions.items() if outdated else ():
        if not outdated.isdisjoint(files):
            airflow.db.definitions[dag_id] = {name: files[name] for name in files.keys() - outdated}
            lost.append(dag_id)
    for name in changed:
        for dag in airflow.folder.dags_in(airflow.db.parsed[name]):
            airflow.db.definitions[dag.dag_id] = {
                **airflow.db.definitions.get(dag.dag_id, {}),
                name: dag,
            }
            found.append(dag.dag_id)
    return list(dict.fromkeys(found + lost))


def _store_new(airflow: Installation, dag: Dag) -> None:
    version = DagVersion(airflow.journal, 1, dag, airflow.now)
    row = airflow.db.dags[dag.dag_id] = DagRow(airflow.journal, dag, dag.starts_paused, [version])
    airflow.agenda.add(row)
    airflow.db.holds.append(Hold(airflow.journal, Why.UNLISTED, dag.dag_id, DAWN, airflow.now))
    airflow.set_paused(row, dag.starts_paused)
    airflow.log.record(dag.dag_id, Why.NEW_DAG, dag.file, "paused" if row.is_paused else "unpaused")


def _store_assets(airflow: Installation, row: DagRow) -> None:
    """Airflow learns of an asset from any DAG that updates it or waits for it."""
    awaited = list(row.dag.assets.assets()) if row.dag.assets else []
    for asset in (*awaited, *(asset for task in row.dag.tasks.values() for asset in task.outlets)):
        if asset.uri and asset.name:
            airflow.db.assets.setdefault(asset.uri, asset.name)
    row.awaited_since = {asset: row.awaited_since.get(asset, airflow.now) for asset in awaited}
    if not awaited and airflow.version.forgets_updates_without_a_condition:
        row.asset_queue.clear()


def _store_edit(airflow: Installation, row: DagRow, dag: Dag) -> None:
    """An edit makes a new version only if the last one has task instances."""
    latest = row.versions[-1]
    is_first = latest.number == NO_VERSION
    if dag == row.dag and not is_first:
        if airflow.run_tasks:
            row.dag = dag  # equal DAGs may still have other code in their functions
        return
    row.dag = dag
    airflow.agenda.wake(row)
    instances = (ti for run in latest.runs if run.state for ti in run.tasks.values())
    used = airflow.version.has_dag_versions and any(ti.version is latest for ti in instances)
    if is_first or (used and dag.as_stored() != latest.dag.as_stored()):
        row.versions.append(DagVersion(airflow.journal, latest.number + 1, dag, airflow.now))
    else:
        latest.dag = dag
    for run in row.running:
        run.agenda.wake()
    if (
        not airflow.db.parsed[dag.file].read_clock and not is_first
    ):  # or every parse would be in the log
        why = Why.DAG_CHANGED if row.versions[-1] is latest else Why.NEW_VERSION
        airflow.log.record(row.dag_id, why, dag.file, row.versions[-1].number)
        airflow.db.holds.append(
            Hold(airflow.journal, Why.EDITED, dag.dag_id, airflow.now, airflow.now)
        )
