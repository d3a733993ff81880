"""Ordinary work: it takes a minute and succeeds, unless `behave` says otherwise."""

from datetime import timedelta

from airtime.model.outcomes import Failed, Outcome, Result, Skipped, Succeeded, Working
from airtime.scheduler.behaviours.protocol import NO_TIME, Behaviour, Context

MINUTE = timedelta(seconds=60)


class Work(Behaviour):
    def start(self, context: Context) -> Outcome:
        return work(context)


def work(context: Context, result: Result | None = None, takes: timedelta = MINUTE) -> Working:
    """`behave` may change how long it takes, and make its first tries fail."""
    usual, told = NO_TIME if context.task.is_empty else takes, context.script.takes
    outcome = scripted(context, result)
    return Working(usual if told is None else told, lambda: outcome)


def scripted(context: Context, result: Result | None = None) -> Outcome:
    script, try_number = context.script, context.ti.try_number
    if try_number <= script.fails:
        return Failed(f"behave() makes try {try_number} fail")
    return Skipped("behave() makes it skip itself") if script.skips else Succeeded(result)
