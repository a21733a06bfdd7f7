"""The window records that the charts need, as upserts, in memory that does not grow with time.

Rolling windows overlap, so adding them up would count a post many times. Only the aligned ones,
whose end is a multiple of their size, lie side by side. A bar is tiled with the largest that fit:

    bar of 2h    [--------------------------------------------]
    windows      [-------- 1h --------][ 15m ][ 15m ][][][]       1m windows up to the present

Small sizes are therefore needed only for the recent past.
"""

import math
from collections.abc import Iterable

import numpy as np

from streamsent.dashboard.grids import COUNTS, LEAST_BARS, MINUTE, SPANS, WEEK, Grid, Ints
from streamsent.records import Window

_REVISION = COUNTS
_ENOUGH_BARS = 48
"""A size is not kept for a span that holds this many windows of the next size."""
_FEWEST_ENDS, _MOST_ENDS, _MOST_ROWS = 360, WEEK // MINUTE, 2_000_000
"""Of one size: up to a week of minutes for each topic, but fewer to stay within about 100 MB."""
_SPARE_ROWS = 16
_RETIRED_SECONDS = 600


class History:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.names: list[str] = []
        self.clock = 0
        """The newest window's end."""
        self._step = 0
        self._rows: dict[str, int] = {}
        self._newest: dict[int, int] = {}
        self._tables: dict[int, dict[int, Ints]] = {}
        """By size, then by end: a row of counts and a revision for each topic."""

    def wants(self, size: int, end: int) -> bool:
        """Whether such a window is worth decoding, which most are not."""
        if end > self._newest.get(size, 0):
            return True
        return end > self.clock - self._reach(size, aligned=end % size == 0)

    def add(self, windows: Iterable[Window]) -> None:
        """In any order: the highest revision of each window wins."""
        tables: dict[object, Ints | None] = {}
        clock = self.clock
        for window in windows:
            place = window.window_seconds, window.window_end
            if (row := self._rows.setdefault(window.topic, len(self.names))) == len(self.names):
                self.names.append(window.topic)
            table = tables.get(place)
            if place not in tables or (table is not None and row >= len(table)):
                table = tables[place] = self._table(place[0], int(place[1].timestamp()))
            if table is not None and window.revision >= table[row, _REVISION]:
                table[row] = _row(window)
        if self.clock > clock:
            self._forget()

    def grids(self) -> dict[int, Grid]:
        sizes = self._sizes()
        if not sizes:
            return {}
        first = min(
            (min(ends) - size for size, ends in self._tables.items() if ends), default=self.clock
        )
        grids = {}
        for span in [s for s in SPANS if s >= LEAST_BARS * sizes[0]] or [LEAST_BARS * sizes[0]]:
            if grid := self._grid(span, sizes):
                grids[span] = grid
                if grid.start <= first:
                    break
        return grids

    def counts(self, grid: Grid) -> Ints:
        counts = np.zeros((grid.bars, len(self.names), COUNTS), np.int64)
        smallest = self._sizes()[0]
        taken: dict[int, set[int]] = {}
        # Off the round times, only the smallest size has windows that lie side by side.
        phase = grid.start % smallest
        for size in [smallest] if phase else sorted(self._tables, reverse=True):
            ends = set()
            for end, table in self._tables[size].items():
                if not grid.start + size <= end <= grid.until or end % size != phase:
                    continue
                bar, offset = divmod(end - size - grid.start, grid.width)
                if offset + size <= grid.width and not _overlaps(end - size, end, taken):
                    ends.add(end)
                    counts[bar, : len(table)] += table[: len(self.names), :COUNTS]
            taken[size] = ends
        return counts.swapaxes(0, 1)

    def _grid(self, span: int, sizes: list[int]) -> Grid | None:
        # Without a size as small as the step, aligned windows stop short of the present.
        overhang = self.clock % sizes[0]
        if overhang and span <= self._reach(sizes[0], aligned=False):
            return Grid.ending(self.clock, span, sizes[0], rounded=False)
        finest = next((size for size in sizes if span <= self._reach(size, aligned=True)), None)
        if finest is None:
            return None
        # A size that was added later has less history, so bars must fit the larger ones before it.
        begins = min(self._tables[finest], default=self.clock)
        earlier = [
            size
            for size, ends in self._tables.items()
            if size > finest and any(self.clock - span + size <= end < begins for end in ends)
        ]
        grid = Grid.ending(self.clock - overhang, span, math.lcm(finest, *earlier))
        return grid if grid.bars >= LEAST_BARS else None

    def _sizes(self) -> list[int]:
        """Those that the service still publishes, smallest first."""
        return sorted(
            size for size, end in self._newest.items() if end >= self.clock - _RETIRED_SECONDS
        )

    def _reach(self, size: int, aligned: bool) -> int:
        """How far back from the clock such windows are kept, in seconds."""
        sizes = self._sizes()
        ends = max(_FEWEST_ENDS, min(_MOST_ENDS, _MOST_ROWS // max(len(self.names), 1)))
        longest = max(WEEK, LEAST_BARS * size)
        rolling = min(ends * self._step, longest) if self._step < size <= sizes[0] else 0
        if not aligned:
            return rolling
        larger = next((other for other in sizes if other > size), None)
        if larger is None:
            return min(ends * size, longest)
        needed = max((span for span in SPANS if span < _ENOUGH_BARS * larger), default=SPANS[0])
        return max(min(ends * size, needed), larger, rolling)

    def _table(self, size: int, end: int) -> Ints | None:
        """With a row for every topic so far, or None if such a window is not kept."""
        self.clock, self._step = max(self.clock, end), math.gcd(self._step, size, end)
        self._newest[size] = max(self._newest.get(size, 0), end)
        tables = self._tables.setdefault(size, {})
        if not self.wants(size, end):
            return None
        table = tables.get(end, np.zeros((0, COUNTS + 1), np.int64))
        if (missing := len(self.names) - len(table)) > 0:
            more = np.zeros((missing + _SPARE_ROWS, COUNTS + 1), np.int64)
            table = tables[end] = np.concatenate([table, more])
        return table

    def _forget(self) -> None:
        for size, tables in self._tables.items():
            oldest = {kind: self.clock - self._reach(size, kind) for kind in (False, True)}
            for end in [end for end in tables if end <= oldest[end % size == 0]]:
                del tables[end]


def _overlaps(start: int, end: int, taken: dict[int, set[int]]) -> bool:
    """`taken` holds the ends of aligned windows of larger sizes."""
    return any(
        (second // size + 1) * size in ends
        for size, ends in taken.items()
        for second in (start, end - 1)
    )


def _row(w: Window) -> tuple[int, ...]:
    reposts = w.negative_reposts + w.neutral_reposts + w.positive_reposts + w.unscored_reposts
    return w.negative, w.neutral, w.positive, w.unscored, reposts, w.revision
