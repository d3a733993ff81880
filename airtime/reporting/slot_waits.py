"""A task is ready and has no slot. Who holds the slots?"""

from collections import Counter

from airtime.common import words
from airtime.model.reasons import Reason, Why
from airtime.model.rows import TaskInstance
from airtime.reporting.links import CanMove, Link, first_few, name_of, needing_one, said
from airtime.scheduler import slots
from airtime.scheduler.installation import Installation


def slot_wait(airflow: Installation, ti: TaskInstance, limit: Reason) -> Link:
    running = list(airflow.executor.tries)
    same_dag = [other for other in running if other.run.owner is ti.run.owner]
    match limit.why:
        case Why.NO_POOL:
            return said("It stays scheduled, and nothing fails, until someone creates that pool.")
        case Why.POOL_TOO_SMALL:
            return said(
                "It stays scheduled until the pool is larger, or its pool_slots is smaller."
            )
        case Why.POOL_FULL:
            return _full_pool(airflow, ti)
        case Why.NO_SLOT:
            holders = running
        case Why.MAX_ACTIVE_TASKS if airflow.version.max_active_tasks_is_per_run:
            holders = [other for other in same_dag if other.run is ti.run]
        case Why.MAX_ACTIVE_TASKS:
            holders = same_dag
        case Why.MAX_ACTIVE_TIS:
            holders = [other for other in same_dag if other.task_id == ti.task_id]
        case Why.MAX_ACTIVE_TIS_PER_RUN:
            holders = [other for other in ti.run.instances_of(ti.task_id) if other in running]
        case _:
            return said()
    return needing_one([f"The slots are held by {_names(holders)}."] if holders else [], holders)


def _full_pool(airflow: Installation, ti: TaskInstance) -> Link:
    pool = ti.task.pool
    holders = [other for other in slots.holders(airflow) if other.task.pool == pool]

    def is_freed(can_move: CanMove) -> bool:
        kept = sum(holder.task.pool_slots for holder in holders if not can_move(holder))
        return kept + ti.task.pool_slots <= airflow.db.pools[pool].slots

    return Link([f"The slots of {pool} are held by {_names(holders)}."], holders, is_freed)


def _names(holders: list[TaskInstance]) -> str:
    taken = Counter[str]()
    for holder in holders:
        taken[name_of(holder)] += holder.task.pool_slots
    names = (f"{name} ({count} slots)" if count > 1 else name for name, count in taken.items())
    return words.listing(first_few(names))
