"""The questions of lesson 02."""

from airtime.common.times import DAY
from airtime.common.words import stamp
from airtime.course import shop
from airtime.course.shop import HOUR, MINUTE, dag3, deployed, played, runs
from airtime.exercises import Dice, Variant, question
from airtime.exercises.catalogue import Lesson

LESSON = Lesson("02_catchup")


@question(
    LESSON,
    [
        "catchup=False only makes Airflow skip the older runs.",
        "Look at the time of day. Which tick was the last one before the DAG was unpaused?",
    ],
)
def catchup_off(dice: Dice) -> Variant:
    day, late, hour = dice.day(), dice.between(3, 5), dice.between(18, 22)
    file = dag3("sales", day, f"0 {hour} * * *", catchup=False)
    on = day + late * DAY + dice.between(8, 16) * HOUR
    sim, with_catchup = (
        played("3.3", dag_file, on) for dag_file in (file, file.replace("False", "True"))
    )
    return Variant(
        f"This DAG is unpaused for the first time at {stamp(on)}, on Airflow 3.3. Which logical "
        "dates get a run immediately? Select all that do, or none.",
        file,
        shop.days(sim),
        {"catchup_off_runs_nothing": set(), "always_catches_up": shop.days(with_catchup)},
        "With catchup off, Airflow skips to the latest tick that has passed, and runs that one "
        f"immediately. At {on:%H:%M}, today's tick at {hour}:00 is still in the future, so the "
        "latest one is yesterday's.",
        sim.timeline(),
        among=shop.week(day, late + 1),
    )


@question(
    LESSON,
    [
        "max_active_runs does not limit the total number of runs.",
        "What happens when a run ends? Count the midnights, including the one at start_date.",
    ],
)
def tamed_flood(dice: Dice) -> Variant:
    day, limit = dice.day(), dice.between(2, 3)
    file = dag3("sales", day, "@daily", catchup=True, max_active_runs=limit)
    on = day + DAY * dice.between(6, 11) + 9 * HOUR
    sim = played("3.3", file, on)
    return Variant(
        f"This DAG is unpaused for the first time at {stamp(on)}, on Airflow 3.3. Each run takes "
        "one minute. One hour later, how many runs has it had?",
        file,
        len(runs(sim)),
        {"limit_drops_runs": limit, "nothing_before_unpause": 0},
        "With catchup on, every tick from start_date until now gets a run. max_active_runs only "
        f"makes them go {limit} at a time: when one ends, the next one starts.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "Airflow reads the file again about every 30 seconds, even while the DAG is paused.",
        "What is start_date when the DAG is unpaused? Count the midnights since then.",
    ],
)
def moving_start(dice: Dice) -> Variant:
    written, back = dice.day() + dice.between(8, 16) * HOUR, dice.between(4, 6)
    on = written + dice.between(7, 10) * DAY
    file = dag3("sales", f"datetime.now() - timedelta(days={back})", "@daily", catchup=True)
    sim = deployed("3.3", written, file)
    sim.run_until(on)
    shop.switch_on(sim)
    fixed = played("3.3", dag3("sales", written - back * DAY, "@daily", catchup=True), on)
    return Variant(
        f"Airflow 3.3 first reads this file at {stamp(written)}. The DAG stays paused until "
        f"{stamp(on)}. How many runs start when it is unpaused?",
        file,
        len(runs(sim)),
        {"moving_start_is_harmless": len(runs(fixed)), "nothing_before_unpause": 0},
        "Airflow calculates start_date again each time that it reads the file. When the DAG is "
        f"unpaused, start_date has moved to {stamp(on - back * DAY)}. Only the {back} midnights "
        "since then get a run.",
        sim.timeline(),
        typed=True,
    )


@question(
    LESSON,
    [
        "Are the values in default_args for the DAG, or for its tasks?",
        "On Airflow 3, catchup is off unless the DAG itself turns it on.",
    ],
)
def misplaced_catchup(dice: Dice) -> Variant:
    day = dice.day()
    file = dag3("sales", day, "@daily", default_args='{"retries": 2, "catchup": True}')
    on = day + DAY * dice.between(5, 9) + 9 * HOUR
    sim, meant = (
        played("3.3", dag_file, on)
        for dag_file in (file, dag3("sales", day, "@daily", catchup=True))
    )
    return Variant(
        f"This DAG is unpaused for the first time at {stamp(on)}, on Airflow 3.3. How many runs "
        "start immediately?",
        file,
        len(runs(sim)),
        {"default_args_take_all": len(runs(meant)), "catchup_off_runs_nothing": 0},
        "default_args is for the tasks, so the DAG ignores the catchup in it. The DAG uses the "
        "default of Airflow 3, which is off, and only the latest tick gets a run.",
        sim.timeline(),
    )


@question(
    LESSON,
    [
        "Which task is running at the moment of the pause?",
        "A running task needs nothing more from the scheduler. A task that has not started does.",
    ],
)
def pause_mid_run(dice: Dice) -> Variant:
    day, takes, names = dice.day(), dice.pick([20, 30, 40]), ("extract", "clean", "load")
    file = dag3("sales", day, "@daily", shop.chain(*names))
    sim = deployed("3.3", day, file)
    for name in names:
        sim.behave("sales", name, takes=takes * MINUTE)
    paused = day + (takes + 10) * MINUTE
    left_on = shop.switch_on(sim, paused).copy()
    sim.pause("sales")
    for each in (sim, left_on):
        each.run_until(paused + 3 * HOUR)
    return Variant(
        f"The >> makes these tasks run one after another, and each takes {takes} minutes. On "
        f"Airflow 3.3, a run starts at {stamp(day)}. You pause the DAG at {paused:%H:%M}. What "
        "are the states of its tasks three hours later?",
        file,
        shop.states(runs(sim)[0]),
        {
            "pause_only_stops_new_runs": shop.states(runs(left_on)[0]),
            "pause_kills_tasks": "extract: success, clean: failed, load: not started",
        },
        "During a pause, a task that is already running finishes, and no other task starts. At "
        f"{paused:%H:%M}, extract has ended and clean is running. So clean finishes, and load "
        "waits until the DAG is unpaused.",
        sim.gantt(),
    )
