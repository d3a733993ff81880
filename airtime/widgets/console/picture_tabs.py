"""The tabs that show a picture: the same ones as sim.grid(), sim.graph() and sim.gantt()."""

from functools import partial

import ipywidgets as w

from airtime.common import markup
from airtime.common.errors import AirtimeError
from airtime.pictures import grid
from airtime.pictures.picture import Picture, paragraph
from airtime.pictures.shapes import MUTED
from airtime.widgets.base import Html, checkbox, row, show
from airtime.widgets.console.base import ALL_COPIES, BaseConsole, Panel, offer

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


class TasksTab(PictureTab):
    """A picture that can open the mapped tasks into their copies."""

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.opened = checkbox("show the copies of mapped tasks")
        console.watch(self.opened, console.paint)
        self.box.children = [self.opened, self.html]

    def _offer_to_open(self) -> None:
        runs = self.console.row.runs.values() if self.console.dag.value else ()
        show(self.opened, any(run.copies for run in runs))

    def paint(self) -> None:
        self._offer_to_open()
        super().paint()


class Grid(TasksTab):
    title = "Grid"

    def __init__(self, console: BaseConsole) -> None:
        super().__init__(console)
        self.pick = w.Text(layout={"display": "none"}).add_class("airtime-pick")
        console.watch(self.pick, self._picked)
        self._pages = row(
            console.button("◀ Older runs", partial(self._turn_page, -1), repeatable=True),
            console.button("Newer runs ▶", partial(self._turn_page, 1), repeatable=True),
        )
        self.box.children = [self._pages, self.opened, self.html, self.pick]

    @property
    def _columns(self) -> int:
        return self.console.web_ui.grid_runs

    def picture(self) -> Picture:
        console, sim, dag = self.console, self.console.sim, self.console.row
        chosen = console.chosen_run, console.task.value
        picture = sim.view(grid.grid, dag, *chosen, self._columns, self.opened.value)
        notes = [*filter(None, [dag.no_answer]), *sim.notes_on(dag)]
        return sum((paragraph(note, MUTED) for note in notes), picture)

    def paint(self) -> None:
        console, why = self.console, markup.para(self._why_selected(), "aside")
        self._offer_to_open()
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
        if run.instances_of(task_id):
            sentences.append(why(task_id=task_id, map_index=console.map_index).sentences[0])
            ti, *others = console.chosen_instances()
            if not others and ti.try_number > 1:
                sentences.append(f"This is try {ti.try_number} of {ti.name} in this run.")
        elif task_id:
            sentences.append(f"This run has no instance of {task_id}.")
        return " ".join(sentences)

    def _turn_page(self, pages: int) -> None:
        runs = self.console.sim.view(grid.in_order, self.console.row)
        chosen = self.console.chosen_run
        place = runs.index(chosen) + pages * self._columns if chosen else 0
        self.console.run.value = runs[min(max(place, 0), len(runs) - 1)].run_id

    def _picked(self) -> None:
        number, _, cell = self.pick.value.partition(":")
        task, _, index = cell.partition(":")
        console, self.pick.value = self.console, ""
        for run in console.row.runs.values():
            if str(run.number) == number:
                console.run.value = run.run_id
                offer(console.task, console.task.options, task)
                offer(console.copy, console.copy.options, int(index or ALL_COPIES))


class Graph(TasksTab):
    title = "Graph"

    def picture(self) -> Picture:
        console = self.console
        return console.sim.graph(console.row.dag_id, console.run.value, copies=self.opened.value)


class Gantt(PictureTab):
    title = "Gantt"

    def picture(self) -> Picture:
        return self.console.sim.gantt(*self.console.target)
