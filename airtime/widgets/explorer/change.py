"""A slider for the moment at which a running DAG is changed."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

import ipywidgets as w

from airtime.analysis.compare.change import Change
from airtime.analysis.compare.report import Comparison
from airtime.common import words
from airtime.common.times import When
from airtime.loading.source import AnySource
from airtime.pictures.picture import Picture, paragraph
from airtime.timetables.base import Interval
from airtime.widgets.explorer.panel import Panel, choice

STEPS = 24  # to each side of the given moment, over one period of the slower schedule
MINUTE = timedelta(minutes=1)
STYLE = """<style>
.airtime-change .airtime-top { height: 56px; }
.airtime-change .airtime-choices { flex-basis: 66%; }
</style>"""  # one slider with many steps


class ChangeExplorer(Panel):
    def __init__(self, change: Change, airflow: str | float) -> None:
        self._change, self._airflow = change, airflow
        step = max(1, change.period / STEPS // MINUTE) * MINUTE
        moments = [change.at + step * number for number in range(-STEPS, STEPS + 1)]
        self._shown = Interval(change.at - 3 * change.period, change.at + 3 * change.period)
        label = "upgrade at (UTC)" if change.is_upgrade else "deploy at (UTC)"
        options = [(words.moment(moment), moment) for moment in moments]
        super().__init__({"at": choice(label, options, change.at)})
        self.add_class("airtime-change")
        self.children += (w.HTML(STYLE, layout={"display": "none"}),)

    def code(self) -> str:
        at = self.controls["at"].value
        moment = f"{at.date()} {words.clock(at)}"
        return f'airtime.compare(old, new, "{moment}", "{self._airflow}")'

    def diagram(self) -> Picture:
        found = Comparison(replace(self._change, at=self.controls["at"].value))
        said = "\n".join([*found.findings(), *found.advice()])
        return found.picture(self._shown) + paragraph(words.printable(said))


def explore_change(
    old: AnySource,
    new: AnySource,
    at: When,
    airflow: str | float = "3.3",
    *,
    dag_id: str | None = None,
    config: Mapping[str, object] | None = None,
    variables: Mapping[str, Any] | None = None,
) -> ChangeExplorer:
    """`compare`, with a slider for the moment of the change."""
    return ChangeExplorer(Change.of(old, new, at, airflow, dag_id, config, variables), airflow)
