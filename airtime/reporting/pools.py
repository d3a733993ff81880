"""Who holds each pool's slots, and who waits for them."""

from typing import NamedTuple

from airtime.model.rows import Pool, TaskInstance
from airtime.scheduler import slots
from airtime.scheduler.installation import Installation


class PoolUse(NamedTuple):
    name: str
    pool: Pool
    holders: list[TaskInstance]
    waiting: list[TaskInstance]  # scheduled, in their turn


def waiting_for_slots(airflow: Installation) -> list[TaskInstance]:
    """The scheduled tasks in their turn, even those whose pool does not exist."""
    runs = (run for row in airflow.db.dags.values() for run in row.running)
    scheduled = [run.tasks[turn.name] for run in runs for turn in run.agenda.scheduled]
    return sorted(scheduled, key=TaskInstance.turn)


def pool_uses(airflow: Installation) -> list[PoolUse]:
    holders, scheduled = slots.holders(airflow), waiting_for_slots(airflow)
    return [
        PoolUse(
            name,
            pool,
            [ti for ti in holders if ti.task.pool == name],
            [ti for ti in scheduled if ti.task.pool == name],
        )
        for name, pool in airflow.db.pools.items()
    ]
