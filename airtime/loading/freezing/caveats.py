"""What a DAG file can ask for that airtime does not simulate, and the note that each gets."""

from typing import NamedTuple


class Caveat(NamedTuple):
    clause: str  # fit for the middle of a sentence
    consequence: str

    def __str__(self) -> str:
        return f"{self.clause[0].upper()}{self.clause[1:]}: {self.consequence}."


ORDINARY = "it counts as an ordinary task"
SUBDAG = Caveat("a SubDAG is not simulated", "it counts as one ordinary task")
OWN_CODE = Caveat("a subclass's own execute or poke is not run", ORDINARY)
CONDITION = Caveat("the condition of @task.run_if or @task.skip_if is not run", "the task runs")
MAPPED_PROMPT = Caveat("a mapped human-in-the-loop task is not simulated", ORDINARY)
UNKNOWN_ASSETS = Caveat(
    "an asset that is an alias, has watchers or comes from an unknown value is not simulated",
    "the runs that it would start are missing",
)
BY_SENSOR_ARGUMENT = {
    "exponential_backoff": Caveat(
        "a sensor's exponential_backoff is not simulated", "it pokes at a fixed interval"
    ),
    "start_from_trigger": Caveat(
        "start_from_trigger is not simulated", "the sensor takes a slot before it defers"
    ),
}
UNTOLD = {  # by the class whose code is not run. Each note holds until `behave` speaks of the task.
    "BaseBranchOperator": (
        "A branch's code is not run: every path runs, unless behave(follows=...) picks one."
    ),
    "ShortCircuitOperator": (
        "A short circuit's code is not run: it skips nothing, unless behave(returns=False) says so."
    ),
    "BaseSensorOperator": (
        "A sensor's code is not run: it finds what it looks for at once, unless "
        "behave(ready_at=...) says when."
    ),
}
SIMULATED_WHOLE = {  # airtime does what Airflow's own code for these does
    *("ExternalTaskSensor", "TriggerDagRunOperator", "LatestOnlyOperator", "WaitSensor"),
    *("TimeDeltaSensor", "DateTimeSensor", "TimeSensor", "TimeSensorAsync"),
}
IGNORED_ARGUMENTS = (
    *("allowed_run_types", "deadline"),
    *("retry_policy", "sla", "wait_for_past_depends_before_skipping"),
)
BY_ARGUMENT = {name: f"{name} is not simulated." for name in IGNORED_ARGUMENTS}


def untold(classes: tuple[str, ...]) -> str | None:
    """The note for a task whose outcome is for its own code to decide."""
    if not SIMULATED_WHOLE.isdisjoint(classes):
        return None
    return next((UNTOLD[name] for name in classes if name in UNTOLD), None)
