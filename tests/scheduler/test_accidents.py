"""Each of 2.11's accidents is there because a recording needs it."""

import inspect
import re

import pytest
from helpers import CONFORMANCE
from recordings import first_differences

from airtime.scheduler.airflow2 import accidents

ACCIDENTS = [
    name
    for name, function in inspect.getmembers(accidents, inspect.isfunction)
    if function.__module__ == accidents.__name__
]


@pytest.mark.parametrize("name", ACCIDENTS)
def test_the_recording_that_an_accident_names_fails_without_it(name, monkeypatch):
    (recording,) = re.findall(r"Recording: (\S+)", getattr(accidents, name).__doc__)
    path = CONFORMANCE / f"{recording}.toml"
    assert first_differences(path, "2.11") == []
    monkeypatch.setattr(accidents, name, lambda *_: False)
    assert first_differences(path, "2.11") != []
