"""A slider for the moment at which a running DAG is changed."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from airtime.analysis.compare.change import Change
from airtime.analysis.compare.report import Comparison
from airtime.common import words
from airtime.common.times import When
from airtime.loading.source import AnySource
from airtime.pictures.axis import A_MONDAY
from airtime.pictures.picture import Picture, paragraph
from airtime.timetables.base import Interval
from airtime.widgets.explorer.frame import choice
from airtime.widgets.explorer.panel import Panel

MOST_STEPS = 31  # to each side of the given moment, over one period of the slower schedule
UNITS = [timedelta(minutes=n) for n in (1, 5, 15, 30, 60, 180, 360, 720)]
UNITS += [timedelta(days=n) for n in (1, 7, 28)]


class ChangeExplorer(Panel):
    def __init__(self, change: Change, airflow: str | float) -> None:
        self._change, self._airflow = change, airflow
        step = next((unit for unit in UNITS if change.period <= unit * MOST_STEPS), UNITS[-1])
        steps = max(1, min(MOST_STEPS, change.period // step))
        round_time = change.at - (change.at - A_MONDAY) % step
        moments = sorted({change.at, *(round_time + step * n for n in range(-steps, steps + 1))})
        self._shown = Interval(change.at - 3 * change.period, change.at + 3 * change.period)
        label = "upgrade at (UTC)" if change.is_upgrade else "deploy at (UTC)"
        options = [(f"{moment:%a} {words.moment(moment)}", moment) for moment in moments]
        super().__init__({"at": choice(label, options, change.at)})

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
