"""Ctrl+C can come at any line. The step then happens whole or not at all, and undo still works."""

import sys
from collections import Counter
from contextlib import suppress

import pytest
from helpers import running

from airtime import Refused
from airtime.model import journal
from airtime.simulation import steps

FILES = (journal.__file__, steps.__file__)
ACTIONS = {
    "step": lambda sim: sim.run_until("2024-01-02 12:00"),
    "refused": lambda sim: sim.clear("sales", 7),
    "undo": lambda sim: sim.undo(),
    "experiment": lambda sim: sim._history.try_out(lambda airflow: airflow.set_outage(True)),
}


def state(sim):
    tables = ("dags", "dag_runs", "task_instances", "log")
    return sim.now, sim.steps, [sim.rows(name) for name in tables]


def traced(action, sim, stop_at=None):
    """Counts the visits to each line. `stop_at` is a line, and which visit to interrupt."""
    visits = Counter()

    def trace(frame, event, _):
        if frame.f_code.co_filename not in FILES:
            return None
        if event == "line":
            line = frame.f_code.co_filename, frame.f_lineno
            visits[line] += 1
            if (line, visits[line]) == stop_at:
                raise KeyboardInterrupt
        return trace

    old = sys.gettrace()
    sys.settrace(trace)
    try:
        with suppress(Refused, KeyboardInterrupt):
            action(sim)
    finally:
        sys.settrace(old)
    return visits


@pytest.mark.parametrize("action", ACTIONS.values(), ids=ACTIONS)
def test_an_interrupt_at_any_line_leaves_undo_working(action):
    def fresh():
        return running(until="2024-01-01 12:00")

    traced(action, fresh())  # fills the caches, so that each later try visits the same lines
    before, visits = state(sim := fresh()), traced(action, sim)
    after = state(sim)
    assert len(visits) > 10
    for line, count in visits.items():
        for visit in {1, min(2, count), count // 2 + 1, count}:
            sim = fresh()
            assert traced(action, sim, (line, visit))[line] >= visit
            found = state(sim)
            assert found in (before, after), (line, visit)
            sim.trigger("sales")
            sim.run_until("2024-01-04")
            assert state(sim) == state(sim.copy()), (line, visit)
            sim.go_back_to(len(found[1]))
            assert state(sim) == found, (line, visit)
