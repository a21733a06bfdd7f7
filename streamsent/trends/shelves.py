"""The samples that the aggregator keeps of each topic, in bounded room.

Of judged steps it keeps the newest, which explain a shift, and a background that favours the last
few hours, which tells what is new. Samples of steps yet to be judged wait apart.
"""

import heapq
from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from streamsent.trends.evidence import Sample, first_place
from streamsent.trends.runs import HOUR
from streamsent.trends.tally import Ints

NEWEST = BACKGROUND = 300
_MOST_KEPT = 60_000
_MOST_WAITING = 150_000
_BACKGROUND_MEMORY = 6 * HOUR

_place, _draw = attrgetter("place"), attrgetter("draw")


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

    def is_crowded(self) -> bool:
        return self.waiting_count > _MOST_WAITING

    def thin(self, needed: dict[int, list[range]]) -> None:
        """Halves the waiting samples, sparing each topic's newest and its `needed` steps."""
        ranked: list[tuple[float, int, Sample]] = []
        for topic, waiting in self.waiting.items():
            samples = _in_order(waiting)
            ranks = [sample.draw for sample in samples]
            spans = [range(samples[-1].step + 1), *needed.get(topic, ())]
            for span in spans:
                first, stop = _bounds(samples, span)
                for spared in range(max(first, stop - NEWEST), stop):
                    ranks[spared] = samples[spared].draw - 100
            ranked += zip(ranks, [topic] * len(samples), samples, strict=True)
        ranked.sort(key=lambda entry: entry[0])
        del ranked[_MOST_WAITING // 2 :]
        self.waiting, self.waiting_count = {}, len(ranked)
        for _, topic, sample in ranked:
            self.waiting.setdefault(topic, []).append(sample)

    def settle(self, complete: int) -> None:
        """Shelves the samples before a step, and drops those that nothing will need."""
        limit = first_place(complete)
        room = max(20, min(NEWEST, _MOST_KEPT // 3 // max(1, len(self.kept), len(self.waiting))))
        waiting, self.waiting = self.waiting, {}
        for topic, samples in waiting.items():
            if later := [sample for sample in samples if sample.place >= limit]:
                self.waiting[topic] = later
            kept = self.kept.setdefault(topic, [])
            kept += [sample for sample in samples if sample.place < limit]
            if len(kept) > 3 * room:
                kept = _in_order(kept)
                self.kept[topic] = self.background(kept[:-room], room) + kept[-room:]
        self.waiting_count = sum(map(len, self.waiting.values()))

    def sweep(self, oldest: int) -> None:
        """Drops the samples before a step. It looks once an hour."""
        if (oldest - self.swept) * self.step >= HOUR:
            self.swept, limit = oldest, first_place(oldest)
            for samples in self.kept.values():
                samples[:] = [sample for sample in samples if sample.place >= limit]

    def drop(self, topic: int) -> None:
        self.kept.pop(topic, None)
        self.waiting_count -= len(self.waiting.pop(topic, ()))

    def of(self, topic: int) -> list[Sample]:
        """All of a topic's samples, oldest first."""
        return _in_order([*self.kept.get(topic, ()), *self.waiting.get(topic, ())])

    def background(self, samples: list[Sample], size: int) -> list[Sample]:
        """A choice that leans to the newer, and on which the time of choosing has no bearing."""
        aging = self.step / _BACKGROUND_MEMORY
        return heapq.nsmallest(size, samples, key=lambda sample: sample.draw - sample.step * aging)


def split(samples: list[Sample], steps: range) -> tuple[list[Sample], list[Sample]]:
    """Of ordered samples, those before the steps, and the newest of those in them."""
    first, stop = _bounds(samples, steps)
    return samples[:first], samples[max(first, stop - NEWEST) : stop]


def _bounds(samples: list[Sample], steps: range) -> tuple[int, int]:
    first = bisect_left(samples, first_place(steps.start), key=_place)
    return first, bisect_left(samples, first_place(steps.stop), key=_place)


def _in_order(samples: Iterable[Sample]) -> list[Sample]:
    """The lowest draw of each place."""
    best = {sample.place: sample for sample in sorted(samples, key=_draw, reverse=True)}
    return sorted(best.values(), key=_place)
