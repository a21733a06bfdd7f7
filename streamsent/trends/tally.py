"""Sparse integer counts per cell, where a cell is one topic in one step.

Integers add up to the same in any order, which is what makes windows exact.
"""

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from streamsent.text.compiling import kernel

Ints = NDArray[np.int64]

# A cell's columns: original posts by label, reposts by label, and the originals' summed score.
NEGATIVE, NEUTRAL, POSITIVE, UNSCORED = range(4)
REPOSTS = 4
SCORE = 8
COLUMNS = 9
SCORE_SCALE = 10_000

_STEP_BITS = 40
_MOST_PENDING_ROWS = 200_000


def cells_of(topics: Ints | int, steps: Ints | int) -> Ints:
    """Cells sort by topic and then by step, so `cell + 1` is the same topic's next step."""
    return (np.asarray(topics, np.int64) << _STEP_BITS) + steps


def topics_of(cells: Ints) -> Ints:
    return cells >> _STEP_BITS


def steps_of(cells: Ints) -> Ints:
    return cells & ((1 << _STEP_BITS) - 1)


class Counts(Struct):
    """One row of COLUMNS counts for each cell."""

    cells: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    rows: Ints = field(default_factory=lambda: np.zeros((0, COLUMNS), np.int64))

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, chosen: slice | NDArray[np.bool_] | Ints) -> "Counts":
        return Counts(self.cells[chosen], self.rows[chosen])


class Tally(Struct):
    """A running sum of Counts. Adding is cheap: the merging waits until the total is read."""

    merged: Counts = field(default_factory=Counts)
    pending: list[Counts] = []
    pending_rows: int = 0

    def add(self, counts: Counts) -> None:
        if len(counts):
            self.pending.append(counts)
            self.pending_rows += len(counts)
        if self.pending_rows > _MOST_PENDING_ROWS:
            self.total()

    def total(self) -> Counts:
        """Everything added so far, each cell once, in order."""
        if self.pending:
            self.merged = _merge(self.merged, _summed(self.pending))
            self.pending, self.pending_rows = [], 0
        return self.merged

    def keep(self, chosen: NDArray[np.bool_]) -> None:
        """Drops all but the chosen rows of the total."""
        if not chosen.all():
            self.merged = self.total()[chosen]

    def sums(self, last_cells: Ints, steps: int) -> Ints:
        """For each cell, in rising order, the sum of the `steps` steps that end with it."""
        total = self.total()
        starts = np.searchsorted(total.cells, last_cells - steps, side="right")
        stops = np.searchsorted(total.cells, last_cells, side="right")
        return _sliding_sums(total.rows, starts, stops)


def _summed(parts: list[Counts]) -> Counts:
    cells = np.concatenate([part.cells for part in parts])
    order = np.argsort(cells)
    distinct, firsts = np.unique(cells[order], return_index=True)
    rows = np.concatenate([part.rows for part in parts])[order]
    return Counts(distinct, np.add.reduceat(rows, firsts))


def _merge(total: Counts, more: Counts) -> Counts:
    places = np.searchsorted(total.cells, more.cells)
    new = places == np.searchsorted(total.cells, more.cells, side="right")
    total.rows[places[~new]] += more.rows[~new]
    if not new.any():
        return total
    return Counts(
        np.insert(total.cells, places[new], more.cells[new]),
        np.insert(total.rows, places[new], more.rows[new], axis=0),
    )


@kernel
def _sliding_sums(rows: Ints, starts: Ints, stops: Ints) -> Ints:
    sums = np.empty((len(starts), COLUMNS), np.int64)
    for column in range(COLUMNS):
        running = start = stop = 0
        for i in range(len(starts)):
            if starts[i] >= stop:
                running, start, stop = 0, starts[i], starts[i]
            while stop < stops[i]:
                running += rows[stop, column]
                stop += 1
            while start < starts[i]:
                running -= rows[start, column]
                start += 1
            sums[i, column] = running
    return sums
