"""Samples of posts, from which terms and examples are drawn.

A hash of a post's id gives it a slot and a draw. For each topic, step, voice and slot, the post
with the lowest draw is the sample, so samples merge to the same in any order.
"""

import math
import time

import numpy as np
from msgspec import Struct

from streamsent.text.compiling import Array, kernel
from streamsent.trends.batch import UNCOUNTED, Labelled
from streamsent.trends.tally import REPOSTS, UNSCORED

REPOSTED = 3
"""The voice of a repost. An original's is its label: NEGATIVE, NEUTRAL or POSITIVE."""
LONGEST_SAMPLE = 280

_SLOTS = 16
PLACES = 4 * _SLOTS  # In a step.
_TABLE_BITS = 16
# A thrifty sampler sends no more than it earns: under load, it makes do with fewer slots.
_CREDIT_A_POST, _CREDIT_A_SECOND, _MOST_CREDIT = 0.06, 1_000, 20_000


class Sample(Struct, array_like=True, gc=False):
    topic: int
    place: int
    """Its step, voice and slot in one number, which sorts by time."""
    draw: float
    """The logarithm of a uniform number below 1."""
    id: str
    text: str
    score: float | None

    @property
    def voice(self) -> int:
        return self.place % PLACES // _SLOTS


class Sampler:
    """One labeller's choice of the posts worth sending to the aggregator.

    A thrifty one rations its work by the clock. Any other chooses the same however it is fed.
    """

    def __init__(self, step: int, thrifty: bool = True) -> None:
        # Short steps have fewer slots, so that a minute yields about as many samples.
        self._slots = min(_SLOTS, max(1, step // 2))
        self._most_credit = self._credit = _MOST_CREDIT if thrifty else math.inf
        self._paid_at = time.monotonic()
        self._sent = np.zeros((1 << _TABLE_BITS, 2), np.uint64)

    def take(self, labelled: Labelled) -> list[Sample]:
        records = labelled.records
        if not records or records[0].text is None:
            return []
        now = time.monotonic()
        earned = _CREDIT_A_SECOND * (now - self._paid_at) + _CREDIT_A_POST * len(records)
        self._credit, self._paid_at = min(self._credit + earned, self._most_credit), now
        ids = "\0".join([record.id for record in records]).encode()
        chosen, draws = _choose(
            np.frombuffer(ids, np.uint8),
            labelled.steps,
            labelled.columns,
            labelled.member_posts,
            labelled.member_topics,
            self._sent,
            self._slots,
            float(self._credit),
        )
        self._credit -= len(draws)
        posts, topics, places = chosen.tolist()
        return [
            Sample(topic, place, draw, post.id, _cut(post.text or ""), post.score)
            for topic, place, draw, post in zip(
                topics, places, draws.tolist(), map(records.__getitem__, posts), strict=True
            )
        ]


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_SAMPLE else text[: LONGEST_SAMPLE - 1] + "…"


@kernel
def _choose(
    ids: Array,
    steps: Array,
    columns: Array,
    posts: Array,
    topics: Array,
    sent: Array,
    slots: int,
    credit: float,
) -> tuple[Array, Array]:
    """The post, topic and place of each membership that beats what was sent, and its draw.

    `sent` holds a key and its lowest hash in each row. Keys may evict each other, which only has
    some posts sent in vain.
    """
    odd = np.uint64(0x9E3779B97F4A7C15)
    hashes = np.ones(len(steps), np.uint64)
    post, hashed = 0, np.uint64(1)
    for byte in ids:
        if byte == 0 and post + 1 < len(steps):
            hashes[post], post, hashed = hashed, post + 1, np.uint64(1)
        else:
            hashed = hashed * np.uint64(257) + np.uint64(byte)
    hashes[post] = hashed
    for post in range(len(hashes)):
        for _ in range(3):
            hashes[post] = (hashes[post] ^ (hashes[post] >> np.uint64(29))) * odd

    found = np.empty((len(posts), 3), np.int64)
    by_slot = np.zeros(_SLOTS, np.int64)
    count = 0
    for member in range(len(posts)):
        post = posts[member]
        if steps[post] == UNCOUNTED or columns[post] == UNSCORED:
            continue
        voice = REPOSTED if columns[post] >= REPOSTS else columns[post]
        slot = int(np.int64(hashes[post] >> np.uint64(16)) & 0xFFFF) * slots >> 16
        place = steps[post] * PLACES + voice * _SLOTS + slot
        key = (np.uint64(place) + (np.uint64(topics[member]) << np.uint64(46))) * odd
        row = np.int64(key >> np.uint64(64 - _TABLE_BITS))
        if sent[row, 0] != key or hashes[post] < sent[row, 1]:
            sent[row, 0], sent[row, 1] = key, hashes[post]
            found[count, 0], found[count, 1], found[count, 2] = post, topics[member], place
            by_slot[slot] += 1
            count += 1

    # The low slots get the credit first, so that every topic and voice keeps some samples.
    for slot in range(_SLOTS):
        by_slot[slot] = int(min(by_slot[slot], max(credit, 0)))
        credit -= by_slot[slot]
    chosen, draws = np.empty((3, count), np.int64), np.empty(count)
    kept = 0
    for candidate in range(count - 1, -1, -1):
        post, slot = found[candidate, 0], found[candidate, 2] % _SLOTS
        if by_slot[slot]:
            by_slot[slot] -= 1
            for column in range(3):
                chosen[column, kept] = found[candidate, column]
            draws[kept] = math.log((float(hashes[post]) + 1) / 2.0**64)
            kept += 1
    return chosen[:, :kept], draws[:kept]
