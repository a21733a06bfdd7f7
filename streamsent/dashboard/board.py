"""Everything that the page can show, and the pieces of it that go to the browser.

Only counts are sent. The page works out net sentiment, intervals and trends from them.
"""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from streamsent.dashboard.grids import Grid, Ints, Source
from streamsent.dashboard.stories import Evidences, Shifts
from streamsent.settings import ALL

S = TypeVar("S", bound=Source)

_SPARK_POINTS = 12
_SCORED = slice(3)


@dataclass
class Board(Generic[S]):
    source: S
    shifts: Shifts = field(default_factory=Shifts)
    evidence: Evidences = field(default_factory=Evidences)

    def tiles(self, grid: Grid, counts: Ints) -> list[dict[str, object]]:
        """For each topic its totals, and its scored posts in a few parts of the span."""
        parts = np.unique(np.arange(_SPARK_POINTS) * grid.bars // _SPARK_POINTS)
        sparks = np.add.reduceat(counts[:, :, _SCORED], parts, axis=1).tolist()
        totals = counts.sum(axis=1).tolist()
        return [
            {"name": name, "total": total, "spark": spark, "shifts": self.shifts.active(name)}
            for name, total, spark in zip(self.source.names, totals, sparks, strict=True)
        ]

    def headline(self) -> str:
        """The topic to open on: one in a shift, bad news first, or else all posts."""

        def urgency(name: str) -> tuple[bool, bool, bool]:
            kinds = self.shifts.active(name) if name != ALL else []
            return "negative" in kinds, bool(kinds), name == ALL

        return max(self.source.names, key=urgency, default=ALL)

    def story(self, topic: str) -> dict[str, object]:
        return {"episodes": self.shifts.episodes(topic), "evidence": self.evidence.newest(topic)}
