"""Random stories that mix timing, edits and approvals."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

from .story import Step, Story, keywords, scenario

HOUR = timedelta(hours=1)
PLACES = [  # a zone, and a time at or shortly before one of its clock changes
    ("UTC", datetime(2025, 1, 30, 20, tzinfo=UTC)),
    ("UTC", datetime(2024, 2, 27, 3, tzinfo=UTC)),
    ("Europe/Berlin", datetime(2025, 3, 29, 15, tzinfo=UTC)),
    ("Europe/Berlin", datetime(2025, 10, 25, 15, tzinfo=UTC)),
    ("America/New_York", datetime(2025, 3, 8, 22, tzinfo=UTC)),
    ("America/New_York", datetime(2025, 11, 1, 22, tzinfo=UTC)),
    ("Asia/Kolkata", datetime(2025, 6, 6, 12, tzinfo=UTC)),
]
SCHEDULES = [  # the code, and about how many hours lie between its runs
    ('"@hourly"', 1),
    ('"30 */2 * * *"', 2),
    ('"0 */6 * * *"', 6),
    ('"30 1,2,14 * * *"', 8),
    ('"30 2 * * *"', 24),
    ('"@daily"', 24),
    ('"0 7 * * 1-5"', 24),
    ("timedelta(minutes=90)", 2),
    ("timedelta(hours=7)", 7),
    ('CronDataIntervalTimetable("0 */3 * * *", TZ)', 3),
    ('CronTriggerTimetable("15 */4 * * *", timezone=TZ, interval=timedelta(hours=1))', 4),
    ("DeltaDataIntervalTimetable(timedelta(hours=5))", 5),
    ('"@once"', 3),
    ("None", 3),
]
RULES = ["all_done", "all_failed", "one_failed", "one_success", "none_failed", "none_skipped"]
RULES += ["none_failed_min_one_success", "one_done", "always", "all_skipped"]
HEAD = """\
from datetime import timedelta

