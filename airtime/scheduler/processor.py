"""The DAG processor: it reads the files, and works out each DAG's next run."""

from collections.abc import Mapping

from airtime.dagfile.definitions import Dag
from airtime.dagfile.loaded import Loaded
from airtime.scheduler.reasons import Why
from airtime.scheduler.rows import DAWN, DagRow, DagVersion, Database, Hold
from airtime.timetables.base import Interval, NoAnswer


def parse(db: Database) -> bool:
    """Each parse plans from the latest scheduled or backfilled run, even while a DAG is paused.

    Returns whether it changed anything.
    """
    changed = db.folder.read(db.now) is not db.parsed
    if changed:
        _store_files(db)
    for row in db.agenda.awake:
        if row.listed:
            before = row.next_run, row.held
            plan_if_room(db, row, row.last_automated())
            changed = changed or before != (row.next_run, row.held)
    return changed


def plan_if_room(db: Database, row: DagRow, last: Interval | None) -> None:
    row.held = db.version.plans_only_with_room and row.is_full()
    if not row.held:
        plan(db, row, last)


def plan(db: Database, row: DagRow, last: Interval | None) -> None:
    """Ask the timetable for the run after `last`, unless its last answer still stands."""
    dag = row.dag
    if db.agenda.plan_stands(row, last, db.now):
        return
    try:
        row.next_run, row.no_answer = dag.timetable.next_run(last, dag.limits, db.now), None
    except NoAnswer as failure:
        row.next_run, row.no_answer = failure.again, str(failure)
    db.agenda.planned(row, last, db.now)


def changed_files(before: Mapping[str, Loaded], after: Mapping[str, Loaded]) -> list[str]:
    """Those that are new, or have been read again."""
    return [name for name, loaded in after.items() if before.get(name) is not loaded]


def _store_files(db: Database) -> None:
    """Of two files that define one dag_id, the later by name wins.

    A DAG that no file defines any more is unlisted, and its rows stay as they are.
    """
    before, db.parsed = db.parsed, db.folder.read(db.now)
    changed = changed_files(before, db.parsed)
    for name in changed:
        problem = db.parsed[name].problem
        if problem and (name not in before or before[name].problem != problem):
            db.record(None, Why.IMPORT_ERROR, name, problem)
    outdated = {name for name in changed if name in before} | (before.keys() - db.parsed.keys())
    dag_ids = _update_definitions(db, changed, outdated)
    for dag_id in dag_ids:
        if files := db.definitions[dag_id]:
            if dag_id in db.dags:
                _store_edit(db, db.dags[dag_id], files[max(files)])
            else:
                _store_new(db, files[max(files)])
    for dag_id in sorted(dag_ids):
        if (row := db.dags.get(dag_id)) and row.listed != bool(db.definitions[dag_id]):
            row.listed = not row.listed
            db.agenda.wake(row)
            db.hold(Why.UNLISTED, dag_id, not row.listed)
            db.record(dag_id, Why.DAG_BACK if row.listed else Why.DAG_GONE, row.dag.file)
    if (in_order := sorted(db.dags)) != list(db.dags):
        db.dags = {dag_id: db.dags[dag_id] for dag_id in in_order}


def _update_definitions(db: Database, changed: list[str], outdated: set[str]) -> list[str]:
    """Forget what outdated files defined, and note what changed ones do. Returns those dag_ids."""
    lost, found = [], []
    for dag_id, files in db.definitions.items() if outdated else ():
        if not outdated.isdisjoint(files):
            db.definitions[dag_id] = {name: files[name] for name in files.keys() - outdated}
            lost.append(dag_id)
    for name in changed:
        for dag in db.folder.dags_in(db.parsed[name]):
            db.definitions[dag.dag_id] = {**db.definitions.get(dag.dag_id, {}), name: dag}
            found.append(dag.dag_id)
    return list(dict.fromkeys(found + lost))


def _store_new(db: Database, dag: Dag) -> None:
    version = DagVersion(db.journal, 1, dag, db.now)
    row = db.dags[dag.dag_id] = DagRow(db.journal, dag, dag.starts_paused, [version])
    db.agenda.add(row)
    db.holds.append(Hold(db.journal, Why.UNLISTED, dag.dag_id, DAWN, db.now))
    db.set_paused(row, dag.starts_paused)
    db.record(dag.dag_id, Why.NEW_DAG, dag.file, "paused" if row.is_paused else "unpaused")


def _store_edit(db: Database, row: DagRow, dag: Dag) -> None:
    """An edit makes a new version only if the last one has task instances."""
    if dag == row.dag:
        return
    latest = row.versions[-1]
    row.dag = dag
    db.agenda.wake(row)
    instances = (ti for run in latest.runs if run.state for ti in run.tasks.values())
    used = db.version.has_dag_versions and any(ti.version is latest for ti in instances)
    if used and dag.as_stored() != latest.dag.as_stored():
        row.versions.append(DagVersion(db.journal, latest.number + 1, dag, db.now))
    else:
        latest.dag = dag
    for run in row.running:
        run.agenda.wake()
    if not db.parsed[dag.file].read_clock:  # or every parse would be in the log
        why = Why.DAG_CHANGED if row.versions[-1] is latest else Why.NEW_VERSION
        db.record(row.dag_id, why, dag.file, row.versions[-1].number)
        db.holds.append(Hold(db.journal, Why.EDITED, dag.dag_id, db.now, db.now))
