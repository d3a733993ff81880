"""Random stories about retries, teardowns, conf, XCom, branches and mapping."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

from .story import Step, scenario
from .task_dags import TaskDags

BEGAN = datetime(2024, 1, 10, 8, 30, tzinfo=UTC)
DAG = {"dag": "etl"}


class TasksStory(TaskDags):
    """A run or two of one DAG, in which somebody clears or marks something."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.now = BEGAN

    def advance(self, *minutes: int) -> Step:
        """A continuous DAG is never at rest, so its story is kept to a few runs."""
        wait = min(self.dice.choice(minutes), 5 if self.schedule == "@continuous" else 60)
        self.now += timedelta(minutes=wait, seconds=self.dice.randrange(60))
        return {"do": "advance", "to": self.now}

    def behaviours(self) -> list[Step]:
        dice = self.dice
        ways = [{"takes": 25}, {"takes": 170}, {"fails": 1}, {"fails": 1, "takes": 95}]
        ways += [{"fails": 9}, {"skips": True}]
        names = dice.sample(list(self.is_mapped), dice.choice([0, 1, 1, 2]))
        return [{"do": "behave", **DAG, "task": name, **dice.choice(ways)} for name in names]

    def trigger(self) -> Step:
        conf = self.dice.choice([{"size": 1}, {"size": 3}, {"size": 0}, {"size": -1}, {"x": "y"}])
        return {"do": "trigger", **DAG} | self.some(0.7, conf=conf)

    def twist(self) -> Step:
        dice = self.dice
        run = DAG | {"run": dice.choice([0, -1])}
        name = dice.choice(list(self.is_mapped))
        task = run | {"task": name}
        if self.is_mapped[name]:
            task |= self.some(0.6, map_index=dice.choice([0, 1]))
        state = {"state": dice.choice(["success", "failed"])}
        return dice.choice(
            [
                {"do": "clear", **run},
                {"do": "clear", **task},
                *[{"do": "clear", **task, "downstream": True}] * 2,
                *[{"do": "mark_task", **task, **state}] * 2,
                {"do": "mark_run", **run, **state},
                self.trigger(),
            ]
        )

    def toml(self) -> str:
        steps = [{"do": "deploy", "file": "etl.py", "source": self.source()}, *self.behaviours()]
        steps.append({"do": "unpause", **DAG})
        if self.schedule is None:
            steps.append({"do": "trigger", **DAG} | self.some(0.7, conf={"size": 3}))
        for _ in range(self.dice.choice([1, 2])):
            steps += [self.advance(1, 2, 4, 20, 20), self.twist()]
        steps.append(self.advance(30))
        head = {
            "about": "A random mix of retries, teardowns, conf, XCom, branches and mapping.",
            "airflow": ["2.11", "3.3"],
            "now": BEGAN,
            "run_tasks": self.run_tasks,
        }
        return scenario(head, steps)
