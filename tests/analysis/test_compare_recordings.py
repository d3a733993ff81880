"""What `compare` says of a change, against the runs that real Airflow made of it."""

import json
from datetime import datetime
from itertools import pairwise

import pytest
from conformance import rehearsals


def gaps_and_overlaps(name, version):
    recording = json.loads((rehearsals.FOLDER / f"{name}.{version}.json").read_bytes())
    runs = [run for run in recording["snapshots"][-1]["runs"] if run["state"] == "success"]
    ends = ("data_interval_start", "data_interval_end")
    spans = [[datetime.fromisoformat(run[end]) for end in ends] for run in runs]
    found = {"never_covered": [], "covered_twice": []}
    for start, end in pairwise(sorted({time for span in spans for time in span})):
        covering = sum(first <= start < last for first, last in spans)
        if covering != 1:
            faults = found["covered_twice" if covering else "never_covered"]
            if faults and faults[-1][1] == start.isoformat():
                faults[-1][1] = end.isoformat()
            else:
                faults.append([start.isoformat(), end.isoformat()])
    return found


@pytest.mark.parametrize("name", rehearsals.CHANGES)
def test_airflow_has_the_faults_that_compare_names_and_none_after_its_remedy(name):
    version, said = rehearsals.CHANGES[name][0], rehearsals.compared(name)
    assert gaps_and_overlaps(name, version) == {
        kind: said[kind] for kind in ("never_covered", "covered_twice")
    }
    for title, remedy in rehearsals.remedies(name).items():
        recorded = (rehearsals.FOLDER / f"{title}.toml").read_text(encoding="utf-8")
        assert recorded == rehearsals.scenario(name, remedy)
        assert not any(gaps_and_overlaps(title, version).values())
