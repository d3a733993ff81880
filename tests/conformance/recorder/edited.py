"""Load DAG files on a real Airflow, before and after the edits that offered.py wrote down.

Run with the Python of an environment that has apache-airflow and time-machine:

    python edited.py tests/conformance/upgrade
"""

from __future__ import annotations

from airflow3_home import DAGS

# isort: split
import json
import sys
from pathlib import Path

import time_machine
from record import RELEASE, SERIES
from structure import NOW, as_stored, next_runs


def load(name, text):
    """Each DAG's catchup and next runs, or None for an import error."""
    from airflow.models import DagBag

    (path := DAGS / name).write_text(text)
    bag = DagBag(path, include_examples=False) if SERIES < "3" else DagBag(path)
    if bag.import_errors:
        return None
    stored = {dag_id: as_stored(dag) for dag_id, dag in bag.dags.items()}
    return {
        dag_id: {"catchup": dag.catchup and dag.timetable.periodic, "runs": next_runs(dag)}
        for dag_id, dag in stored.items()
    }


def main(folder):
    DAGS.mkdir()
    found = {}
    with time_machine.travel(NOW, tick=False):
        for name, edited in json.loads((folder / "offered.json").read_text()).items():
            found[name] = {
                "before": load(name, (folder / "dags" / name).read_text()),
                "edited": edited,
                "after": edited and load(f"edited_{name}", edited),
            }
    recording = {"airflow": RELEASE, "files": found}
    (folder / f"{SERIES}.json").write_text(json.dumps(recording, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
