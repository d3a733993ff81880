"""Write down the upgrade edit that airtime offers for each DAG file of a folder.

Run with airtime's own Python, and then run edited.py on each real Airflow:

    python offered.py tests/conformance/edits
"""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from airtime.analysis.subject import Subject
from airtime.analysis.upgrade import upgrade
from airtime.loading.source import as_file

NOW = datetime(2024, 1, 10, 8, 30, tzinfo=UTC)

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    paths = sorted(folder.glob("dags/*.py"))
    found = {path.name: upgrade(Subject(as_file(path)), NOW, NOW).edited for path in paths}
    (folder / "offered.json").write_text(json.dumps(found, indent=1) + "\n")
