"""The samples that the aggregator keeps of each topic, in bounded room.

Of judged steps it keeps the newest, which explain a shift, and a background that favours the last
few hours, which tells what is new. Samples of steps yet to be judged wait apart.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec import Struct

from streamsent.text.compiling import Array
from streamsent.trends.evidence import PLACES, Sample
from streamsent.trends.runs import HOUR
from streamsent.trends.tally import Ints

NEWEST = BACKGROUND = 300
_MOST_KEPT = 60_000
_MOST_WAITING = 150_000
_BACKGROUND_MEMORY = 6 * HOUR
_SPARED = 100
"""More than any two draws differ by."""


@dataclass(frozen=True)
class Shelf:
    """A topic's samples as columns, oldest first, with the lowest draw of each place alone."""

    samples: Array
    steps: Ints
    draws: Array

    @classmethod
    def of(cls, samples: list[Sample]) -> Self:
        places = np.array([sample.place for sample in samples], np.int64)
        draws = np.array([sample.draw for sample in samples])
        order = np.lexsort((draws, places))
        best = order[np.diff(places[order], prepend=-1) > 0]
        objects = np.fromiter(samples, object, len(samples))
        return cls(objects[best], places[best] // PLACES, draws[best])

    def __len__(self) -> int:
        return len(self.samples)

    def newest_in(self, steps: range) -> slice:
        first, stop = np.searchsorted(self.steps, [steps.start, steps.stop]).tolist()
        return slice(max(first, stop - NEWEST), stop)

    def background(self, stop: int, size: int, step: int) -> list[Sample]:
        """Some of the first `stop`. The choice leans to the newer, whenever it is made."""
        ranks = self.draws[:stop] - self.steps[:stop] * (step / _BACKGROUND_MEMORY)
        return list(self.samples[np.sort(np.argsort(ranks)[:size])])


class Shelves(Struct):
    step: int
    kept: dict[int, list[Sample]] = {}
    waiting: dict[int, list[Sample]] = {}
    waiting_count: int = 0
    swept: int = 0

    def add(self, samples: list[Sample], topics: Ints) -> None:
        numbers = topics[[sample.topic for sample in samples]].tolist()
        for topic, sample in zip(numbers, samples, strict=True):
            self.waiting.setdefault(topic, []).append(sample)
        self.waiting_count += len(samples)

    def is_crowded(self, cells: int) -> bool:
        """Thinning takes time for each cell that waits, so it must be rarer as they grow."""
        return self.waiting_count > max(_MOST_WAITING, cells // 4)

    def thin(self, needed: dict[int, list[range]]) -> None:
        """Frees most of the waiting room, sparing each topic's newest and its `needed` steps."""
        shelves = {topic: Shelf.of(samples) for topic, samples in self.waiting.items()}
        ranks = {topic: shelf.draws.copy() for topic, shelf in shelves.items()}
        for topic, shelf in shelves.items():
            for spared in (slice(-NEWEST, None), *map(shelf.newest_in, needed.get(topic, ()))):
                ranks[topic][spared] = shelf.draws[spared] - _SPARED
        ranked = np.sort(np.concatenate([*ranks.values(), [np.inf]]))
        limit = ranked[min(self.waiting_count // 3, len(ranked) - 1)]
        self.waiting = {
            topic: shelf.samples[ranks[topic] < limit].tolist() for topic, shelf in shelves.items()
        }
        self.waiting_count = sum(map(len, self.waiting.values()))

    def settle(self, complete: int) -> None:
        """Shelves the samples before a step, and drops those that nothing will need."""
        limit = complete * PLACES
        room = max(20, min(NEWEST, _MOST_KEPT // 3 // max(1, len(self.kept), len(self.waiting))))
        waiting, self.waiting = self.waiting, {}
        for topic, samples in waiting.items():
            if later := [sample for sample in samples if sample.place >= limit]:
                self.waiting[topic] = later
            kept = self.kept.setdefault(topic, [])
            kept += [sample for sample in samples if sample.place < limit]
            if len(kept) > 3 * room:
                shelf = Shelf.of(kept)
                older = max(0, len(shelf) - room)
                kept[:] = [*shelf.background(older, room, self.step), *shelf.samples[older:]]
        self.waiting_count = sum(map(len, self.waiting.values()))

    def sweep(self, oldest: int) -> None:
        """Drops the samples before a step. It looks once an hour."""
        if (oldest - self.swept) * self.step >= HOUR:
            self.swept, limit = oldest, oldest * PLACES
            for samples in self.kept.values():
                samples[:] = [sample for sample in samples if sample.place >= limit]

    def drop(self, topic: int) -> None:
        self.kept.pop(topic, None)
        self.waiting_count -= len(self.waiting.pop(topic, ()))

    def of(self, topic: int) -> Shelf:
        return Shelf.of([*self.kept.get(topic, ()), *self.waiting.get(topic, ())])
