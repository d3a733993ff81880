"""The tabs that show a picture: the same ones as sim.grid(), sim.graph() and sim.gantt()."""

from functools import partial

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.pictures import grid
from airtime.pictures.picture import Picture, paragraph
from airtime.pictures.shapes import MUTED
from airtime.widgets.base import Html, row, show
from airtime.widgets.console.base import BaseConsole, Panel, offer

# ipywidgets reports no clicks on HTML, so a click types what it hit into a hidden box.
ON_CLICK = (
    "const hit = event.target.closest('[data-pick]');"
    "const box = this.closest('.airtime-console').querySelector('.airtime-pick input');"
    "if (hit) { box.value = hit.dataset.pick; box.dispatchEvent(new Event('change', "
    "{bubbles: true})); }"
)


class PictureTab(Panel):
    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.html = Html()
        self.box.children = [self.html]

    def picture(self) -> Picture:
        raise NotImplementedError

    def still(self) -> Picture:
        try:
            return self.picture()
        except AirtimeError as error:
            return paragraph(str(error))

    def paint(self) -> None:
        self.html.show(self.still().html())


class Grid(PictureTab):
    title = "Grid"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.pick = w.Text(layout={"display": "none"}).add_class("airtime-pick")
        console.watch(self.pick, self._picked)
        self._pages = row(
            console.button("◀ Older runs", partial(self._turn_page, -1), repeatable=True),
            console.button("Newer runs ▶", partial(self._turn_page, 1), repeatable=True),
        )
        self.box.children = [self._pages, self.html, self.pick]

    @property
    def _columns(self) -> int:
        return self.console.web_ui.grid_runs

    def picture(self) -> Picture:
        console, sim, dag = self.console, self.console.sim, self.console.row
        picture = sim.view(grid.grid, dag, console.chosen_run, console.task.value, self._columns)
        notes = [*filter(None, [dag.no_answer]), *sim.notes_on(dag)]
        return sum((paragraph(note, MUTED) for note in notes), picture)

    def paint(self) -> None:
        console, why = self.console, markup.para(self._why_selected(), "aside")
        show(self._pages, bool(console.dag.value) and len(console.row.runs) > self._columns)
        self.html.show(f'<div onclick="{ON_CLICK}">{self.still().html()}</div>{why}')

    def _why_selected(self) -> str:
        """A sentence on the selected run, and one on the selected task."""
        console = self.console
        run, task_id = console.dag.value and console.chosen_run, console.task.value
        if not run or not console.explains:
            return ""
        why = partial(console.sim.why, console.dag.value, run=run.run_id)
        sentences = [why().sentences[0]]
        if task_id in run.tasks:
            sentences.append(why(task_id=task_id).sentences[0])
            if (tries := run.tasks[task_id].try_number) > 1:
                sentences.append(f"This is try {tries} of {task_id} in this run.")
        elif task_id:
            sentences.append(f"This run has no instance of {task_id}.")
        return " ".join(sentences)

    def _turn_page(self, pages: int) -> None:
        runs = self.console.sim.view(grid.in_order, self.console.row)
        chosen = self.console.chosen_run
        place = runs.index(chosen) + pages * self._columns if chosen else 0
        self.console.run.value = runs[min(max(place, 0), len(runs) - 1)].run_id

    def _picked(self) -> None:
        number, _, task = self.pick.value.partition(":")
        console, self.pick.value = self.console, ""
        for run in console.row.runs.values():
            if str(run.number) == number:
                console.run.value = run.run_id
                offer(console.task, console.task.options, task)


class Graph(PictureTab):
    title = "Graph"

    def picture(self) -> Picture:
        return self.console.sim.graph(self.console.row.dag_id, self.console.run.value)


class Gantt(PictureTab):
    title = "Gantt"

    def picture(self) -> Picture:
        return self.console.sim.gantt(*self.console.target)
