"""Watches each topic's complete steps for shifts, and says what is behind them."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from streamsent.records import SHIFT_KINDS, Evidence, Shift, ShiftKind, Voices
from streamsent.settings import Settings
from streamsent.trends import terms
from streamsent.trends.detector import Detector
from streamsent.trends.evidence import REPOSTED, Sample
from streamsent.trends.runs import Change
from streamsent.trends.shelves import BACKGROUND, Shelf, Shelves
from streamsent.trends.tally import (
    NEGATIVE,
    NEUTRAL,
    POSITIVE,
    Counts,
    Ints,
    Tally,
    steps_of,
    topics_of,
)

_VOICES = {
    "negative": {NEGATIVE},
    "positive": {POSITIVE},
    "volume": {NEGATIVE, NEUTRAL, POSITIVE},
    "viral": {REPOSTED},
}
_MOST_PARTS = 500  # Many small arrays would make a snapshot slow.
_SHIFT_EXAMPLES, _SIDE_EXAMPLES = 5, 3
_PRESENT, _PAST = 180, 120
"""How many of a topic's samples are what is being said now, and what that is set against."""


class Watch(Struct):
    step: int
    detector: Detector = field(default_factory=lambda: Detector(0))
    shelves: Shelves = field(default_factory=lambda: Shelves(0))
    unjudged: Tally = field(default_factory=Tally)
    setups: dict[int, str] = {}
    spellings: dict[str, tuple[str, ...]] = {}
    """The terms that name each topic."""
    started: dict[int, dict[ShiftKind, Shift]] = {}
    omit_text: bool = False
    retention: int = 0

    def __post_init__(self) -> None:
        self.detector.step = self.shelves.step = self.step

    def adopt(self, settings: Settings) -> None:
        """Takes the settings that it needs."""
        self.detector.sensitivity = settings.shifts.sensitivity
        self.spellings = {name: rule.any for name, rule in settings.topics.items()}
        self.omit_text, self.retention = settings.privacy.omit_text, settings.windows.retention
        if self.omit_text:
            self.shelves = Shelves(self.step)
            for shifts in self.started.values():
                shifts |= {k: replace(s, terms=[], examples=[]) for k, s in shifts.items()}

    def track(self, setups: Mapping[int, str], names: Sequence[str]) -> list[Shift]:
        """Restarts the topics whose set-up has changed, and ends the shifts of those now absent."""
        self.detector.make_room(len(names))
        changed = [topic for topic, setup in self.setups.items() if setups.get(topic) != setup]
        self.setups = dict(setups)
        # Counts made the old way must not found the new baseline.
        self.unjudged.keep(~np.isin(topics_of(self.unjudged.total().cells), changed))
        for topic in changed:
            if topic not in setups:
                self.shelves.drop(topic)
        return self._report(
            [end for topic in changed for end in self.detector.restart(topic)], names
        )

    def add(self, counts: Counts, samples: list[Sample], topics: Ints) -> None:
        """`topics` turns the samples' topic numbers into those of `counts`."""
        self.unjudged.add(counts)
        if len(self.unjudged.pending) > _MOST_PARTS:
            self.unjudged.total()
        if samples and not self.omit_text:
            self.shelves.add(samples, topics)
            if self.shelves.is_crowded(len(self.unjudged.merged)):
                self.shelves.thin(self._rehearse())

    def advance(self, complete: int, names: Sequence[str]) -> list[Shift]:
        """Judges the steps before `complete`, and any posts that came late for earlier ones."""
        counts = self.unjudged.total()
        due = steps_of(counts.cells) < complete
        self.unjudged.keep(~due)
        shifts = self._report(self.detector.judge(counts[due], complete), names)
        self.shelves.sweep(complete - self.retention // self.step)
        self.shelves.settle(complete)
        return shifts

    def active(self) -> list[Shift]:
        """The record that started each shift that is still on."""
        return [shift for shifts in self.started.values() for shift in shifts.values()]

    def evidence(self, topic: int, names: Sequence[str]) -> Evidence | None:
        """What is being said of a topic now. It changes no state."""
        shelf = self.shelves.of(topic)
        shelf = Shelf.of([sample for sample in shelf.samples if sample.voice != REPOSTED])
        if not shelf:
            return None
        older = max(0, len(shelf) - _PRESENT)
        past, present = shelf.background(older, _PAST, self.step), list(shelf.samples[older:])
        said = self._read(past + present, names[topic])
        # With too little of a past, the newer half of the samples is set against the older.
        turn = len(past) if len(past) >= len(present) // 2 else len(said) // 2
        rising = terms.rising_terms(*map(terms.with_few_copies, (said[turn:], said[:turn])))

        def side(voice: int) -> Voices:
            posts = (post for post in said[len(past) :] if post.sample.voice == voice)
            others = [post for post in said if post.sample.voice != voice]
            return terms.voices(terms.with_few_copies(posts), others, _SIDE_EXAMPLES)

        since, as_of = (
            _time(shelf.steps[older] * self.step),
            _time((shelf.steps[-1] + 1) * self.step),
        )
        return Evidence(names[topic], since, as_of, rising, side(POSITIVE), side(NEGATIVE))

    def _rehearse(self) -> dict[int, list[range]]:
        """The steps whose samples would explain a shift, were all the waiting counts judged now."""
        counts = self.unjudged.total()
        needed: dict[int, list[range]] = {}
        for change in self.detector.copy().judge(counts, self.detector.complete):
            if change.started:
                needed.setdefault(change.topic, []).append(self._steps(change))
        return needed

    def _steps(self, change: Change) -> range:
        return range(int(change.since) // self.step, int(change.at) // self.step)

    def _read(self, samples: list[Sample], name: str) -> list[terms.Said]:
        return terms.read(samples, self.spellings.get(name, ()))

    def _report(self, changes: list[Change], names: Sequence[str]) -> list[Shift]:
        shelf_of = cache(self.shelves.of)
        shifts = []
        for change in changes:
            kind, name = SHIFT_KINDS[change.kind], names[change.topic]
            started = self.started.setdefault(change.topic, {})
            at = _time(change.at)
            if change.started:
                why = self._explain(change, shelf_of(change.topic), name)
            else:
                start = started.pop(kind)
                why, at = Voices(start.terms, start.examples), max(at, start.changed_at)
            shift = Shift(
                topic=name,
                kind=kind,
                state="started" if change.started else "ended",
                changed_at=at,
                since=_time(change.since),
                posts=round(change.extent if kind in ("negative", "positive") else change.amount),
                value=round(float(change.level), 4),
                baseline=round(float(change.baseline), 4),
                terms=why.terms,
                examples=why.examples,
            )
            if change.started:
                started[kind] = shift
            shifts.append(shift)
        return shifts

    def _explain(self, change: Change, shelf: Shelf, name: str) -> Voices:
        """Sets the posts that made a shift against earlier ones of the same voice."""
        kind = SHIFT_KINDS[change.kind]
        steps = self._steps(change)
        during = shelf.samples[shelf.newest_in(steps)]
        if not len(during):
            return Voices([], [])
        earlier = shelf.background(bisect_left(shelf.steps, steps.start), BACKGROUND, self.step)
        posts, others = (
            self._read([sample for sample in part if sample.voice in _VOICES[kind]], name)
            for part in (during, earlier)
        )
        return terms.voices(posts, others, _SHIFT_EXAMPLES)


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
