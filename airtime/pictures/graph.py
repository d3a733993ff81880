"""The Graph: tasks and their arrows, coloured by one run."""

import math
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from airtime.model.definitions import Dag, Task
from airtime.model.rows import DagRow, Run
from airtime.pictures import states, task_marks
from airtime.pictures.grid import missing_page
from airtime.pictures.packing import pack
from airtime.pictures.picture import Picture, heading, legend
from airtime.pictures.shapes import (
    GREY,
    MUTED,
    Box,
    Drawing,
    Path,
    Point,
    Shape,
    Text,
    fit,
    measure,
    wrap,
)
from airtime.reporting import copies
from airtime.reporting.copies import UNKNOWN, Copies
from airtime.scheduler.installation import Installation

HEIGHT, GAP = 38, 34
LINE, ROW = 14, 22  # a further line of a summary, and a row of copies
Node = str | tuple[str, int]  # a task, or a bend in the arrows that leave one
Heights = Mapping[Node, float]  # of each task's box


class Plan(NamedTuple):
    centres: dict[Node, Point]
    arrows: list[list[Point]]
    height: float


class Card(NamedTuple):
    """What the box of one task shows."""

    label: str
    instances: Copies
    detail: str
    rows: list[tuple[str, Copies]]  # its copies, if it is open

    @property
    def width(self) -> float:
        summary = [self.detail] * copies.are_expanded(self.instances)
        small = (measure(text, 11) + 38 for text in (*summary, *(text for text, _ in self.rows)))
        return max([measure(self.label) + 42, *small])

    def lines(self, width: float) -> list[str]:
        """A summary of copies is never cut short."""
        if copies.are_expanded(self.instances):
            return wrap(self.detail, width - 34, 11)
        return [fit(self.detail, width - 34, 11)]

    def height(self, width: float) -> float:
        return HEIGHT + LINE * (len(self.lines(width)) - 1) + ROW * len(self.rows)

    def shapes(self, centre: Point, width: float) -> Iterator[Shape]:
        height, state = self.height(width), copies.overall(self.instances)
        x, top, ink = centre[0] - width / 2, centre[1] - height / 2, states.ink(state)
        yield Box(x, top, width, height, ink, ink, 0.1, state == UNKNOWN, 5, self.label)
        yield from task_marks.cell(self.instances, x + 7, top + HEIGHT / 2)
        yield Text(x + 30, top + 11, fit(self.label, width - 34))
        for number, line in enumerate(self.lines(width)):
            yield Text(x + 30, top + 28 + LINE * number, line, MUTED, size=11)
        for number, (text, some) in enumerate(self.rows):
            y = top + height - ROW * (len(self.rows) - number - 0.5) - 1
            yield from task_marks.cell(some, x + 7, y, text)
            yield Text(x + 30, y, fit(text, width - 34, 11), size=11)


def _card(task: Task, run: Run | None, is_open: bool) -> Card:
    instances = run.instances_of(task.task_id) if run else ()
    by_index = {ti.map_index: ti for ti in instances if is_open}
    rows: list[tuple[str, Copies]] = []
    for indexes in task_marks.folded(by_index, lambda index: by_index[index].state):
        some = [by_index[index] for index in indexes]
        told = copies.summary(some) if len(copies.tally(some)) > 1 else states.name(some[0].state)
        rows.append((f"{task_marks.numbered(indexes)}: {told}", some))
    detail = copies.summary(instances) if run else task.operator
    return Card(task_marks.label(task, instances), instances, detail, rows)


def graph(
    airflow: Installation, row: DagRow, run: Run | None, opened: bool | str = False
) -> Picture:
    """With DAG versions it shows the run's own version. Without, always the latest parse."""
    if error := missing_page(airflow, row):
        return error
    dag, source = row.dag, "The DAG as last parsed"
    if run and airflow.version.has_dag_versions:
        used = (ti.version for ti in run.tasks.values())
        version = max(used, key=lambda used_version: used_version.number, default=run.version)
        dag, source = version.dag, f"DAG version {version.number}"
    open_ones = task_marks.opened(opened, dag.tasks)
    cards = {name: _card(task, run, name in open_ones) for name, task in dag.tasks.items()}
    told = " ".join(
        f"{card.label} ({copies.summary(card.instances)}) leads to "
        f"{', '.join(dag.tasks[name].downstream) or 'nothing'}."
        + "".join(f" Its {text}." for text, _ in card.rows)
        for name, card in cards.items()
    )

    def draw(room: int) -> Drawing:
        width = min(300, room - 50, max([150, *(card.width for card in cards.values())]))
        heights: Heights = {name: card.height(width) for name, card in cards.items()}
        plan = _in_layers(dag, room, width, heights) or _in_a_column(dag, room, width, heights)
        shapes = [shape for line in plan.arrows for shape in _arrow(line)]
        for name, card in cards.items():
            shapes += card.shapes(plan.centres[name], width)
        return Drawing.of(shapes, plan.height, told)

    title = heading(
        f"{airflow.version} · Graph of {row.dag_id}", f"{source}{f', in {run}' if run else ''}."
    )
    picture, keys = title + Picture.of(draw), task_marks.keys(dag.tasks.values())
    picture = picture + legend(keys) if keys else picture
    return (picture + task_marks.caveat([run] if run else [])).fixed()


