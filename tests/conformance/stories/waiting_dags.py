"""A random file of DAGs that wait for each other. One source loads on both Airflow versions."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from .story import Step, Story, keywords

DAGS = ["orders", "report", "mail"]
ASSETS = {name: f"file:///shop/{name}" for name in ["orders", "prices", "stock"]}
CONDITIONS = ["[orders]", "[orders]", "[orders, prices]", "orders & prices", "orders | prices"]
CONDITIONS += ["orders | (prices & stock)", "or_time(orders | prices)", "or_time([orders])"]
RULES = ["all_done", "none_failed", "none_failed_min_one_success", "one_success", "none_skipped"]
RULES += ["all_skipped", "one_failed"]
HEAD = """\
from datetime import datetime, time, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.python import BranchPythonOperator, ShortCircuitOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.date_time import DateTimeSensor, DateTimeSensorAsync
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.sensors.python import PythonSensor
from airflow.sensors.time_delta import TimeDeltaSensor, TimeDeltaSensorAsync
from airflow.sensors.time_sensor import TimeSensor, TimeSensorAsync
from airflow.timetables.interval import CronDataIntervalTimetable
try:
    from airflow.sdk import Asset
    from airflow.timetables.assets import AssetOrTimeSchedule
except ImportError:
    from airflow.datasets import Dataset as Asset
    from airflow.timetables.datasets import DatasetOrTimeSchedule as AssetOrTimeSchedule

def or_time(condition):
    hourly = CronDataIntervalTimetable("0 * * * *", timezone="UTC")
    try:
        return AssetOrTimeSchedule(timetable=hourly, assets=condition)
    except TypeError:
        return AssetOrTimeSchedule(timetable=hourly, datasets=condition)
