"""Each topic's shifts and newest evidence: the words behind its numbers."""

from datetime import datetime

from msgspec import Struct

from streamsent.records import Evidence, Example, Shift, ShiftKind

_MOST_RECORDS = 200
"""Of one topic and kind."""
_MOST_WITH_EXAMPLES = 20


class Episode(Struct):
    """A shift from its start to its end."""

    kind: ShiftKind
    since: datetime
    raised: datetime
    ended: datetime | None
    posts: int
    value: float
    baseline: float
    terms: list[str]
    examples: list[Example]


class Shifts:
    def __init__(self) -> None:
        self._records: dict[str, dict[ShiftKind, dict[int, Shift]]] = {}

    def clear(self) -> None:
        self._records.clear()

    def add(self, offset: int, shift: Shift) -> None:
        """In any order. Offsets order a key's records; their times can tie."""
        records = self._records.setdefault(shift.topic, {}).setdefault(shift.kind, {})
        records[offset] = shift
        if len(records) > _MOST_RECORDS:
            del records[min(records)]

    def active(self, topic: str) -> list[ShiftKind]:
        kinds = self._records.get(topic, {})
        return sorted(kind for kind, by in kinds.items() if by[max(by)].state == "started")

    def episodes(self, topic: str) -> list[Episode]:
        """Those still on come first, then the newest."""
        episodes = []
        for records in self._records.get(topic, {}).values():
            shifts = [records[offset] for offset in sorted(records)]
            for shift, after in zip(shifts, [*shifts[1:], None], strict=True):
                if shift.state == "started":
                    episodes.append(_episode(shift, after))
        episodes.sort(key=lambda e: (e.ended is not None, -e.raised.timestamp(), e.kind))
        for episode in episodes[_MOST_WITH_EXAMPLES:]:
            episode.examples = []
        return episodes


class Evidences(dict[str, tuple[int, Evidence]]):
    """By topic, each with its offset."""

    def add(self, offset: int, evidence: Evidence) -> None:
        if offset >= self.get(evidence.topic, (0,))[0]:
            self[evidence.topic] = offset, evidence

    def newest(self, topic: str) -> Evidence | None:
        return self[topic][1] if topic in self else None


def _episode(start: Shift, end: Shift | None) -> Episode:
    return Episode(
        kind=start.kind,
        since=start.since,
        raised=start.changed_at,
        ended=end.changed_at if end else None,
        posts=start.posts,
        value=start.value,
        baseline=start.baseline,
        terms=start.terms,
        examples=start.examples,
    )
