"""The Pools tab: each pool's slots, who holds them, who waits, and a form to set or create one."""

from collections import Counter
from collections.abc import Iterator

import ipywidgets as w

from airtime.common import words
from airtime.common.errors import AirtimeError
from airtime.model.definitions import DEFAULT_POOL
from airtime.model.rows import Pool, TaskInstance
from airtime.pictures.picture import Picture, paragraph
from airtime.reporting.pools import pool_uses, waiting_for_slots
from airtime.widgets.base import Html, checkbox, labelled, row, show
from airtime.widgets.console.base import BaseConsole, Panel, offer
from airtime.widgets.console.table import Table

HEAD = ("pool", "slots", "taken", "held by", "waiting, in order")
NEW = "Create a new pool…"
MOST_NAMED = 4


class Pools(Panel):
    title = "Pools"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.pool = labelled(w.Dropdown, "Pool")
        self.name = labelled(w.Text, "Name", "200px")
        self.slots = labelled(w.IntText, "Slots", "120px")
        self.include_deferred = checkbox("deferred tasks take slots")
        self.html = Html()
        self._filled_from: tuple[str, Pool | None] | None = None
        console.watch(self.pool, console.paint)
        save = console.button("Set pool", self._save, tooltip="-1 slots means no limit")
        form = row(self.pool, self.name, self.slots, self.include_deferred, save)
        self.box.children = [form, self.html]

    def has_content(self) -> bool:
        return self._names() != [DEFAULT_POOL] or any(
            call.method == "set_pool" for call in self.console.sim.calls
        )

    def _names(self) -> list[str]:
        """The pools that tasks ask for, whether they exist or not, and then the others.

        Airflow's own page lists only those that exist.
        """
        sim = self.console.sim
        tasks = [task for dag in sim.db.dags.values() for task in dag.dag.tasks.values()]
        names = dict.fromkeys([*(task.pool for task in tasks), *sim.db.pools])
        listed = (name for name in names if self.console.explains or name in sim.db.pools)
        return sorted(listed, key=lambda name: name == DEFAULT_POOL)

    def _lines(self) -> Iterator[tuple[str, ...]]:
        sim = self.console.sim
        uses = {use.name: use for use in sim.view(pool_uses)}
        for name in self._names():
            if use := uses.get(name):
                slots = "no limit" if use.pool.slots < 0 else str(use.pool.slots)
                taken = sum(ti.task.pool_slots for ti in use.holders)
                yield name, slots, str(taken), _who(use.holders), _who(use.waiting)
            else:
                waiting = [ti for ti in sim.view(waiting_for_slots) if ti.task.pool == name]
                yield name, "no such pool", "0", _who([]), _who(waiting)

    def paint(self) -> None:
        offer(self.pool, [*self._names(), NEW])
        show(self.name, self.pool.value == NEW)
        self._fill_form()
        self.html.show(Table(HEAD, [*self._lines()]).html() + self._over_time().html())

    def _over_time(self) -> Picture:
        """This picture names a deadlock, so it is an explanation."""
        shown = self.console.explains and self.pool.value != NEW
        return self.console.sim.slots(self.pool.value) if shown else paragraph("")

    def _fill_form(self) -> None:
        """What the learner has typed stays, until the pool changes or another is chosen."""
        pool = self.console.sim.db.pools.get(self.pool.value)
        if self._filled_from != (self.pool.value, pool):
            self._filled_from = (self.pool.value, pool)
            self.slots.value, self.include_deferred.value = pool or Pool(1)

    def _save(self) -> None:
        name = self.name.value.strip() if self.pool.value == NEW else self.pool.value
        if not name:
            raise AirtimeError('Type the name of the new pool in "Name" first.')
        new = Pool(self.slots.value, self.include_deferred.value)
        if self.console.sim.db.pools.get(name) == new:
            raise AirtimeError(f"{name} already has these settings.")
        self.console.do(lambda sim: sim.set_pool(name, *new))
        offer(self.pool, self.pool.options, name)

    def still(self) -> Picture:
        return paragraph(Table(HEAD, [*self._lines()]).text()) + self._over_time()


def _who(instances: list[TaskInstance]) -> str:
    counts = Counter(f"{ti.run.owner.dag_id}.{ti.task_id}" for ti in instances)
    names = [name + f" ({count} runs)" * (count > 1) for name, count in counts.items()]
    if rest := names[MOST_NAMED:]:
        names[MOST_NAMED:] = [words.count(len(rest), "other task")]
    return ", ".join(names) or "nobody"
