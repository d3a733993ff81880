"""Ten reasons why the mail that went out yesterday has not gone out today."""

from collections.abc import Callable
from dataclasses import dataclass

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course.pipeline import JOIN_RULE, Pipeline
from airtime.course.shop import HOUR
from airtime.exercises.dice import Dice
from airtime.simulation.door import Simulation

Change = Callable[[Simulation, Pipeline], None]
HINTS = (
    "Start at the DAG that sends the mail, and work backwards. The Code tab says what starts each.",
    "In each DAG's Grid, compare today's run with yesterday's. Which task is the first to differ?",
    "A task that is running may be waiting for another. One that stays scheduled has no slot.",
)


@dataclass(frozen=True)
class Cause:
    """In `story`, a name in braces is a field of the pipeline."""

    name: str
    lesson: str
    label: str  # as the learner is offered it
    sign: str  # what the console shows when this is the cause
    story: str
    damage: Change
    remedy: Change
    hours_before_today: int = 2  # when the damage is done

    @property
    def recorded_as(self) -> str:
        return f"incident_{self.name}"


def _edit(sim: Simulation, dag_id: str, old: str, new: str) -> None:
    sim.deploy(sim.files[f"{dag_id}.py"].replace(old, new))


def _wrong_delta(pipeline: Pipeline) -> str:
    return pipeline.delta.replace("hours=", "hours=-")


CAUSES = (
    Cause(
        "sensor_date",
        "11_sensors",
        "A sensor looks for a logical date that the other DAG's schedule never gives.",
        "the sensor's date, less its execution_delta, is at a time of day that no run has",
        "execution_delta is taken away from the sensor's own date, so a negative one looks later. "
        "{builder} is scheduled after {loader}, and its sensors look later still. Make the delta "
        "timedelta(hours={gap}), and clear them.",
        lambda sim, shop: _edit(sim, shop.builder, shop.delta, _wrong_delta(shop)),
        lambda sim, shop: _edit(sim, shop.builder, _wrong_delta(shop), shop.delta),
    ),
    Cause(
        "upstream_paused",
        "11_sensors",
        "The DAG that a sensor waits for is paused.",
        "the DAG in external_dag_id is switched off, and has no run today",
        "{loader} is paused, so the run that the sensors of {builder} look for has not been made. "
        "Unpause it.",
        lambda sim, shop: sim.pause(shop.loader),
        lambda sim, shop: sim.unpause(shop.loader),
    ),
    Cause(
        "upstream_failed",
        "11_sensors",
        "The task that a sensor waits for has failed.",
        "the task in external_task_id is failed in today's run",
        "load_{tables[0]} failed in {loader}. Its sensor has no failed_states, so it goes on "
        "poking. Mend the task, and clear it.",
        lambda sim, shop: sim.behave(shop.loader, f"load_{shop.tables[0]}", fails=99),
        lambda sim, shop: sim.behave(shop.loader, f"load_{shop.tables[0]}", fails=0),
    ),
    Cause(
        "pool_full",
        "12_stuck_tasks",
        "Poking sensors hold every slot of a pool that other tasks need.",
        "a pool has no free slot, and running sensors hold them all",
        "The two sensors of {builder} hold both slots of {pool}, and the tasks that they wait for "
        'need a slot there too. Add a slot now, and give the sensors mode="reschedule".',
        lambda sim, shop: sim.set_pool(shop.pool, 2),
        lambda sim, shop: sim.set_pool(shop.pool, 3),
    ),
    Cause(
        "missing_pool",
        "12_stuck_tasks",
        "A task asks for a pool that does not exist.",
        "a task stays scheduled, and the pool in its file is not in the list of pools",
        "The load tasks of {loader} ask for the pool {spare_pool}, and there is none. That is no "
        "import error: they stay scheduled. Create the pool.",
        lambda sim, shop: _edit(sim, shop.loader, f'"{shop.pool}"', f'"{shop.spare_pool}"'),
        lambda sim, shop: sim.set_pool(shop.spare_pool, 2),
    ),
    Cause(
        "max_active_runs",
        "12_stuck_tasks",
        "An earlier run has not ended, and max_active_runs allows no other.",
        "a DAG that is switched on has no run today, and yesterday's is still running",
        "archive is still running in yesterday's run of {builder}, which has max_active_runs=1. "
        "So today's run has not been made. End the old run, or raise the limit.",
        lambda sim, shop: sim.behave(shop.builder, "archive", takes=9 * DAY),
        lambda sim, shop: _edit(sim, shop.builder, "max_active_runs=1", "max_active_runs=2"),
        hours_before_today=24,
    ),
    Cause(
        "join_skipped",
        "10_skips_and_branches",
        "The task that joins the paths of a branch was skipped.",
        "the run is green, and the task after the two paths is skipped",
        "publish has the rule all_success, and the branch always skips one of its two upstream "
        "tasks. So it is skipped too, and updates nothing, though the run of {builder} is green. "
        f"Give it {JOIN_RULE}, and clear it.",
        lambda sim, shop: _edit(sim, shop.builder, JOIN_RULE, 'trigger_rule="all_success"'),
        lambda sim, shop: _edit(sim, shop.builder, 'trigger_rule="all_success"', JOIN_RULE),
    ),
    Cause(
        "asset_not_updated",
        "13_assets",
        "A DAG waits for an asset (a dataset) that no task has among its outlets.",
        "a URI in a DAG's schedule is in no task's outlets",
        "{reporter} needs updates of both raw.csv and totals.csv, but fetch in {loader} now "
        "updates raw.parquet. Give the outlet and the schedule the same URI, and run fetch again.",
        lambda sim, shop: _edit(sim, shop.loader, "raw.csv", "raw.parquet"),
        lambda sim, shop: _edit(sim, shop.loader, "raw.parquet", "raw.csv"),
    ),
    Cause(
        "consumer_paused",
        "13_assets",
        "The DAG that assets (datasets) should start is paused.",
        "the DAG that has assets as its schedule is switched off",
        "Both assets were updated today, but {reporter} is paused, so the updates queued nothing. "
        "Unpausing it does not bring them back: trigger it too, or update both again.",
        lambda sim, shop: sim.pause(shop.reporter),
        lambda sim, shop: sim.unpause(shop.reporter),
    ),
    Cause(
        "triggered_paused",
        "11_sensors",
        "The DAG that another DAG triggers is paused.",
        "the DAG in trigger_dag_id is switched off, and has a queued run",
        "hand_over made a run of {mailer}, and succeeded. But {mailer} is paused, so that run "
        "stays queued. Unpause it.",
        lambda sim, shop: sim.pause(shop.mailer),
        lambda sim, shop: sim.unpause(shop.mailer),
    ),
)


@dataclass(frozen=True)
class Incident:
    cause: Cause
    pipeline: Pipeline

    @classmethod
    def drawn(cls, seed: str) -> "Incident":
        dice = Dice("incident", seed)
        return cls(dice.pick(CAUSES), Pipeline.drawn(dice))

    @property
    def complaint(self) -> str:
        return (
            f"It is {stamp(self.pipeline.now)}, and the mail that {self.pipeline.mailer} sent "
            "early yesterday has not come today."
        )

    @property
    def story(self) -> str:
        return self.cause.story.format_map(vars(self.pipeline))

    def played(self) -> Simulation:
        """At the time of the complaint."""
        sim = self.pipeline.installed()
        sim.run_until(self.pipeline.today - self.cause.hours_before_today * HOUR)
        self.cause.damage(sim, self.pipeline)
        sim.run_until(self.pipeline.now)
        return sim
