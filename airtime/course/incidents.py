"""Twelve reasons why the mail that went out yesterday has not gone out today."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course.pipeline import CHART_TEST, DRAW_LIMIT, JOIN_RULE, Pipeline
from airtime.course.shop import HOUR
from airtime.exercises.dice import Dice
from airtime.simulation.door import Simulation

Change = Callable[[Simulation, Pipeline], None]
HINTS = (
    "Start at the DAG that sends the mail, and work backwards. Choose a DAG in the DAG menu: the "
    "Code tab then shows what starts it.",
    "In each DAG's Grid, compare the newest run with the one before it. Which task is the first "
    "to differ? Is a run missing?",
    "A task that is running may be a sensor that waits for another task. A task that stays "
    "scheduled has no slot.",
)


@dataclass(frozen=True)
class Cause:
    """In the texts, `shop` is the pipeline. `today` and `yesterday` are the logical dates of the
    runs that were due on those days."""

    name: str
    lesson: str
    label: str  # as the learner is offered it
    sign: str  # what the console shows when this is the cause
    story: str
    fix: tuple[str, ...]  # the steps, with the labels of the console's controls
    damage: Change
    hours_before_today: int = 2  # when the damage is done

    @property
    def recorded_as(self) -> str:
        return f"incident_{self.name}"


def _edit(sim: Simulation, dag_id: str, old: str, new: str) -> None:
    sim.deploy(sim.files[f"{dag_id}.py"].replace(old, new))


def _fail_one_load(sim: Simulation, shop: Pipeline) -> None:
    """The trouble has passed by the time of the complaint, so a new try succeeds."""
    sim.behave(shop.loader, f"load_{shop.tables[0]}", fails=1)
    sim.run_until(shop.now - HOUR)
    sim.behave(shop.loader, f"load_{shop.tables[0]}")


def _hang_one_archive(sim: Simulation, shop: Pipeline) -> None:
    """Only yesterday's try hangs."""
    sim.behave(shop.builder, "archive", takes=9 * DAY)
    sim.run_until(shop.today)
    sim.behave(shop.builder, "archive")


