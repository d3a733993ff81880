"""Paint shapes as SVG: quick enough for a slider, and it follows JupyterLab's theme."""

from collections.abc import Iterable, Sequence

from airtime.common.markup import escape
from airtime.pictures.shapes import Box, Dot, Ink, Path, Shape

FONTS = "var(--jp-ui-font-family,system-ui,sans-serif)"


def paint(
    layers: Iterable[tuple[float, Sequence[Shape]]], width: float, height: float, alt: str
) -> str:
    body = "".join(
        f'<g transform="translate(0 {top:.1f})">{"".join(map(_shape, shapes))}</g>'
        for top, shapes in layers
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'role="img" aria-label="{escape(alt)}" style="display:block;width:100%;height:auto;'
        f'font-family:{FONTS};font-variant-numeric:tabular-nums">{body}</svg>'
    )


def _style(fill: Ink | None, edge: Ink | None, dashed: bool = False) -> str:
    stroke = f";stroke:{edge.css}" if edge else ""
    return f"fill:{fill.css if fill else 'none'}{stroke}{';stroke-dasharray:4 3' * dashed}"


def _shape(it: Shape) -> str:
    if isinstance(it, Box):
        pick = it.pick and f'data-pick="{escape(it.pick)}" '
        return (
            f'<rect {pick}x="{it.x:.1f}" y="{it.y:.1f}" width="{it.width:.1f}" '
            f'height="{it.height:.1f}" '
            f'rx="{it.radius}" style="{_style(it.fill, it.edge, it.dashed)};'
            f'fill-opacity:{it.opacity}">{it.tip and f"<title>{escape(it.tip)}</title>"}</rect>'
        )
    if isinstance(it, Path):
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in it.points)
        style = f"{_style(it.fill, it.edge, it.dashed)};stroke-width:{it.weight}"
        return f'<poly{"gon" if it.fill else "line"} points="{points}" style="{style}"/>'
    if isinstance(it, Dot):
        style = f"{_style(it.fill, it.edge)};stroke-width:1.3"
        return f'<circle cx="{it.x:.1f}" cy="{it.y:.1f}" r="{it.radius}" style="{style}"/>'
    return (
        f'<text x="{it.x:.1f}" y="{it.y + it.size * 0.35:.1f}" text-anchor="{it.anchor}" '
        f'style="fill:{it.ink.css};font-size:{it.size}px;white-space:pre;pointer-events:none'
        f'{";font-weight:600" * it.bold}{";font-family:monospace" * it.mono}">'
        f"{escape(it.text)}</text>"
    )