def _in_layers(dag: Dag, room: int, width: float, heights: Heights) -> Plan | None:
    """From left to right if that fits, or else from top to bottom if that does."""
    layers, routes = _layers(dag)
    across = len(layers) * (width + GAP) - GAP <= room - 6
    centres, size = _place(layers, width, heights, across)
    depths = {node: _tallest(layer, heights) for layer in layers for node in layer}

    def ends(node: Node) -> list[Point]:
        x, y = centres[node]
        dx, dy = (width / 2, 0.0) if across else (0.0, depths[node] / 2)
        return [(x - dx, y - dy), (x + dx, y + dy)]

    lines = [[point for node in route for point in ends(node)][1:-1] for route in routes]
    if not across:  # a box that is shorter than its layer needs a longer arrow
        for line, (first, *_, last) in zip(lines, routes, strict=True):
            if gap := (depths[first] - heights[first]) / 2:
                line.insert(0, (line[0][0], line[0][1] - gap))
            if gap := (depths[last] - heights[last]) / 2:
                line.append((line[-1][0], line[-1][1] + gap))
    return Plan(centres, lines, size[1]) if size[0] <= room else None


def _tallest(layer: list[Node], heights: Heights) -> float:
    return max((heights.get(node, HEIGHT) for node in layer), default=HEIGHT)


def _in_a_column(dag: Dag, room: int, width: float, heights: Heights) -> Plan:
    """One task below another. Their arrows run down tracks on the left, one for each parent."""
    rows = {name: number for number, name in enumerate(dag.tasks)}
    parents = {name: task.downstream for name, task in dag.tasks.items() if task.downstream}
    tracks = pack((rows[name], max(rows[it] for it in below)) for name, below in parents.items())
    needed = max(tracks, default=0) + 1
    step = min(12, (room - width - 20) / needed)
    left = 16 + step * needed
    tops = list(accumulate((heights[name] + 8 for name in rows), initial=0.0))
    middles = {name: 2 + tops[number] + heights[name] / 2 for name, number in rows.items()}
    lines = []
    for (name, children), track in zip(parents.items(), tracks, strict=True):
        x, start = left - 14 - step * track, middles[name] + 9
        ends = (middles[child] - 9 for child in children)
        lines += [[(left, start), (x, start), (x, end), (left, end)] for end in ends]
    centres: dict[Node, Point] = {name: (left + width / 2, y) for name, y in middles.items()}
    return Plan(centres, lines, tops[-1])


def _layers(dag: Dag) -> tuple[list[list[Node]], list[list[Node]]]:
    """Each task goes one layer past its last parent. A longer arrow depths once in each layer."""
    depth: dict[str, int] = {}
    for name, task in dag.tasks.items():
        depth[name] = max((depth[parent] + 1 for parent in task.upstream), default=0)
    layers: list[list[Node]] = [[] for _ in range(max(depth.values(), default=0) + 1)]
    parents: dict[Node, list[Node]] = {name: [] for name in dag.tasks}
    routes: list[list[Node]] = []
    for name, task in dag.tasks.items():
        for child in task.downstream:
            routes.append([name, *((name, n) for n in range(depth[name] + 1, depth[child])), child])
            for above, below in pairwise(routes[-1]):
                parents.setdefault(below, []).append(above)
    for node in parents:
        layers[depth[node] if isinstance(node, str) else node[1]].append(node)
    for previous, layer in pairwise(layers):
        place = {node: number for number, node in enumerate(previous)}
        layer.sort(key=lambda node, place=place: fmean(place[parent] for parent in parents[node]))  # type: ignore[misc]
    return layers, routes


def _place(
    layers: list[list[Node]], width: float, heights: Heights, across: bool
) -> tuple[dict[Node, Point], Point]:
    beside = {node: (height if across else width) + 8 for node, height in heights.items()}
    gap = GAP if across else 18
    sizes = [[beside.get(node, 14) for node in layer] for layer in layers]
    widest = max(map(sum, sizes))
    centres, start = {}, 0.0
    for layer, size in zip(layers, sizes, strict=True):
        edge, along = (widest - sum(size)) / 2, width if across else _tallest(layer, heights)
        for node, room in zip(layer, size, strict=True):
            a, b = 2 + start + along / 2, 2 + edge + room / 2
            centres[node], edge = (a, b) if across else (b, a), edge + room
        start += along + gap
    length = start - gap + 6
    return centres, (length, widest + 6) if across else (widest + 6, length)


def _arrow(points: list[Point]) -> Iterator[Shape]:
    (x0, y0), (x, y) = points[-2:]
    angle = math.atan2(y - y0, x - x0)
    barbs = [
        (x - 8 * math.cos(angle + turn), y - 8 * math.sin(angle + turn)) for turn in (-0.4, 0.4)
    ]
    yield Path(points, GREY, 1.2)
    yield Path([(x, y), *barbs], fill=GREY)
