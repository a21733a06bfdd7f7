"""A batch of Kafka records in; each one's fate out: labelled posts, a reject or a skip."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from streamsent.labelling import Floats, Labeller
from streamsent.posts import Decoder, Post, Reject, RejectReason, Skip
from streamsent.records import Message, encode
from streamsent.trends.batch import Labelled


@dataclass(frozen=True)
class Outcome:
    labelled: Labelled
    values: list[bytes]
    """The post records, encoded."""
    rejects: list[tuple[Message, Reject]]
    skips: Counter[str]
    arrivals: Floats
    """Of each message, in seconds."""

    @property
    def labelled_messages(self) -> int:
        return len(self.arrivals) - len(self.rejects) - self.skips.total()


@dataclass(frozen=True)
class Intake:
    decoder: Decoder
    labeller: Labeller
    source: str
    """Names the partition, in the ids of posts that have none of their own."""
    most_bytes: int
    """The largest post record, key included, that can be published."""

    def take(self, messages: Sequence[Message], now: float) -> Outcome:
        return self._take(messages, now, refused={})

    def _take(
        self, messages: Sequence[Message], now: float, refused: Mapping[int, Reject]
    ) -> Outcome:
        results = list(map(self.decoder.decode, [message.value for message in messages]))
        for place, reject in refused.items():
            results[place] = reject
        posts: list[Post] = []
        origins: list[int] = []
        rejects: list[tuple[Message, Reject]] = []
        skips: Counter[str] = Counter()
        for place, result in enumerate(results):
            if type(result) is list:
                for post in result:
                    if post.id is None:
                        rank = len(posts) - bisect_left(origins, place)
                        post.id = f"{self.source}-{messages[place].offset}-{rank}"
                    posts.append(post)
                    origins.append(place)
            elif isinstance(result, Skip):
                skips[result.reason] += 1
            elif isinstance(result, Reject):
                rejects.append((messages[place], result))

        stamps = np.array([message.timestamp for message in messages]) / 1000
        # A producer may leave the timestamp out, which Kafka stores as -1.
        arrivals = np.where(stamps < 0, now, np.minimum(stamps, now))
        labelled = self.labeller.label(posts, arrivals[origins])
        values = list(map(encode, labelled.records))
        if max(map(len, values), default=0) * 2 > self.most_bytes:
            too_large = Reject(RejectReason.TOO_LARGE, "its post record exceeds max.message.bytes")
            oversized = {
                origin: too_large
                for origin, record, value in zip(origins, labelled.records, values, strict=True)
                if len(record.id.encode()) + len(value) > self.most_bytes
            }
            if oversized:
                return self._take(messages, now, oversized)
        return Outcome(labelled, values, rejects, skips, arrivals)
