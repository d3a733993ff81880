"""Ordinary work: it takes a minute and succeeds, unless `behave` says otherwise."""

from datetime import timedelta

from airtime.model.outcomes import Failed, Outcome, Result, Succeeded, Working
from airtime.scheduler.behaviours.protocol import Behaviour, Context

MINUTE = timedelta(seconds=60)


class Work(Behaviour):
    def start(self, context: Context) -> Outcome:
        return work(context)


def work(context: Context, result: Result | None = None, takes: timedelta = MINUTE) -> Working:
    """`behave` may change how long it takes, and make its first tries fail."""
    script, try_number = context.script, context.ti.try_number
    usual = timedelta() if context.task.is_empty else takes
    outcome: Outcome = Succeeded(result)
    if try_number <= script.fails:
        outcome = Failed(f"behave() makes try {try_number} fail")
    return Working(usual if script.takes is None else script.takes, lambda: outcome)
