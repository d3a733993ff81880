"""How each state looks: Airflow's colour, and a sign for those who cannot tell colours apart."""

from collections.abc import Iterable
from functools import partial

from airtime.model.states import State
from airtime.pictures.picture import Key
from airtime.pictures.shapes import BLACK, GREEN, GREY, RED, TEXT, WHITE, Box, Ink, Shape, Text
from airtime.reporting.copies import UNKNOWN, Shown

LOOKS: dict[Shown, tuple[Ink | None, str]] = {
    State.SUCCESS: (GREEN, "✓"),
    State.FAILED: (RED, "✗"),
    State.RUNNING: (Ink("#5fe05f"), "►"),
    State.QUEUED: (GREY, "…"),
    State.SCHEDULED: (Ink("#d2b48c"), "○"),
    State.AWAITING_INPUT: (Ink("#b48ae8"), "?"),
    State.DEFERRED: (Ink("#9370db"), "z"),
    State.UP_FOR_RETRY: (Ink("#ffd700"), "↻"),
    State.UP_FOR_RESCHEDULE: (Ink("#40e0d0"), "↷"),
    State.RESTARTING: (Ink("#ee82ee"), "↺"),
    State.UPSTREAM_FAILED: (Ink("#ffa500"), "↑"),
    State.SKIPPED: (Ink("#ff69b4"), "»"),
    State.REMOVED: (Ink("#d3d3d3"), "–"),
    None: (None, ""),
    UNKNOWN: (None, "?"),
}


def ink(state: Shown) -> Ink:
    return LOOKS[state][0] or GREY


def name(state: Shown) -> str:
    return state or "no state"


def cell(
    state: Shown, x: float, y: float, size: float = 16, tip: str = "", pick: str = ""
) -> list[Shape]:
    """A square whose left edge is at x, and whose middle is at y."""
    fill, sign = LOOKS[state]
    box = Box(
        x,
        y - size / 2,
        size,
        size,
        fill or GREY,
        ink(state),
        1 if fill else 0,
        dashed=state == UNKNOWN,
        radius=3,
        tip=tip,
        pick=pick,
    )
    dark = state in (State.SUCCESS, State.FAILED, State.DEFERRED)
    pen = WHITE if dark else TEXT if state == UNKNOWN else BLACK
    return [box, Text(x + size / 2, y, sign, pen, "middle", size * 0.7, True)]


def keys(states: Iterable[Shown]) -> list[Key]:
    present = set(states)
    return [(name(state), partial(_sample, state)) for state in LOOKS if state in present]


def _sample(state: Shown, x: float, y: float) -> list[Shape]:
    return cell(state, x + 5, y)