CAUSES = (
    Cause(
        "sensor_date",
        "11_sensors",
        "A sensor looks for a logical date that the other DAG's schedule never gives.",
        "the other DAG would have no run at the sensor's logical date minus its execution_delta",
        "A sensor subtracts execution_delta from its own logical date. Here the delta is negative, "
        "so the sensors of {shop.builder} look for a later run of {shop.loader}. The run that "
        "they need is earlier.",
        (
            "Choose the DAG {shop.builder}. In the Code tab, change hours=-{shop.gap} to "
            "hours={shop.gap}, and press Save.",
            "A running sensor keeps its old settings. Choose the run dated {today}, and press "
            "Clear run.",
        ),
        lambda sim, shop: _edit(sim, shop.builder, shop.delta, shop.delta.replace("s=", "s=-")),
    ),
    Cause(
        "upstream_paused",
        "11_sensors",
        "The DAG that a sensor waits for is paused.",
        "the DAG in a sensor's external_dag_id would be paused, with no run dated {today}",
        "{shop.loader} is paused, so it has no run dated {today}. The sensors of {shop.builder} "
        "are waiting for that run.",
        ("In the DAGs tab, press the paused switch of {shop.loader} to unpause it.",),
        lambda sim, shop: sim.pause(shop.loader),
    ),
    Cause(
        "upstream_failed",
        "11_sensors",
        "The task that a sensor waits for has failed.",
        "the task in a sensor's external_task_id would be failed in the run dated {today}",
        "load_{shop.tables[0]} failed in {shop.loader}, because the database was down for a "
        "moment. Its sensor has no failed_states, so it keeps poking.",
        (
            "Choose the DAG {shop.loader}, the run dated {today} and the task "
            "load_{shop.tables[0]}. Press Clear task.",
        ),
        _fail_one_load,
    ),
    Cause(
        "pool_full",
        "12_stuck_tasks",
        "Poking sensors hold every slot of a pool that other tasks need.",
        "a pool would have no free slot, and running sensors would hold all of its slots",
        "The two sensors of {shop.builder} hold both slots of the pool {shop.pool}. The tasks "
        "that they wait for need a slot in that pool too. One more slot ends the deadlock. With "
        'mode="reschedule", the sensors would not hold slots while they wait.',
        ("In the Pools tab, choose {shop.pool}, change Slots to 3, and press Set pool.",),
        lambda sim, shop: sim.set_pool(shop.pool, 2),
    ),
    Cause(
        "missing_pool",
        "12_stuck_tasks",
        "A task asks for a pool that does not exist.",
        "a task would stay scheduled, and the pool in its file would not be in the Pools tab",
        "The load tasks of {shop.loader} ask for the pool {shop.spare_pool}, which does not "
        "exist. That is not an import error, and nothing fails: the tasks stay scheduled.",
        (
            'In the Pools tab, choose "Create a new pool…" in the Pool menu. Type '
            "{shop.spare_pool} as its Name, and press Set pool.",
        ),
        lambda sim, shop: _edit(sim, shop.loader, f'"{shop.pool}"', f'"{shop.spare_pool}"'),
    ),
    Cause(
        "max_active_runs",
        "12_stuck_tasks",
        "An earlier run has not ended, and max_active_runs allows no other.",
        "a DAG would still have its run dated {yesterday} running, and no run dated {today}",
        "In {shop.builder}, archive is still running in the run dated {yesterday}. The DAG has "
        "max_active_runs=1, so the run dated {today} has not been created.",
        (
            "End the old run. Choose the DAG {shop.builder}, the run dated {yesterday} and the "
            "task archive. Choose failed beside Mark task as, and press that button.",
        ),
        _hang_one_archive,
        hours_before_today=24,
    ),
    Cause(
        "join_skipped",
        "10_skips_and_branches",
        "The task that joins the paths of a branch was skipped.",
        "publish would be skipped in the run dated {today}, and that run would be green",
        "publish has the trigger rule all_success, and the branch always skips one of its two "
        "upstream tasks. So publish is skipped too, and does not update its {shop.asset}. The run "
        "of {shop.builder} is still green.",
        (
            "Choose the DAG {shop.builder}. In the Code tab, change all_success to "
            "none_failed_min_one_success, and press Save.",
            "Choose the run dated {today} and the task publish. Press Clear task.",
        ),
        lambda sim, shop: _edit(sim, shop.builder, JOIN_RULE, 'trigger_rule="all_success"'),
    ),
    Cause(
        "asset_not_updated",
        "13_assets",
        "A DAG waits for an asset (a dataset) that no task has among its outlets.",
        "a URI in a DAG's schedule would not be in the outlets of any task",
        "{shop.reporter} needs updates of two {shop.asset}s, raw.csv and totals.csv. But fetch in "
        "{shop.loader} now updates raw.parquet, so nothing updates raw.csv.",
        (
            "Choose the DAG {shop.loader}. In the Code tab, change raw.parquet to raw.csv, and "
            "press Save.",
            "Choose the run dated {today} and the task fetch. Press Clear task.",
        ),
        lambda sim, shop: _edit(sim, shop.loader, "raw.csv", "raw.parquet"),
    ),
    Cause(
        "consumer_paused",
        "13_assets",
        "The DAG that assets (datasets) should start is paused.",
        "the DAG that has {shop.asset}s as its schedule would be paused",
        "Both {shop.asset}s were updated today. But {shop.reporter} is paused, so the updates "
        "were not queued for it.",
        (
            "In the DAGs tab, press the paused switch of {shop.reporter} to unpause it.",
            "That does not bring the updates back. Choose the DAG {shop.reporter}, and press "
            "Trigger.",
        ),
        lambda sim, shop: sim.pause(shop.reporter),
    ),
    Cause(
        "triggered_paused",
        "11_sensors",
        "The DAG that another DAG triggers is paused.",
        "the DAG in trigger_dag_id would be paused, and would have a queued run",
        "hand_over created a run of {shop.mailer}, and succeeded. But {shop.mailer} is paused, so "
        "that run stays queued.",
        ("In the DAGs tab, press the paused switch of {shop.mailer} to unpause it.",),
        lambda sim, shop: sim.pause(shop.mailer),
    ),
    Cause(
        "failure_hidden",
        "15_when_tasks_fail",
        "A task runs out of time, and a clean-up task makes its run green.",
        "a green run would have a failed task, with an execution_timeout in its file",
        "In {shop.reporter}, draw needs 10 minutes, but its execution_timeout is now 5. It fails, "
        "so hand_over does not run. The only last task is tidy, which has the rule all_done and "
        "succeeds. So the run is green. If tidy were a teardown, the run would be red.",
        (
            "Choose the DAG {shop.reporter}. In the Code tab, change minutes=5 to minutes=30, and "
            "press Save.",
            "In its newest run, choose the task draw. Press Clear task.",
        ),
        lambda sim, shop: _edit(sim, shop.reporter, DRAW_LIMIT, DRAW_LIMIT.replace("30", "5")),
    ),
    Cause(
        "empty_list",
        "16_passing_data",
        "A task is mapped over an empty list.",
        "a mapped task would be skipped and have no copies, although its parent succeeded",
        "In {shop.reporter}, attach has one copy for each name that ends in .jpg, and no name "
        "does. A task that is mapped over an empty list is skipped, so hand_over is skipped too. "
        "The run is still green.",
        (
            "Choose the DAG {shop.reporter}. In the Code tab, change jpg to png, and press Save.",
            "To make the report again, press Trigger.",
        ),
        lambda sim, shop: _edit(sim, shop.reporter, CHART_TEST, CHART_TEST.replace("png", "jpg")),
    ),
)


@dataclass(frozen=True)
class Incident:
    cause: Cause
    pipeline: Pipeline

    @classmethod
    def drawn(
        cls, seed: str, causes: Sequence[Cause] = CAUSES, airflow: str | None = None
    ) -> "Incident":
        dice = Dice("incident", seed)
        cause, shop = dice.pick(causes), Pipeline.drawn(dice)
        return cls(cause, replace(shop, airflow=airflow or shop.airflow))

    @property
    def complaint(self) -> str:
        shop = self.pipeline
        dated = (
            " This is Airflow 2.11, where a daily run is dated one day before it starts. So the "
            "scheduled runs that start today are dated {today}. A triggered run has the date on "
            "which it starts."
        )
        return self.worded(
            f"It is {stamp(shop.now)}. The DAG {shop.mailer} sends a mail early every morning. "
            "Yesterday's mail arrived, but today's has not."
            + dated
            * (shop.logical_day != shop.today)
        )

    def worded(self, text: str) -> str:
        """One of a cause's texts, with this incident's names and dates."""
        shop, today = self.pipeline, self.pipeline.logical_day
        return text.format(
            shop=shop, today=f"{today:%Y-%m-%d}", yesterday=f"{today - DAY:%Y-%m-%d}"
        )

    def played(self) -> Simulation:
        """At the time of the complaint."""
        sim = self.pipeline.installed()
        sim.run_until(self.pipeline.today - self.cause.hours_before_today * HOUR)
        self.cause.damage(sim, self.pipeline)
        sim.run_until(self.pipeline.now)
        return sim
