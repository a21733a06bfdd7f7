"""Spans of time cut into equal bars, and the counts that fill them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

MINUTE, HOUR, DAY, WEEK = 60, 3_600, 86_400, 604_800
SPANS = (5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY, WEEK)
"""The spans that the page offers, where the data is fine enough and long enough for them."""
COUNTS = 5
"""A bar holds the negative, neutral, positive and unscored originals, and then all reposts."""
LEAST_BARS = 6

_MOST_BARS = 96
_ROUND_WIDTHS = (
    *(1, 2, 5, 10, 15, 30),
    *(n * MINUTE for n in (1, 2, 5, 10, 15, 30)),
    *(n * HOUR for n in (1, 2, 3, 6, 12)),
    *(n * DAY for n in (1, 2, 7, 14, 28)),
)


@dataclass(frozen=True)
class Grid:
    """Times are in seconds since 1970."""

    start: int
    width: int
    bars: int
    until: int
    """Where the counts end, which may be within the last bar."""

    @classmethod
    def ending(cls, until: int, span: int, grain: int, rounded: bool = True) -> "Grid":
        """Bars of whole `grain`s, which end on round times or else at `until` itself."""
        least = _ceil(span, _MOST_BARS * grain) * grain
        width = next((w for w in _ROUND_WIDTHS if least <= w < 3 * least and w % grain == 0), least)
        end = _ceil(until, width) * width if rounded else until
        bars = _ceil(span, width)
        return cls(end - bars * width, width, bars, until)


class Source(Protocol):
    """Where the page's numbers come from."""

    names: list[str]

    def grids(self) -> dict[int, Grid]:
        """By span, shortest first."""

    def counts(self, grid: Grid) -> Ints:
        """By topic, in the order of `names`, then by bar. No post is counted twice in a topic."""


def _ceil(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)
