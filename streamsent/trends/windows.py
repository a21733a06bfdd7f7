"""Rolling windows over steps, and which of them need publishing.

    steps      | 0 | 1 | 2 | 3 | 4 | 5 |
                     ^ late post     ^ clock
    3-step     [-----------]  ^ watermark
    windows        [-----------]            the late post revises the first two;
                       [-----------]        only the first is complete

A window goes by its last step. It is due when a post lands in it, when the clock enters its last
step, and when the watermark passes it.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import repeat

import numpy as np
from msgspec import Struct, field

from streamsent.records import Window
from streamsent.trends.tally import (
    COLUMNS,
    NEGATIVE,
    POSITIVE,
    SCORE,
    SCORE_SCALE,
    UNSCORED,
    Counts,
    Ints,
    Tally,
    cells_of,
    steps_of,
    topics_of,
)

_CHUNK = 5_000
"""Windows made at a time, which bounds memory and the pauses of the caller's event loop."""


class Windows(Struct):
    step: int
    sizes: tuple[int, ...]
    tally: Tally = field(default_factory=Tally)
    touched: list[Ints] = []
    """Cells added to since the last publication."""
    clock: int = -1
    """The step that the clock is in."""
    complete: int = 0
    """The steps before this one are complete."""
    published_clock: int = -1
    published_complete: int = 0
    remembered: int = 0
    """Some steps before this one were forgotten."""

    def add(self, counts: Counts) -> None:
        self.tally.add(counts)
        self.touched.append(counts.cells)

    def due_estimate(self) -> int:
        """About how many windows the posts since the last publication have made due."""
        touched = np.unique(np.concatenate([np.zeros(0, np.int64), *self.touched]))
        self.touched = [touched]
        gaps = np.diff(touched, append=np.iinfo(np.int64).max)
        reach = np.minimum(gaps, np.maximum(self.clock + 1 - steps_of(touched), 1))
        return sum(int(np.minimum(reach, size // self.step).sum()) for size in self.sizes)

    def open_edge(self, topics: Ints) -> None:
        """Has the windows that end in the clock's step published even if they stay empty."""
        self.add(Counts(cells_of(topics, self.clock), np.zeros((len(topics), COLUMNS), np.int64)))

    def publish(self, names: Sequence[str], revision: int) -> Iterator[list[Window]]:
        """Every window that is due, in chunks. Read them all before adding more."""
        cells = self.tally.total().cells
        touched = np.unique(np.concatenate([cells[:0], *self.touched]))
        causes = [
            (touched, 0, self.clock),
            (cells, self.published_clock + 1, self.clock),
            (cells, self.published_complete, self.complete - 1),
        ]
        for size in self.sizes:
            steps = size // self.step
            due = np.unique(np.concatenate([_covering(*cause, steps) for cause in causes]))
            due = due[self._remembers(steps_of(due), steps)]
            for start in range(0, len(due), _CHUNK):
                chunk = due[start : start + _CHUNK]
                sums = self.tally.sums(chunk, steps)
                at_edge = np.searchsorted(cells, chunk) < np.searchsorted(cells, chunk, "right")
                shown = sums.any(axis=1) | at_edge
                yield self._records(Counts(chunk, sums)[shown], size, names, revision)
        self.mark_published()

    def mark_published(self) -> None:
        self.touched = []
        self.published_clock, self.published_complete = self.clock, self.complete

    def newest_complete(self, topics: Ints, names: Sequence[str]) -> list[Window]:
        if self.complete == 0:
            return []
        cells = cells_of(np.sort(topics), self.complete - 1)
        return [
            window
            for size in self.sizes
            if self._remembers(np.array(self.complete - 1), size // self.step)
            for window in self._records(
                Counts(cells, self.tally.sums(cells, size // self.step)), size, names, revision=0
            )
        ]

    def forget(self, oldest_counted: int) -> None:
        """Drops what no post from the step `oldest_counted` on can need. Publish first."""
        total = self.tally.total()
        steps = steps_of(total.cells)
        old = steps < oldest_counted - max(self.sizes) // self.step
        spent_edge = (steps < self.complete) & ~total.rows.any(axis=1)
        self.remembered = max(self.remembered, int(steps[old].max(initial=-1)) + 1)
        self.tally.keep(~(old | spent_edge))

    def _remembers(self, last_steps: Ints, steps: int) -> np.ndarray:
        # Only a size that was added later can reach back into forgotten steps.
        return np.maximum(last_steps - steps + 1, 0) >= self.remembered

    def _records(
        self, sums: Counts, size: int, names: Sequence[str], revision: int
    ) -> list[Window]:
        last_steps = steps_of(sums.cells)
        ends = (last_steps + 1) * self.step
        scored = sums.rows[:, :UNSCORED].sum(axis=1)
        return list(
            map(
                Window,
                [names[topic] for topic in topics_of(sums.cells).tolist()],
                repeat(size),
                _times(ends - size),
                _times(ends),
                *sums.rows[:, :SCORE].T.tolist(),
                _means(sums.rows[:, POSITIVE] - sums.rows[:, NEGATIVE], scored),
                _means(sums.rows[:, SCORE] / SCORE_SCALE, scored),
                (last_steps < self.complete).tolist(),
                repeat(revision),
            )
        )


def _covering(cells: Ints, first: int, last: int, steps: int) -> Ints:
    """The last cell of each window that covers one of the sorted cells and ends in first..last."""
    if first > last:
        return cells[:0]
    cells = cells[(steps_of(cells) > first - steps) & (steps_of(cells) <= last)]
    starts = np.maximum(cells, cells_of(topics_of(cells), first))
    stops = np.minimum(cells + steps, cells_of(topics_of(cells), last + 1))
    starts[1:] = np.maximum(starts[1:], stops[:-1])
    lengths = stops - starts
    ranges: Ints = np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    return ranges


def _times(seconds: Ints) -> list[datetime]:
    distinct, places = np.unique(seconds, return_inverse=True)
    times = [datetime.fromtimestamp(second, UTC) for second in distinct.tolist()]
    return [times[place] for place in places.tolist()]


def _means(sums: np.ndarray, posts: Ints) -> list[float | None]:
    means = np.round(sums / np.maximum(posts, 1), 6).astype(object)
    means[posts == 0] = None
    return list(means)
