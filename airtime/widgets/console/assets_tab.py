"""The Assets tab (on Airflow 2, Datasets): who updates each, who waits, and what has happened."""

from collections.abc import Iterator

import ipywidgets as w

from airtime.common import markup, words
from airtime.model.rows import AssetEvent, DagRow
from airtime.pictures.picture import Picture, paragraph
from airtime.reporting.asset_uses import asset_uses
from airtime.widgets.base import Html, labelled, row, show
from airtime.widgets.console.base import BaseConsole, Panel, offer
from airtime.widgets.console.table import Table

MOST_EVENTS = 8


class Assets(Panel):
    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.asset = labelled(w.Dropdown, "", tooltip="The asset to update")
        self.html = Html()
        update = console.button(
            "Update", self._update, repeatable=True, tooltip="Record an update by hand"
        )
        self._form = row(self.asset, update)
        self.box.children = [self._form, self.html]

    @property
    def _noun(self) -> str:
        return self.console.web_ui.asset_noun

    def label(self) -> str:
        return f"{self._noun.title()}s"

    def has_content(self) -> bool:
        return bool(self.console.sim.db.assets)

    def _update(self) -> None:
        self.console.do(lambda sim: sim.update_asset(self.asset.value))

    def paint(self) -> None:
        self.asset.description = self._noun.title()
        offer(self.asset, list(self.console.sim.db.assets))
        show(self._form, self.has_content())
        tables = "<br>".join(table.html() for table in self._tables() if table.rows)
        nothing = markup.para(f"No DAG names any {self._noun}.")
        self.html.show(tables + self._over_time().html() if tables else nothing)

    def _over_time(self) -> Picture:
        """The producers and the consumers of every asset, on one time axis."""
        uses = self.console.sim.view(asset_uses)
        dag_ids = [dag_id for use in uses for dag_id, _ in use.producers]
        dag_ids += (dag.dag_id for use in uses for dag in use.consumers)
        return (
            self.console.sim.across(*dag_ids)
            if dag_ids and self.console.explains
            else paragraph("")
        )

    def _tables(self) -> Iterator[Table]:
        sim = self.console.sim
        assets = [
            (
                use.uri,
                ", ".join(map(".".join, use.producers)) or "no task",
                ", ".join(dag.dag_id for dag in use.consumers) or "no DAG",
                f"{len(use.events):,}",
            )
            for use in sim.view(asset_uses)
        ]
        yield Table((self._noun, "producers", "consumers", "updates"), assets)
        queues = [self._queue(dag) for dag in sim.db.dags.values() if dag.dag.assets]
        yield Table(("consumer", "waits for", "in its queue", "not in its queue"), queues)
        events = [_event(event) for event in reversed(sim.db.asset_events[-MOST_EVENTS:])]
        yield Table(("updated at (UTC)", self._noun, "by", "consumed by"), events)

    def _queue(self, dag: DagRow) -> tuple[str, ...]:
        uri_of = self.console.sim.db.uri_of
        missing = (asset for asset in dag.awaited_since if uri_of(asset) not in dag.asset_queue)
        return (
            dag.dag_id + " (paused)" * dag.is_paused + " (no file)" * (not dag.listed),
            str(dag.dag.assets),
            ", ".join(dag.asset_queue) or "nothing",
            ", ".join(map(str, missing)) or "nothing",
        )

    def still(self) -> Picture:
        return paragraph("".join(table.text() for table in self._tables())) + self._over_time()


def _event(event: AssetEvent) -> tuple[str, ...]:
    source = event.source
    runs = (f"{run.owner.dag_id} {run}" for run in event.started_runs if not run.is_deleted)
    return (
        words.moment(event.timestamp),
        event.uri,
        f"{source.run.owner.dag_id}.{source.task_id}" if source else "someone outside Airflow",
        ", ".join(runs) or "no run",
    )
