"""A batch of Kafka records in; each one's fate out: labelled posts, a reject or a skip."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from streamsent.labelling import Floats, Labeller
from streamsent.posts import Decoder, Post, Reject, RejectReason, Skip
from streamsent.records import Message, encode
from streamsent.settings import Settings
from streamsent.trends.batch import UNCOUNTED
from streamsent.trends.evidence import Sample, Sampler
from streamsent.trends.tally import COLUMNS, Ints, Tally

_OVERSIZED = Reject(RejectReason.TOO_LARGE, "its post record exceeds max.message.bytes")


@dataclass
class Outcome:
    """What one transaction publishes and counts. It keeps no input but the rejects."""

    totals: Ints
    """Posts by topic and column, expired ones included."""
    arrivals: Floats = field(default_factory=lambda: np.zeros(0))
    """Of each message, in seconds."""
    size: int = 0
    """The bytes of its post records and rejects."""
    expired: int = 0
    keys: list[bytes] = field(default_factory=list)
    values: list[bytes] = field(default_factory=list)
    """The post records, encoded."""
    counts: Tally = field(default_factory=Tally)
    samples: list[Sample] = field(default_factory=list)
    rejects: list[tuple[Message, Reject]] = field(default_factory=list)
    skips: Counter[str] = field(default_factory=Counter)

    @property
    def labelled_messages(self) -> int:
        return len(self.arrivals) - len(self.rejects) - self.skips.total()


class Intake:
    def __init__(
        self, settings: Settings, labeller: Labeller, source: str, most_bytes: int
    ) -> None:
        """`source` names the partition, in the ids of posts that have none of their own.

        `most_bytes` is the largest post record, key included, that can be published.
        """
        self._decode = Decoder(settings.fields).decode
        self._sampler = Sampler(settings.windows.step)
        self._labeller, self._source, self._most_bytes = labeller, source, most_bytes

    def new_outcome(self) -> Outcome:
        return Outcome(np.zeros((len(self._labeller.manifest.topics), COLUMNS), np.int64))

    def take(self, messages: Sequence[Message], now: float, outcome: Outcome) -> None:
        """Adds the messages' fates to an outcome."""
        stamps = np.array([message.timestamp for message in messages]) / 1000
        # A producer may leave the timestamp out, which Kafka stores as -1.
        arrivals = np.where(stamps < 0, now, np.minimum(stamps, now))
        outcome.arrivals = np.concatenate([outcome.arrivals, arrivals])
        self._take(messages, arrivals, outcome, refused={})

    def _take(
        self,
        messages: Sequence[Message],
        arrivals: Floats,
        outcome: Outcome,
        refused: Mapping[int, Reject],
    ) -> None:
        results = list(map(self._decode, [message.value for message in messages]))
        for place, reject in refused.items():
            results[place] = reject
        posts: list[Post] = []
        origins: list[int] = []
        others: list[tuple[Message, Skip | Reject]] = []
        for place, result in enumerate(results):
            if type(result) is list:
                for post in result:
                    if post.id is None:
                        rank = len(posts) - bisect_left(origins, place)
                        post.id = f"{self._source}-{messages[place].offset}-{rank}"
                    posts.append(post)
                    origins.append(place)
            elif isinstance(result, Skip | Reject):
                others.append((messages[place], result))

        labelled = self._labeller.label(posts, arrivals[origins])
        keys = [record.id.encode() for record in labelled.records]
        values = list(map(encode, labelled.records))
        # A record holds its key, so it is the larger of the two.
        if max(map(len, values), default=0) * 2 > self._most_bytes and (
            oversized := {
                origin: _OVERSIZED
                for origin, key, value in zip(origins, keys, values, strict=True)
                if len(key) + len(value) > self._most_bytes
            }
        ):
            self._take(messages, arrivals, outcome, oversized)
            return

        outcome.keys += keys
        outcome.values += values
        outcome.totals += labelled.totals(len(outcome.totals))
        outcome.expired += int((labelled.steps == UNCOUNTED).sum())
        outcome.counts.add(labelled.counts())
        outcome.samples += self._sampler.take(labelled)
        outcome.size += sum(map(len, values))
        for message, why in others:
            if isinstance(why, Skip):
                outcome.skips[why.reason] += 1
            else:
                outcome.rejects.append((message, why))
                outcome.size += len(message.value or b"")
