"""Sums the partials of all partitions into windows and shifts.

The state depends on the partials alone, never on the wall clock or on when it was published, so a
snapshot and the partials after it give the same state again. The Aggregator is its own snapshot:
its fields, and theirs, are a stored format.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
from msgspec import Struct

from streamsent.records import Shift, Window
from streamsent.settings import Settings, format_duration
from streamsent.trends.packing import Miscount
from streamsent.trends.partials import Manifest, Partial
from streamsent.trends.tally import SCORE, Counts, Ints, cells_of, steps_of, topics_of
from streamsent.trends.watch import Watch
from streamsent.trends.windows import Windows


class Source(Struct):
    """What is known of one input partition."""

    manifest: Manifest
    topics: Ints
    """The aggregator's number for each topic of the manifest."""
    until: int
    clock: float = 0


class Aggregator(Struct):
    windows: Windows
    watch: Watch
    grace: float
    retention: int
    names: list[str] = []
    """Every topic ever seen; a topic's number is its place here."""
    tracked: list[int] = []
    """The topics that some labeller is set up for."""
    sources: dict[int, Source] = {}
    partitions: int = 1
    watermark: float = 0
    oldest_counted: int = 0
    edge: int = -1
    shifts: list[Shift] = []
    expired: int = 0
    """Posts that came for a step before `oldest_counted`, since the last publication."""

    @classmethod
    def create(cls, settings: Settings) -> Self:
        rules = settings.windows
        aggregator = cls(Windows(rules.step, ()), Watch(rules.step), rules.grace, rules.retention)
        aggregator.adopt(settings)
        return aggregator

    def adopt(self, settings: Settings) -> None:
        """Changes settings. Take a snapshot next: the partials so far were applied without them."""
        rules = settings.windows
        check_step(self.windows.step, rules.step)
        self.windows.sizes = tuple(sorted(set(rules.sizes)))
        self.grace, self.retention = rules.grace, rules.retention
        self.watch.adopt(settings)

    def add(self, partial: Partial) -> None:
        source = self._follow(partial)
        cells = partial.counts.cells
        steps, topics = steps_of(cells), topics_of(cells)
        counts = Counts(cells_of(source.topics[topics], steps), partial.counts.rows)
        if (old := steps < self.oldest_counted).any():
            self.expired += int(counts.rows[old & (topics == 0), :SCORE].sum())
            counts = counts[~old]
        self.windows.add(counts)
        self.watch.add(counts, partial.samples, source.topics)
        if partial.clock is not None:
            source.clock = max(source.clock, partial.clock)
            self._move_clock(source.clock, partial.live)

    def finish(self) -> None:
        """Completes every step up to the last post's, for an input that has ended."""
        last = int(steps_of(self.windows.tally.total().cells).max(initial=-1))
        self.windows.clock = max(self.windows.clock, last)
        self._move_watermark((self.windows.clock + 1) * self.windows.step)

    def publish(self, revision: int) -> Iterator[list[Window]]:
        """The windows that are due. Read `shifts` and `expired` first: this clears them."""
        yield from self.windows.publish(self.names, revision)
        self.mark_published()

    def mark_published(self) -> None:
        self.windows.mark_published()
        self.shifts, self.expired = [], 0

    def forget(self) -> None:
        """Frees the steps that are past retention. Call it after publishing."""
        self.windows.forget(self.oldest_counted)

    def newest_complete(self) -> list[Window]:
        return self.windows.newest_complete(np.array(self.tracked, np.int64), self.names)

    def _follow(self, partial: Partial) -> Source:
        """Checks that a partial starts where its partition's last one ended."""
        source = self.sources.get(partial.partition)
        expected = source.until if source else None
        if partial.since != expected:
            raise Miscount(
                f"input partition {partial.partition} was counted up to offset {expected}, but its "
                f"next counts start at {partial.since}; offsets were moved or internal topics lost"
            )
        self.partitions = max(self.partitions, partial.partitions)
        if partial.manifest and (source is None or partial.manifest != source.manifest):
            clock = source.clock if source else 0
            source = Source(partial.manifest, self._number(partial.manifest), partial.until, clock)
            self.sources[partial.partition] = source
            self._track()
        if source is None:
            raise Miscount(f"the first counts of input partition {partial.partition} are missing")
        source.until = partial.until
        return source

    def _number(self, manifest: Manifest) -> Ints:
        check_step(self.windows.step, manifest.step)
        self.names = list(dict.fromkeys([*self.names, *manifest.topics]))
        numbers = {name: number for number, name in enumerate(self.names)}
        return np.array([numbers[name] for name in manifest.topics], np.int64)

    def _track(self) -> None:
        """During a rolling update the partitions disagree, and a topic has several set-ups."""
        setups: dict[int, list[str]] = {}
        distinct = {source.manifest: source for source in self.sources.values()}
        for source in distinct.values():
            for topic, rule in zip(source.topics.tolist(), source.manifest.rules, strict=True):
                setups.setdefault(topic, []).append(f"{source.manifest.model}/{rule}")
        self.tracked, self.edge = sorted(setups), -1
        digests = {
            topic: " ".join(sorted(set(setup))) + ("" if len(setup) == len(distinct) else " some")
            for topic, setup in setups.items()
        }
        self.shifts += self.watch.track(digests, self.names)

    def _move_clock(self, clock: float, live: bool) -> None:
        step = int(clock // self.windows.step)
        self.windows.clock = max(self.windows.clock, step)
        if live and self.edge < step == self.windows.clock:
            self.edge = step
            self.windows.open_edge(np.array(self.tracked, np.int64))
        if len(self.sources) >= self.partitions:
            self._move_watermark(min(s.clock for s in self.sources.values()) - self.grace)

    def _move_watermark(self, watermark: float) -> None:
        self.watermark = max(self.watermark, watermark)
        step = self.windows.step
        oldest = int((self.watermark - self.retention) // step)
        self.oldest_counted = max(self.oldest_counted, oldest)
        if (complete := int(self.watermark // step)) > self.windows.complete:
            self.windows.complete = complete
            self.shifts += self.watch.advance(complete, self.names)


def check_step(counted_with: int, given: int) -> None:
    if given != counted_with:
        raise Miscount(
            f"windows.step is {format_duration(given)}, but this group has been counting in "
            f"steps of {format_duration(counted_with)}",
            "put the step back",
        )
