"""Lay stretches of time out in as few rows as hold them without overlap."""

from collections.abc import Iterable
from datetime import datetime
from heapq import heappop, heappush


def pack(stretches: Iterable[tuple[datetime, datetime]]) -> list[int]:
    """The row of each, counted from 0: the first that is free. They come in order of start."""
    busy: list[tuple[datetime, int]] = []
    free: list[int] = []
    rows = []
    for start, end in stretches:
        while busy and busy[0][0] <= start:
            heappush(free, heappop(busy)[1])
        rows.append(heappop(free) if free else len(busy))
        heappush(busy, (end, rows[-1]))
    return rows
