"""The HTML files of the site."""

import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from airtime.course.lessons import ROUTES
from airtime.site import cells
from airtime.site.pages import FRONT, Page

FIRST_PUZZLE = "The job is meant to run at midnight. Why did it start at 09:00?"


def render(pages: Sequence[Page], head: str) -> dict[str, str]:
    """By file name. `head` has the tags for the stylesheet, the script and its settings."""
    lessons, tools, teachers = [
        [page for page in pages if page.kind == kind] for kind in ("lesson", "tool", "teacher")
    ]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(head=head, lessons=lessons, tools=tools, teachers=teachers)
    blocks = {page.name: cells.blocks(page, pages) for page in pages}
    files = {
        f"{page.name}.html": environment.get_template("templates/page.html").render(
            name=page.name, page=page, blocks=blocks[page.name], previous=previous, next=following
        )
        for group in (lessons + tools, teachers)
        for previous, page, following in zip(
            [None, *group], group, [*group[1:], None], strict=False
        )
    }
    first = lessons[0]
    files[f"{FRONT}.html"] = environment.get_template("templates/front.html").render(
        name=FRONT,
        figure=next(block.output for block in blocks[first.name] if block.output),
        routes={need: [lessons[number] for number in route] for need, route in ROUTES.items()},
        puzzles=_puzzles(first),
    )
    return files


def _puzzles(first: Page) -> dict[str, str]:
    """The first lesson has a table of the others."""
    text = "\n".join(cell["source"] for cell in first.cells)
    return {first.name: FIRST_PUZZLE, **dict(re.findall(r"\((\w+)\.ipynb\) \| (.+) \|", text))}
