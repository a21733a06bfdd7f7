"""A finished replay as one HTML file, which holds every view that the live page would ask for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from streamsent.dashboard.board import Board
from streamsent.dashboard.document import report_page
from streamsent.dashboard.grids import COUNTS, LEAST_BARS, SPANS, Grid, Ints
from streamsent.trends.aggregator import Aggregator
from streamsent.trends.tally import REPOSTS, SCORE, steps_of, topics_of

_WHOLE = 0
"""Stands for the span of the whole recording."""


class Recording:
    """Counts by step, which need no tiling and reach back as far as the posts do."""

    def __init__(self, aggregator: Aggregator) -> None:
        self.names = aggregator.names
        self._step = aggregator.windows.step
        total = aggregator.windows.tally.total()
        self._topics, self._starts = topics_of(total.cells), steps_of(total.cells) * self._step
        reposts = total.rows[:, REPOSTS:SCORE].sum(axis=1)
        self._rows = np.column_stack([total.rows[:, :REPOSTS], reposts])

    def grids(self) -> dict[int, Grid]:
        if not len(self._starts):
            return {}
        first, until = int(self._starts.min()), int(self._starts.max()) + self._step
        spans = [span for span in SPANS if LEAST_BARS * self._step <= span < until - first]
        whole = Grid.ending(until, max(until - first, LEAST_BARS * self._step), self._step)
        if whole.start > first:
            whole = replace(whole, start=whole.start - whole.width, bars=whole.bars + 1)
        return {span: Grid.ending(until, span, self._step) for span in spans} | {_WHOLE: whole}

    def counts(self, grid: Grid) -> Ints:
        counts = np.zeros((len(self.names), grid.bars, COUNTS), np.int64)
        within = self._starts >= grid.start
        bars = (self._starts[within] - grid.start) // grid.width
        np.add.at(counts, (self._topics[within], bars), self._rows[within])
        return counts


def report_on(aggregator: Aggregator, files: Sequence[str]) -> str:
    """Call it before the aggregator publishes, which clears its shifts."""
    board = Board(Recording(aggregator))
    for number, shift in enumerate(aggregator.shifts):
        board.shifts.add(number, shift)
    for topic in aggregator.tracked:
        if evidence := aggregator.watch.evidence(topic, aggregator.names):
            board.evidence.add(0, evidence)
    views = []
    for span, grid in board.source.grids().items():
        counts = board.source.counts(grid)
        tiles = board.tiles(grid, counts)
        views.append({"span": span, "grid": grid, "tiles": tiles, "bars": counts.tolist()})
    stories = list(map(board.story, aggregator.names))
    return report_page(
        {"files": files, "views": views, "stories": stories, "headline": board.headline()}
    )
