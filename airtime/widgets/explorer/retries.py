"""Sliders over the retries and the timeouts of a task whose first tries fail."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from airtime.common import words
from airtime.pictures.picture import Picture, paragraph
from airtime.simulation.door import Simulation
from airtime.versions import version_named
from airtime.widgets.explorer.frame import choice
from airtime.widgets.explorer.panel import Panel

HEAD = """from datetime import datetime, timedelta
from airflow import DAG
from airflow.operators.bash import BashOperator

monday = datetime(2024, 1, 1)
"""
DAG = """with DAG("sales", schedule="@once", start_date=monday,
        dagrun_timeout={dagrun_timeout}):
    # A try takes 10 minutes. The first 3 tries fail.
    load = BashOperator(task_id="load", bash_command="a",
        retries={retries}, retry_delay={retry_delay},
        retry_exponential_backoff={backoff},
        execution_timeout={execution_timeout})
    load >> BashOperator(task_id="report", bash_command="b")
"""
LENGTHS = ("retry_delay", "execution_timeout", "dagrun_timeout")
CONTROLS = ("retries", "retry_delay", "backoff", "execution_timeout", "dagrun_timeout")
START, NOW = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 3, tzinfo=UTC)


class RetriesExplorer(Panel):
    def __init__(
        self, airflow: str, controls: Sequence[str], start: Mapping[str, object] | None
    ) -> None:
        self._airflow = airflow
        super().__init__(
            {
                "retries": choice("retries", range(6), 1),
                "retry_delay": _minutes("retry_delay", (1, 5, 10, 20), 5),
                "backoff": choice("backoff", [("off", False), ("on", True)], False),
                "execution_timeout": _minutes("execution_timeout", (0, 5, 15), 0),
                "dagrun_timeout": _minutes("dagrun_timeout", (0, 20, 50, 120), 0),
            },
            controls,
            start,
        )

    def code(self) -> str:
        values = {name: control.value for name, control in self.controls.items()}
        for name in LENGTHS:
            values[name] = f"timedelta(minutes={values[name]})" if values[name] else None
        return DAG.format(**values)

    def diagram(self) -> Picture:
        sim = Simulation(self._airflow, START, say=lambda _: None)
        sim.deploy(HEAD + self.code(), "sales.py")
        sim.behave("sales", "load", takes=timedelta(minutes=10), fails=3)
        sim.unpause("sales")
        sim.run_until(NOW)
        tries = [log for ti in sim.db.all_tasks() if ti.task_id == "load" for log in ti.tries]
        starts = words.listing(words.clock(log.start) for log in tries)
        return sim.gantt() + paragraph(f"load was started at {starts}.")


def _minutes(label: str, stops: Sequence[int], value: int) -> Any:
    return choice(label, [(f"{stop} min" if stop else "None", stop) for stop in stops], value)


def explore_retries(
    *,
    airflow: str | float = "3.3",
    controls: Sequence[str] = CONTROLS,
    start: Mapping[str, object] | None = None,
) -> RetriesExplorer:
    """Sliders for retries, their delay and two timeouts: when is each try, and how does it end?"""
    return RetriesExplorer(version_named(airflow).name, controls, start)
