"""What a task leaves to be read: its log and its XComs. Supplied values are masked in both."""

from collections.abc import Iterator
from typing import Any

from airtime.common import words
from airtime.common.errors import AirtimeError, whole_number
from airtime.common.secrets import Secrets
from airtime.loading.running.values import as_in_database
from airtime.model.rows import TaskInstance
from airtime.scheduler.installation import Installation


def xcoms_of(airflow: Installation, ti: TaskInstance) -> dict[str, Any]:
    """By key, as the database has them."""
    had, supplied = airflow.executor.secrets_of(ti), Secrets(airflow.folder.variables)

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {masked(key): masked(item) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(map(masked, value))
        if not supplied or isinstance(value, bool | None):
            return value
        text = supplied.hide(had.cover(str(value)))
        return value if text == str(value) else text

    return {masked(key): as_in_database(masked(value)) for key, value in ti.xcoms.items()}


def all_xcoms(airflow: Installation) -> Iterator[tuple[TaskInstance, str, Any]]:
    for ti in airflow.db.all_tasks():
        if ti.xcoms:
            yield from ((ti, *pair) for pair in xcoms_of(airflow, ti).items())


def task_log(airflow: Installation, ti: TaskInstance, try_number: int | None = None) -> str:
    """The log of one try, by default the latest."""
    if not ti.tries and try_number is None:
        return f"{ti.name} has not run, so it has no log."
    number = len(ti.tries) if try_number is None else whole_number("try_number", try_number, 1)
    if number > len(ti.tries):
        raise AirtimeError(f"{ti.name} has no try {number}: it has made {len(ti.tries)}.")
    log, had = ti.tries[number - 1], airflow.executor.secrets_of(ti)
    lines = [f"{words.stamp(log.start)}: try {number} of {ti.name} started."]
    lines += [
        f"Rendered: {had.cover(log.task.code.secrets.cover(text))}" for _, text in log.rendered
    ]
    lines += log.output.splitlines()
    if log.end:
        lines.append(f"{words.stamp(log.end)}: it ended as {log.outcome or 'cleared'}.")
    hidden = Secrets(airflow.folder.variables).hide("\n".join(lines))
    return "\n".join(map(words.printable, hidden.split("\n")))