"""


@dataclass
class Task:
    operator: str
    arguments: dict[str, Any] = field(default_factory=dict)
    behaviour: dict[str, Any] = field(default_factory=dict)
    parents: list[str] = field(default_factory=list)


class WaitingDags(Story):
    """Two or three DAGs. Each may sense the ones before it and trigger the ones after it."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        dice = self.dice
        self.began = datetime(2025, 9, dice.randint(1, 28), dice.randint(4, 16), tzinfo=UTC)
        self.began += timedelta(minutes=dice.randint(1, 58))
        self.pooled, self.uses_assets = dice.random() < 0.5, dice.random() < 0.45
        self.cron = dice.choice(['"0 * * * *"', '"0 */2 * * *"', '"0 */2 * * *"'])
        self.dag_ids = DAGS[: dice.choice([2, 2, 3])]
        self.arguments: dict[str, dict[str, Any]] = {}
        self.tasks: dict[str, dict[str, Task]] = {}
        for dag_id in self.dag_ids:
            self.arguments[dag_id] = self.dag_arguments(dag_id)
            self.tasks[dag_id] = self.dag_tasks(dag_id)

    def dag_arguments(self, dag_id: str) -> dict[str, Any]:
        dice = self.dice
        schedules = [self.cron]
        if dag_id != DAGS[0]:
            others = [self.cron, '"30 * * * *"', "None"]
            schedules += CONDITIONS if self.uses_assets else others
        start = self.began - timedelta(hours=dice.choice([1, 2, 2, 3]))
        return {
            "start_date": f"datetime{start.timetuple()[:4]}",
            "schedule": dice.choice(schedules),
            "catchup": dice.random() < 0.35,
            **self.some(0.4, max_active_runs=dice.choice([1, 1, 2])),
            **self.some(0.06, dagrun_timeout="timedelta(minutes=47)", max_active_tasks=1),
        }

    def dag_tasks(self, dag_id: str) -> dict[str, Task]:
        dice, position = self.dice, self.dag_ids.index(dag_id)
        earlier, later = self.dag_ids[:position], self.dag_ids[position + 1 :]
        kind = dice.choice(["time", "file", "branch", "gate", "latest", *["wait"] * 4 * position])
        tasks = {kind: self.opening(kind, earlier), "load": self.work([kind])}
        if kind == "branch":
            tasks["other"] = self.work([kind])
        if dice.random() < 0.5:
            parents = [name for name in tasks if name != kind or dice.random() < 0.3]
            triggers = later and dice.random() < 0.7
            tasks["finish"] = self.trigger(later, parents) if triggers else self.work(parents)
            tasks["finish"].arguments |= self.some(0.5, trigger_rule=repr(dice.choice(RULES)))
        elif dice.random() < 0.2:
            tasks["load"].parents = []
        if self.uses_assets and later:
            outlets = dice.choice(["[orders]", "[orders]", "[prices]", "[orders, prices]"])
            tasks["load"].arguments["outlets"] = outlets
        for task in tasks.values():
            task.arguments |= self.retries() | self.pool()
        return tasks

    def opening(self, kind: str, earlier: list[str]) -> Task:
        """The first task of a DAG, which waits or decides what to skip."""
        dice = self.dice
        match kind:
            case "wait":
                return self.external_sensor(dice.choice(earlier))
            case "time":
                return self.time_sensor()
            case "file":
                behaviour = {"ready_at": self.began + timedelta(minutes=dice.randrange(100))}
                behaviour |= self.some(0.15, fails=1, skips=True)
                given = {"python_callable": "lambda: True", **self.patience()}
                return Task("PythonSensor", given | self.some(0.5, mode='"reschedule"'), behaviour)
            case "branch":
                follows = dice.choice([["load"], ["load"], ["other"], ["load", "other"], []])
                given = {"python_callable": f"lambda: {follows}"}
                return Task("BranchPythonOperator", given, {"follows": follows})
            case "gate":
                returns = dice.random() < 0.4
                given = {"python_callable": f"lambda: {returns}"}
                given |= self.some(0.5, ignore_downstream_trigger_rules=False)
                return Task("ShortCircuitOperator", given, {"returns": returns})
            case _:
                return Task("LatestOnlyOperator")

    def patience(self) -> dict[str, Any]:
        """Pokes are minutes apart, because the recorder visits each one."""
        return {
            "poke_interval": self.dice.choice([600, 671, 1031, 1387]),
            **self.some(0.75, timeout=self.dice.choice([1200, 1500, 2900])),
            **self.some(0.3, soft_fail=True),
            **self.some(0.08, execution_timeout="timedelta(minutes=19)"),
        }

    def time_sensor(self) -> Task:
        dice = self.dice
        minutes = dice.choice([10, 35, 80])
        moment = self.began + timedelta(minutes=minutes)
        template = f"{{{{ data_interval_end + macros.timedelta(minutes={minutes}) }}}}"
        operator, given = dice.choice(
            [
                ("TimeDeltaSensor", {"delta": f"timedelta(minutes={minutes})"}),
                ("TimeSensor", {"target_time": f"time({moment.hour}, {moment.minute})"}),
                ("DateTimeSensor", {"target_time": repr(moment.isoformat())}),
                ("DateTimeSensor", {"target_time": repr(template)}),
            ]
        )
        suffix, mode = dice.choice([("", {}), ("", {"mode": '"reschedule"'}), ("Async", {})])
        return Task(operator + suffix, given | mode | self.patience())

    def external_sensor(self, dag_id: str) -> Task:
        dice = self.dice
        given = {"external_dag_id": repr(dag_id), **self.patience()}
        given |= self.some(0.4, failed_states=["failed"])
        if dice.random() < 0.75:
            given |= {"external_task_id": '"load"', **self.some(0.3, skipped_states=["skipped"])}
        dates = [
            {"execution_delta": f"timedelta(minutes={dice.choice([30, 60, 120, -60])})"},
            {"execution_date_fn": "lambda date: date.replace(minute=0, second=0, microsecond=0)"},
            {"execution_date_fn": "lambda date: [date, date - timedelta(hours=2)]"},
        ]
        deferred = {"deferrable": True, "poll_interval": given["poke_interval"]}
        given |= dice.choice([{}, {}, {}, *dates])
        given |= dice.choice([{}, {"mode": '"reschedule"'}, deferred])
        return Task("ExternalTaskSensor", given)

    def trigger(self, later: list[str], parents: list[str]) -> Task:
        dice = self.dice
        given: dict[str, Any] = {"trigger_dag_id": repr(dice.choice(later))}
        given |= self.some(0.5, logical_date='"{{ logical_date }}"')
        given |= self.some(0.25, reset_dag_run=True, skip_when_already_exists=True)
        if dice.random() < 0.5:
            given |= {"wait_for_completion": True, "poke_interval": dice.choice([600, 1037])}
            given |= self.some(0.4, deferrable=True)
        return Task("TriggerDagRunOperator", given, parents=parents)

    def work(self, parents: list[str]) -> Task:
        dice = self.dice
        if dice.random() < 0.12:
            return Task("EmptyOperator", parents=parents)
        behaviour = self.some(0.35, takes=dice.choice([180, 610, 2220]))
        behaviour |= self.some(0.12, fails=dice.choice([1, 9]), skips=True)
        return Task("BashOperator", {"bash_command": '"work {{ run_id }}"'}, behaviour, parents)

    def retries(self) -> dict[str, Any]:
        retries = {"retries": 1, "retry_delay": "timedelta(minutes=7)"}
        return retries if self.dice.random() < 0.25 else {}

    def pool(self) -> dict[str, Any]:
        dice = self.dice
        if not self.pooled or dice.random() < 0.35:
            return {}
        return {
            "pool": '"missing"' if dice.random() < 0.05 else '"warehouse"',
            **self.some(0.15, pool_slots=2),
            **self.some(0.8, priority_weight=dice.randint(2, 40)),
            **self.some(0.4, weight_rule=repr(dice.choice(["absolute", "upstream"]))),
        }

    def deploy(self) -> Step:
        lines = [HEAD, *(f'{name} = Asset("{uri}")' for name, uri in ASSETS.items())]
        for dag_id, tasks in self.tasks.items():
            lines += ["", f'with DAG("{dag_id}", {keywords(self.arguments[dag_id])}):']
            for name, task in tasks.items():
                given = {"task_id": repr(name), **task.arguments}
                lines.append(f"    {name}_task = {task.operator}({keywords(given)})")
                lines += [f"    {parent}_task >> {name}_task" for parent in task.parents]
        return {"do": "deploy", "file": "shop.py", "source": "\n".join(lines) + "\n"}
