"""Watches each topic's complete steps for shifts."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from streamsent.records import Evidence, Shift, ShiftKind
from streamsent.settings import Settings
from streamsent.trends.evidence import Sample
from streamsent.trends.tally import Counts, Ints


class Watch(Struct):
    step: int

    def adopt(self, settings: Settings) -> None:
        """Takes the settings that it needs."""

    def track(self, setups: Mapping[int, str], names: Sequence[str]) -> list[Shift]:
        """Restarts the topics whose set-up has changed, and ends the shifts of those now absent."""
        return []

    def add(self, counts: Counts, samples: list[Sample], topics: Ints) -> None:
        """`topics` turns the samples' topic numbers into those of `counts`."""

    def advance(self, complete: int, names: Sequence[str]) -> list[Shift]:
        """Judges the steps before `complete`."""
        return []

    def active(self) -> set[tuple[int, ShiftKind]]:
        return set()

    def evidence(self, topic: int, names: Sequence[str]) -> Evidence | None:
        """What is being said of a topic now. It changes no state."""
        return None
