"""A short circuit: if its code returns false, the tasks after it are skipped."""

from airtime.model.outcomes import Outcome, Result
from airtime.scheduler.behaviours.protocol import Behaviour, Context
from airtime.scheduler.behaviours.work import work


class ShortCircuit(Behaviour):
    operators = ("ShortCircuitOperator",)

    def start(self, context: Context) -> Outcome:
        """By default it skips everything below it, whatever the trigger rules there say."""
        context.assume_unless_told("airtime does not run a short circuit's code")
        if context.script.returns:
            return work(context)
        skips_all = context.option("ignore_downstream_trigger_rules", True)
        return work(context, Result(False, skipped=tasks_to_skip(context, skips_all)))


def tasks_to_skip(context: Context, all_below: bool) -> frozenset[str]:
    """A teardown is never among them."""
    dag, task = context.dag, context.task
    below = dag.below(task.task_id) if all_below else task.downstream
    return frozenset(name for name in below if not dag.tasks[name].is_teardown)
