"""Random stories about sensors, pools, assets, triggered DAGs and skips."""

from __future__ import annotations

from datetime import timedelta

from .story import Step, scenario
from .waiting_dags import ASSETS, WaitingDags


class WaitingStory(WaitingDags):
    """What happens to DAGs that wait for each other, over an hour or two."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.now = self.began

    def advance(self) -> Step:
        minutes = self.dice.choice([3, 9, 17, 33, 52])
        self.now += timedelta(minutes=minutes, seconds=self.dice.randrange(60))
        return {"do": "advance", "to": self.now}

    def set_pool(self) -> Step:
        step = {"do": "set_pool", "pool": "warehouse", "slots": self.dice.choice([1, 1, 2, 3])}
        return step | self.some(0.35, include_deferred=True)

    def twist(self) -> list[Step]:
        dice, dag_id = self.dice, self.dice.choice(self.dag_ids)
        dag = {"dag": dag_id}
        run = dag | {"run": dice.choice([0, -1])}
        task = run | {"task": dice.choice(list(self.tasks[dag_id]))}
        kinds = ["clear", "clear", "mark_task", "mark_run", "trigger", "pause", "outage"]
        kinds += ["update_asset"] * 4 * self.uses_assets + ["set_pool"] * self.pooled
        match kind := dice.choice(kinds):
            case "pause":
                return [{"do": "pause", **dag}, self.advance(), {"do": "unpause", **dag}]
            case "outage":
                return [{"do": "stop_scheduler"}, self.advance(), {"do": "start_scheduler"}]
            case "set_pool":
                return [self.set_pool()]
            case "update_asset":
                step = {"asset": dice.choice(list(ASSETS.values()))}
            case "clear":
                step = dice.choice([run, task, task | {"downstream": True}])
            case "trigger":
                step = dag | self.some(0.6, logical_date=self.now.replace(second=0))
            case _:
                step = task if kind == "mark_task" else run
                step = step | {"state": dice.choice(["success", "failed"])}
        return [{"do": kind, **step}]

    def toml(self) -> str:
        steps = [self.set_pool()] if self.pooled else []
        steps.append(self.deploy())
        steps += [
            {"do": "behave", "dag": dag_id, "task": name, **task.behaviour}
            for dag_id, tasks in self.tasks.items()
            for name, task in tasks.items()
            if task.behaviour
        ]
        order = self.dice.sample(self.dag_ids, len(self.dag_ids))
        steps += [*({"do": "unpause", "dag": dag_id} for dag_id in order), self.advance()]
        for _ in range(2):
            steps += [*self.twist(), self.advance()]
        head = {
            "about": "A random mix of sensors, pools, assets, triggered DAGs and skips.",
            "airflow": ["2.11", "3.3"],
            "now": self.began,
        }
        return scenario(head, steps)
