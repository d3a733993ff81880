"""The exercises of lesson 07."""

from datetime import datetime

from airtime.common import words
from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, dag3, deployed, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson
from airtime.loading.source import DagFile
from airtime.simulation.door import Simulation

LESSON = Lesson("07_human_in_the_loop")


def _tasks(review: str = "", notify: str = "") -> str:
    return f"""
        review = ApprovalOperator(task_id="review", subject="Publish?"{review})
        publish = BashOperator(task_id="publish", bash_command="publish")
        notify = BashOperator(task_id="notify", bash_command="notify"{notify})
        review >> publish >> notify
    """


def _answered(file: DagFile, day: datetime, option: str | None) -> Simulation:
    sim = played("3.3", file, day)
    if option:
        sim.respond("prices", 0, "review", option)
    sim.run_until(day + 12 * HOUR)
    return sim


def _outcome(file: DagFile, day: datetime, option: str | None) -> str:
    return shop.states(runs(_answered(file, day, option))[0])


@question(
    LESSON,
    [
        "The job of review is to get an answer. Did it get one?",
        "Reject affects the task directly after review. What decides about notify?",
    ],
)
def after_a_reject(dice: Dice) -> Variant:
    meanings = {"none_failed": "unless publish failed", "all_done": "in whatever state"}
    day, rule = dice.day(), dice.pick(list(meanings))
    file, failing, stopping = (
        dag3("prices", day, "@daily", _tasks(review, f', trigger_rule="{rule}"'))
        for review in ("", ", fail_on_reject=True", ", ignore_downstream_trigger_rules=True")
    )
    return Variant(
        f"The trigger_rule of notify means: run when publish has ended, {meanings[rule]}. On "
        "Airflow 3.3, the reviewer clicks Reject. In which states do the three tasks end?",
        file,
        _outcome(file, day, "Reject"),
        {
            "reject_fails": _outcome(failing, day, "Reject"),
            "reject_stops_everything": _outcome(stopping, day, "Reject"),
        },
        "Reject is an answer, so review succeeds. It skips only the task directly after it, which "
        f"is publish. Further down, each task's trigger rule decides, and {rule} lets notify run "
        "after a skipped task.",
        _answered(file, day, "Reject").graph(),
    )


@question(
    LESSON,
    [
        "After a timeout, Airflow looks for an argument called defaults. Does review have one?",
        "With no answer at all, can review succeed? Then apply the trigger rules of the others.",
    ],
)
def nobody_answers(dice: Dice) -> Variant:
    day, hours = dice.day(), dice.between(5, 9)
    tasks = _tasks(f", response_timeout=timedelta(hours={hours})", ', trigger_rule="all_done"')
    file = dag3("prices", day, "@daily", tasks)
    return Variant(
        f"On Airflow 3.3, nobody answers within {hours} hours. In which states do the three "
        "tasks end?",
        file,
        _outcome(file, day, None),
        {
            "timeout_approves": _outcome(file, day, "Approve"),
            "timeout_rejects": _outcome(file, day, "Reject"),
        },
        "After a timeout, Airflow uses the task's defaults as the answer. review has no defaults, "
        "so it fails, and publish cannot run. notify has the rule all_done, so it runs anyway.",
        _answered(file, day, None).gantt(),
    )


@question(
    LESSON,
    [
        "A task that waits for a person is not running any code. Does it need a worker slot?",
        "Its run has not finished. Which limit counts such runs?",
    ],
)
def waiting_runs(dice: Dice) -> Variant:
    day, slots, limit = dice.day(), dice.between(1, 2), dice.between(3, 5)
    file = dag3("prices", day, "@daily", _tasks(), catchup=True, max_active_runs=limit)
    on = day + dice.between(6, 9) * DAY + 9 * HOUR
    sim, unlimited = (
        shop.switch_on(deployed("3.3", on, dag_file, **{"core.parallelism": slots}))
        for dag_file in (file, file.replace(f"runs={limit}", "runs=99"))
    )
    return Variant(
        f"This Airflow 3.3 has only {words.count(slots, 'worker slot')}. You unpause the DAG at "
        f"{stamp(on)}, and nobody answers. How many requests are waiting an hour later?",
        file,
        len(sim.awaiting_input),
        {
            "waiting_holds_a_worker": slots,
            "waiting_holds_nothing": len(unlimited.awaiting_input),
        },
        "Each review asks and then gives its worker slot back, so the slots are no limit. But a "
        f"waiting run is still active. With max_active_runs={limit}, only {limit} runs can start "
        "and ask. The other days must wait.",
        sim.timeline(),
        typed=True,
    )
