"""Which work is judged, and when two pieces of it count as the same."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from airtime.common.errors import AirtimeError
from airtime.judge import shell
from airtime.judge.free import Free
from airtime.judge.work import Deed, Sort, Work
from airtime.model.states import State


class Standard:
    """Whatever the wanted file runs is work, even an `echo`. If it has only tasks that steer,
    such as EmptyOperator, those are its work."""

    def __init__(self, wanted: Iterable[Work], free: Free) -> None:
        self.free = free
        tries = [work for work in wanted if work.task_id]
        if not tries:
            raise AirtimeError("The file to compare with runs no task, so it sets no standard.")
        tries = [work for work in tries if work.deed.sort is not Sort.STEERING] or tries
        self._jobs = {(work.deed.sort, work.deed.job) for work in tries}
        self._task_ids = {work.task_id for work in tries}
        deeds: dict[str, dict[str, Deed]] = defaultdict(dict)
        for work in tries:
            deeds[work.task_id][self._freed(work).spelling] = self._freed(work)
        self._unchanging = {
            task_id: deed
            for task_id, spellings in deeds.items()
            for deed in spellings.values()
            if len(spellings) == 1 and deed.sort is Sort.COMMAND
        }

    def judged(self, done: Iterable[Work]) -> list[Work]:
        """The work without what is free."""
        return list(self._judged(done))

    def _judged(self, done: Iterable[Work]) -> Iterator[Work]:
        free = self.free
        for work in done:
            deed = self._freed(work)
            if free.python and deed.sort is Sort.CODE and not deed.is_harmless:
                deed = self._replaced_by(work) or deed
            if not self._counts(deed, work.task_id) or (
                work.told_to_fail and not free.keeps_the_time
            ):
                continue
            if free.retries and work.has_failed:
                if work.is_retry:
                    continue
                work = work._replace(outcome=State.FAILED)
            yield work if deed is work.deed else work._replace(deed=deed)

    def _counts(self, deed: Deed, task_id: str) -> bool:
        if deed.sort is Sort.RUN_FAILURE:
            return not self.free.failures
        is_free = deed.is_harmless or (self.free.new_tasks and task_id not in self._task_ids)
        return not is_free or (deed.sort, deed.job) in self._jobs

    def _freed(self, work: Work) -> Deed:
        deed, free = work.deed, self.free
        if deed.sort is not Sort.COMMAND or not (free.text or free.logical_date):
            return deed
        text = re.sub(free.text, "", deed.text) if free.text else deed.text
        for date in filter(None, (work.logical_date, work.due) if free.logical_date else ()):
            text = text.replace(str(date.date()), "{{ ds }}")
        return deed._replace(spelling=shell.spelling_of(text))

    def _replaced_by(self, code: Work) -> Deed | None:
        """The command that a task's Python code is taken for: that of the same task, or the only
        one. It stays marked as code, so that a verdict can say what it has not seen."""
        commands = self._unchanging
        only = next(iter(commands.values()), None) if len(self._jobs) == 1 else None
        command = commands.get(code.task_id, only)
        return command and command._replace(sort=Sort.CODE, text=code.deed.text)

    def key(self, work: Work) -> Hashable:
        free = self.free
        return (
            work.deed.spelling,
            None if free.dag_ids else work.dag_id,
            None if free.task_ids else work.task_id,
            work.pool,
            None if free.when else self.run_of(work),
        )

    def run_of(self, work: Work) -> Hashable:
        """A run that no schedule made is known only by the time of its work."""
        if not work.is_scheduled:
            return None
        return work.due.astimezone(work.zone).date() if self.free.hour else work.due
