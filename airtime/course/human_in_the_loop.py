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
    ["The task's job is to get an answer. Did it get one?", "Look at the trigger_rule of notify."],
)
def after_a_reject(dice: Dice) -> Variant:
    meanings = {"none_failed": "unless one of them failed", "all_done": "however they ended"}
    day, rule = dice.day(), dice.pick(list(meanings))
    file, failing, stopping = (
        dag3("prices", day, "@daily", _tasks(review, f', trigger_rule="{rule}"'))
        for review in ("", ", fail_on_reject=True", ", ignore_downstream_trigger_rules=True")
    )
    return Variant(
        f"The trigger_rule of notify lets it run once the tasks before it are over, "
        f"{meanings[rule]}. On Airflow 3.3, the reviewer clicks Reject. How do the three "
        "tasks end?",
        file,
        _outcome(file, day, "Reject"),
        {
            "reject_fails": _outcome(failing, day, "Reject"),
            "reject_stops_everything": _outcome(stopping, day, "Reject"),
        },
        f"review succeeds and skips its child. {rule} lets notify run after a skip.",
        _answered(file, day, "Reject").graph(),
    )


@question(
    LESSON,
    ["Has the operator been given defaults?", "With no answer and no defaults, what can it do?"],
)
def nobody_answers(dice: Dice) -> Variant:
    day, hours = dice.day(), dice.between(2, 8)
    file = dag3("prices", day, "@daily", _tasks(f", response_timeout=timedelta(hours={hours})"))
    return Variant(
        f"On Airflow 3.3, nobody answers within {hours} hours. How do the three tasks end?",
        file,
        _outcome(file, day, None),
        {
            "timeout_approves": _outcome(file, day, "Approve"),
            "timeout_rejects": _outcome(file, day, "Reject"),
        },
        "It has no defaults to fall back on, so it fails.",
        _answered(file, day, None).gantt(),
    )


@question(LESSON, ["A waiting task needs no worker.", "Its run is not over, though."])
def waiting_runs(dice: Dice) -> Variant:
    day, slots, limit = dice.day(), dice.between(1, 2), dice.between(3, 5)
    file = dag3("prices", day, "@daily", _tasks(), catchup=True, max_active_runs=limit)
    on = day + dice.between(6, 9) * DAY + 9 * HOUR
    sim, unlimited = (
        shop.switch_on(deployed("3.3", on, dag_file, **{"core.parallelism": slots}))
        for dag_file in (file, file.replace(f"runs={limit}", "runs=99"))
    )
    return Variant(
        f"This Airflow 3.3 has {words.count(slots, 'worker slot')}. The DAG is unpaused at "
        f"{stamp(on)}, and nobody answers. How many requests are waiting an hour later?",
        file,
        len(sim.awaiting_input),
        {
            "waiting_holds_a_worker": slots,
            "waiting_holds_nothing": len(unlimited.awaiting_input),
        },
        "Each task asks and gives its slot back, but the waiting runs fill max_active_runs.",
        sim.timeline(),
        typed=True,
    )
