"""The recordings of real Airflow, by name, and how the simulator differs from one."""

import json
import tomllib
from itertools import islice

from conformance import check
from helpers import CONFORMANCE

RECORDINGS = {
    f"{path.stem}.{series}": (path, series)
    for path in sorted(CONFORMANCE.rglob("*.toml"))
    for series in tomllib.loads(path.read_text(encoding="utf-8"))["airflow"]
}


def read(path, series):
    """A scenario, and what that Airflow had after each of its steps."""
    recording = json.loads(path.with_suffix(f".{series}.json").read_bytes())
    return tomllib.loads(path.read_text(encoding="utf-8")), recording["snapshots"]


def first_differences(path, series):
    scenario, snapshots = read(path, series)
    return [text for _, text in islice(check.replay(scenario, series, snapshots), 3)]
