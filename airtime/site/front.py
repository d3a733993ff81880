"""The front page: what this is, a diagram from the simulator, and the ways in."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import jinja2

from airtime.common.times import DAY
from airtime.course.lessons import LESSONS, ROUTES
from airtime.pictures import svg, timeline
from airtime.pictures.shapes import PHONE
from airtime.reporting.ledger import ledger
from airtime.simulation.door import Simulation
from airtime.site import pages
from airtime.site.pages import Notebook
from airtime.versions import VERSIONS
from airtime.widgets.explorer.model import EXAMPLE

START = datetime(2024, 1, 1, tzinfo=UTC)
NOW = datetime(2024, 1, 3, 9, tzinfo=UTC)
FIRST_PUZZLE = "It was switched on this Thursday. Why did it load Wednesday?"


class Link(NamedTuple):
    address: str
    title: str
    number: str = ""
    puzzle: str = ""


class Panel(NamedTuple):
    version: str
    svg: str
    latest_date: datetime


def front_page(notebooks: Mapping[str, Notebook]) -> str:
    """`notebooks` has every page, by name. The puzzles are those of the first lesson's table."""
    table = "\n".join(cell["source"] for cell in notebooks[LESSONS[0]]["cells"])
    puzzles = {LESSONS[0]: FIRST_PUZZLE, **dict(re.findall(r"\((\w+)\.ipynb\) \| (.+) \|", table))}
    links = {
        name: Link(f"{name}.ipynb", pages.title(notebook) or name)
        for name, notebook in notebooks.items()
    }
    lessons = [links.pop(name)._replace(number=name[:2], puzzle=puzzles[name]) for name in LESSONS]
    template = Path(__file__).with_name("front.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(template).render(
        panels=list(_panels()),
        now=NOW,
        lessons=lessons,
        routes={need: [lessons[number] for number in route] for need, route in ROUTES.items()},
        paste=links.pop(pages.PASTE),
        teachers=list(links.values()),
    )


def _panels() -> Iterator[Panel]:
    """The explorer's own example, switched on from its start_date."""
    axis = timeline.axis_over((START - DAY / 4, NOW + DAY / 4), UTC, PHONE)
    for version in VERSIONS:
        sim = Simulation(version.name, START, {"core.dags_are_paused_at_creation": False})
        sim.deploy(EXAMPLE)
        (row,) = sim.db.dags.values()
        sim.run_until(NOW)
        runs = [[line] for line in sim.view(ledger, row) if line.run]
        chart = sim.view(timeline.chart, row, runs, axis, 3)
        drawing = sim.view(timeline.head, row, axis) + chart + axis.foot()
        yield Panel(str(version), svg.paint(replace(drawing, width=PHONE)), runs[-1][0].date)
