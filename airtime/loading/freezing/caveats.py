"""What a DAG file can ask for that airtime does not simulate, and the note that each gets."""

from typing import NamedTuple


class Caveat(NamedTuple):
    clause: str  # fit for the middle of a sentence
    consequence: str

    def __str__(self) -> str:
        return f"{self.clause[0].upper()}{self.clause[1:]}: {self.consequence}."


BY_CLASS = {
    "BaseSensorOperator": Caveat(
        "a sensor's waiting is not simulated", "it counts as an ordinary task"
    ),
    "ShortCircuitOperator": Caveat("a short circuit's code is not run", "it skips nothing"),
    "LatestOnlyOperator": Caveat("LatestOnlyOperator is not simulated", "it skips nothing"),
    "TriggerDagRunOperator": Caveat(
        "triggering another DAG is not simulated", "that DAG gets no run"
    ),
    "SubDagOperator": Caveat("a SubDAG is not simulated", "it counts as one ordinary task"),
}
POOLS = Caveat("pools are not simulated", "a pool never makes a task wait")
OUTLETS = Caveat("assets are not simulated", "outlets trigger no other DAG")
BRANCH = "A branch's code is not run: every path runs, unless behave(follows=...) picks one."
IGNORED_ARGUMENTS = (
    *("allowed_run_types", "deadline", "fail_fast", "fail_stop", "pool_slots"),
    *("max_active_tis_per_dagrun", "retry_policy", "sla", "wait_for_past_depends_before_skipping"),
)
BY_ARGUMENT = {
    "pool": str(POOLS),
    "outlets": str(OUTLETS),
    **{name: f"{name} is not simulated." for name in IGNORED_ARGUMENTS},
}
