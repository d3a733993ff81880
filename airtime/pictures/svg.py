"""Paint shapes as SVG: quick enough for a slider, and it follows JupyterLab's theme."""

from airtime.common.markup import escape
from airtime.pictures.shapes import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    Box,
    Dot,
    Drawing,
    Ink,
    Path,
    Shape,
)

FONTS = "var(--jp-ui-font-family,system-ui,sans-serif)"
# Words need more contrast than marks do, so a page may give them a shade that suits its theme.
SHADED = {
    BLUE: "blue",
    ORANGE: "orange",
    PURPLE: "purple",
    GREY: "grey",
    GREEN: "green",
    RED: "red",
}


def paint(drawing: Drawing) -> str:
    width, height, alt = drawing.width, drawing.height, drawing.alt
    body = "".join(
        f'<g transform="translate(0 {top:.1f})">{"".join(map(_shape, shapes))}</g>'
        for top, shapes in drawing.layers
    )
    about = f'role="img" aria-label="{escape(alt)}"' if alt else 'aria-hidden="true"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'{about} style="display:block;width:100%;height:auto;'
        f'font-family:{FONTS};font-variant-numeric:tabular-nums">{body}</svg>'
    )


def _style(fill: Ink | None, edge: Ink | None, dashed: bool = False) -> str:
    stroke = f";stroke:{edge.css}" if edge else ""
    return f"fill:{fill.css if fill else 'none'}{stroke}{';stroke-dasharray:4 3' * dashed}"


def _shape(shape: Shape) -> str:
    if isinstance(shape, Box):
        pick = shape.pick and f'data-pick="{escape(shape.pick)}" '
        tip = shape.tip and f"<title>{escape(shape.tip)}</title>"
        return (
            f'<rect {pick}x="{shape.x:.1f}" y="{shape.y:.1f}" width="{shape.width:.1f}" '
            f'height="{shape.height:.1f}" '
            f'rx="{shape.radius}" style="{_style(shape.fill, shape.edge, shape.dashed)};'
            f'fill-opacity:{shape.opacity}">{tip}</rect>'
        )
    if isinstance(shape, Path):
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
        style = f"{_style(shape.fill, shape.edge, shape.dashed)};stroke-width:{shape.weight}"
        return f'<poly{"gon" if shape.fill else "line"} points="{points}" style="{style}"/>'
    if isinstance(shape, Dot):
        style = f"{_style(shape.fill, shape.edge)};stroke-width:1.3"
        return f'<circle cx="{shape.x:.1f}" cy="{shape.y:.1f}" r="{shape.radius}" style="{style}"/>'
    baseline = shape.y + shape.size * 0.35
    ink = shape.ink
    fill = f"var(--airtime-{SHADED[ink]}-text,{ink.paper})" if ink in SHADED else ink.css
    return (
        f'<text x="{shape.x:.1f}" y="{baseline:.1f}" text-anchor="{shape.anchor}" '
        f'style="fill:{fill};font-size:{shape.size}px;white-space:pre;pointer-events:none'
        f'{";font-weight:600" * shape.bold}{";font-family:monospace" * shape.mono}">'
        f"{escape(shape.text)}</text>"
    )
