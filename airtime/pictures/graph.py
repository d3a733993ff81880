"""The Graph: tasks and their arrows, coloured by one run."""

import math
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from airtime.model.definitions import Dag
from airtime.model.rows import DagRow, Run
from airtime.pictures import states
from airtime.pictures.grid import missing_page
from airtime.pictures.packing import pack
from airtime.pictures.picture import Picture, heading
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
)
from airtime.scheduler.installation import Installation

HEIGHT, GAP = 38, 34
Node = str | tuple[str, int]  # a task, or a bend in the arrows that leave one


class Plan(NamedTuple):
    centres: dict[Node, Point]
    width: float  # of each task's box
    arrows: list[list[Point]]
    height: float


def graph(airflow: Installation, row: DagRow, run: Run | None) -> Picture:
    """With DAG versions it shows the run's own version. Without, always the latest parse."""
    if error := missing_page(airflow, row):
        return error
    dag, source = row.dag, "The DAG as last parsed"
    if run and airflow.version.has_dag_versions:
        used = (ti.version for ti in run.tasks.values())
        version = max(used, key=lambda used_version: used_version.number, default=run.version)
        dag, source = version.dag, f"DAG version {version.number}"
    found = {name: ti.state if run and (ti := run.tasks.get(name)) else None for name in dag.tasks}
    told = " ".join(
        f"{n} ({states.name(found[n])}) leads to {', '.join(t.downstream) or 'nothing'}."
        for n, t in dag.tasks.items()
    )

    def draw(room: int) -> Drawing:
        centres, width, lines, height = _in_layers(dag, room) or _in_a_column(dag, room)
        shapes = [shape for line in lines for shape in _arrow(line)]
        for name, task in dag.tasks.items():
            x, y, state = centres[name][0] - width / 2, centres[name][1], found[name]
            ink = states.ink(state)
            shapes.append(Box(x, y - HEIGHT / 2, width, HEIGHT, ink, ink, 0.1, radius=5, tip=name))
            shapes += states.cell(state, x + 7, y)
            shapes.append(Text(x + 30, y - 8, fit(name, width - 34)))
            detail = states.name(state) if run else task.operator
            shapes.append(Text(x + 30, y + 9, fit(detail, width - 34, 11), MUTED, size=11))
        return Drawing.of(shapes, height, told)

    title = heading(
        f"{airflow.version} · Graph of {row.dag_id}", f"{source}{f', in {run}' if run else ''}."
    )
    return (title + Picture.of(draw)).fixed()


def _box_width(dag: Dag, room: int) -> float:
    return min(300, room - 50, max([150, *(measure(name) + 42 for name in dag.tasks)]))


def _in_layers(dag: Dag, room: int) -> Plan | None:
    """From left to right if that fits, or else from top to bottom if that does."""
    (layers, routes), width = _layers(dag), _box_width(dag, room)
    across = len(layers) * (width + GAP) - GAP <= room - 6
    centres, size = _place(layers, width, across)
    dx, dy = (width / 2, 0) if across else (0, HEIGHT / 2)
    paths = ([centres[node] for node in route] for route in routes)
    lines = [[(x + s * dx, y + s * dy) for x, y in path for s in (-1, 1)][1:-1] for path in paths]
    return Plan(centres, width, lines, size[1]) if size[0] <= room else None


def _in_a_column(dag: Dag, room: int) -> Plan:
    """One task below another. Their arrows run down tracks on the left, one for each parent."""
    rows = {name: number for number, name in enumerate(dag.tasks)}
    parents = {name: task.downstream for name, task in dag.tasks.items() if task.downstream}
    tracks = pack((rows[name], max(rows[it] for it in below)) for name, below in parents.items())
    width, needed = _box_width(dag, room), max(tracks, default=0) + 1
    step = min(12, (room - width - 20) / needed)
    left = 16 + step * needed
    middles = {name: 2 + HEIGHT / 2 + (HEIGHT + 8) * number for name, number in rows.items()}
    lines = []
    for (name, children), track in zip(parents.items(), tracks, strict=True):
        x, start = left - 14 - step * track, middles[name] + 9
        ends = (middles[child] - 9 for child in children)
        lines += [[(left, start), (x, start), (x, end), (left, end)] for end in ends]
    centres: dict[Node, Point] = {name: (left + width / 2, y) for name, y in middles.items()}
    return Plan(centres, width, lines, (HEIGHT + 8) * len(rows))


def _layers(dag: Dag) -> tuple[list[list[Node]], list[list[Node]]]:
    """Each task goes one layer past its last parent. A longer arrow bends once in each layer."""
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


def _place(layers: list[list[Node]], width: float, across: bool) -> tuple[dict[Node, Point], Point]:
    along, beside = (width, HEIGHT) if across else (HEIGHT, width)
    gap = GAP if across else 18
    sizes = [[beside + 8 if isinstance(node, str) else 14 for node in layer] for layer in layers]
    widest = max(map(sum, sizes))
    centres = {}
    for number, (layer, size) in enumerate(zip(layers, sizes, strict=True)):
        edge = (widest - sum(size)) / 2
        for node, room in zip(layer, size, strict=True):
            a, b = 2 + number * (along + gap) + along / 2, 2 + edge + room / 2
            centres[node], edge = (a, b) if across else (b, a), edge + room
    length = len(layers) * (along + gap) - gap + 6
    return centres, (length, widest + 6) if across else (widest + 6, length)


def _arrow(points: list[Point]) -> Iterator[Shape]:
    (x0, y0), (x, y) = points[-2:]
    angle = math.atan2(y - y0, x - x0)
    barbs = [
        (x - 8 * math.cos(angle + turn), y - 8 * math.sin(angle + turn)) for turn in (-0.4, 0.4)
    ]
    yield Path(points, GREY, 1.2)
    yield Path([(x, y), *barbs], fill=GREY)