import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable
"""


class MixedStory(Story):
    """One DAG file, and what happens to it."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        dice = self.dice
        self.asks = seed % 3 == 0
        self.zone, self.now = dice.choice(PLACES)
        self.now += timedelta(minutes=dice.randrange(300))
        self.began = self.now
        schedule, self.pace = dice.choice(SCHEDULES)
        self.dag_id, self.broken, self.down, self.paused = "job", False, False, False
        start = self.now - dice.choice([0, 1, 2, 4]) * self.pace * HOUR
        self.arguments = {
            "start_date": f"pendulum.datetime{start.timetuple()[:4]}".replace(")", ", tz=TZ)"),
            "schedule": schedule,
            "catchup": dice.choice(["True", "False"]),
            "max_active_runs": dice.choice([1, 2, 3, 16]),
        }
        self.arguments |= self.some(
            0.12, dagrun_timeout="timedelta(minutes=47)", max_consecutive_failed_dag_runs=2
        )
        self.tasks: dict[str, str] = {}
        self.edges: list[tuple[str, str]] = []
        for name in ["extract", "review" if self.asks else "clean", "load"][: dice.choice([2, 3])]:
            self.add(name)

    def add(self, name: str) -> None:
        dice = self.dice
        given = self.some(0.12, depends_on_past=True, trigger_rule=repr(dice.choice(RULES)))
        given |= self.some(0.04, wait_for_downstream=True, retry_exponential_backoff=True)
        if dice.random() < 0.35:
            given |= {"retries": dice.choice([1, 2]), "retry_delay": "timedelta(minutes=7)"}
        if name == "review":
            operator = "ApprovalOperator"
            given |= {"subject": '"Check {{ run_id }}"'}
            given |= self.some(0.5, response_timeout="timedelta(minutes=100)")
            given |= self.some(
                0.25,
                defaults=repr(dice.choice(["Approve", "Reject"])),
                fail_on_reject=True,
                ignore_downstream_trigger_rules=True,
                assigned_users='[{"id": "lead", "name": "lead"}]',
            )
        elif dice.random() < 0.15:
            operator = "EmptyOperator"
        else:
            operator = "BashOperator"
            given |= {"bash_command": '"{{ ts }} {{ data_interval_end }}"'}
        self.edges += [(parent, name) for parent in [*self.tasks][-2:] if dice.random() < 0.7]
        self.tasks[name] = f"{operator}(task_id=NAME, {keywords(given)})"

    def deploy(self) -> Step:
        lines = [HEAD, f'TZ = "{self.zone}"', 'raise ValueError("oops")' * self.broken]
        if self.asks:
            lines.insert(
                1, "from airflow.providers.standard.operators.hitl import ApprovalOperator"
            )
        lines.append(f'with DAG("{self.dag_id}", {keywords(self.arguments)}):')
        lines += [f"    {n} = {code.replace('NAME', repr(n))}" for n, code in self.tasks.items()]
        lines += [f"    {parent} >> {child}" for parent, child in self.edges]
        return {"do": "deploy", "file": "job.py", "source": "\n".join(lines) + "\n"}

    def edit(self) -> list[Step]:
        dice, name = self.dice, self.dice.choice(list(self.tasks))
        kind = dice.choice(
            ["rename", "rename", "add", "drop", "schedule", "catchup", "id", "break"]
        )
        self.broken = kind == "break"
        if kind == "rename":
            new = name.removesuffix("_v2") if name.endswith("_v2") else f"{name}_v2"
            self.tasks = {new if n == name else n: code for n, code in self.tasks.items()}
            self.edges = [(new if a == name else a, new if b == name else b) for a, b in self.edges]
        elif kind == "add" and not any(n.startswith("report") for n in self.tasks):
            self.add("report")
        elif kind == "drop" and len(self.tasks) > 1:
            del self.tasks[name]
            self.edges = [edge for edge in self.edges if name not in edge]
        elif kind == "schedule":
            near = [code for code, pace in SCHEDULES if pace >= self.pace / 2]
            self.arguments["schedule"] = dice.choice(near)
        elif kind == "catchup":
            self.arguments["catchup"] = dice.choice(["True", "False"])
        elif kind == "id":
            self.dag_id = "job_v2" if self.dag_id == "job" else "job"
            return [self.deploy(), {"do": "unpause", "dag": self.dag_id}]
        return [self.deploy()]

    def behave(self) -> Step:
        task, takes = self.dice.choice(list(self.tasks)), self.dice.choice([60, 610, 2405, 5003])
        fails = self.dice.choice([0, 0, 1, 9])
        return {"do": "behave", "dag": self.dag_id, "task": task, "takes": takes, "fails": fails}

    def advance(self) -> Step:
        hours = self.dice.choice([0.02, 0.3, 0.6 * self.pace, 1.7 * self.pace])
        self.now += timedelta(seconds=int(hours * 3600) + self.dice.randrange(60))
        return {"do": "advance", "to": self.now}

    def twist(self) -> list[Step]:
        dice, dag = self.dice, {"dag": self.dag_id}
        run = dag | {"run": dice.choice([0, 1, -1, -1, -2])}
        task = run | {"task": dice.choice(list(self.tasks))}
        past = self.now.replace(minute=0, second=0) - dice.randrange(4) * self.pace * HOUR
        kinds = ["edit"] * 4 + ["clear"] * 3 + ["respond"] * 7 * self.asks
        kinds += ["trigger", "mark_run", "mark_task", "delete_run", "backfill", "pause", "outage"]
        match kind := dice.choice([*kinds, "behave"]):
            case "edit":
                return self.edit()
            case "behave":
                return [self.behave()]
            case "pause":
                self.paused = not self.paused
                return [{"do": "pause" if self.paused else "unpause", **dag}]
            case "outage":
                self.down = not self.down
                return [{"do": "stop_scheduler" if self.down else "start_scheduler"}]
            case "clear":
                step = dice.choice([run, task, task | {"downstream": True}])
                step = step | self.some(0.3, latest_version=True)
            case "trigger":
                step = dag | self.some(0.5, logical_date=past + self.pace * HOUR)
            case "mark_run":
                step = run | {"state": dice.choice(["queued", "success", "failed", "running"])}
            case "mark_task":
                step = task | {"state": dice.choice(["success", "failed"])}
            case "backfill":
                step = dag | {"from": past - 2 * self.pace * HOUR, "to": past}
                step["reprocess"] = dice.choice(["none", "failed", "completed"])
            case "respond":
                step = run | {"task": "review", "options": [dice.choice(["Approve", "Reject"])]}
                step |= self.some(0.5, user="lead")
            case _:
                step = run
        return [{"do": kind, **step}]

    def toml(self) -> str:
        steps = [self.deploy(), self.behave(), {"do": "unpause", "dag": "job"}, self.advance()]
        for _ in range(self.dice.randint(3, 6)):
            steps += [*self.twist(), self.advance()]
        head = {
            "about": "A random mix of timing, edits and approvals.",
            "airflow": ["3.3"] if self.asks else ["2.11", "3.3"],
            "now": self.began,
        }
        return scenario(head, steps)
