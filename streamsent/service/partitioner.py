"""Kafka's default choice of a partition for a key (murmur2), for a whole batch of keys at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from streamsent.text.compiling import kernel, signed
from streamsent.trends.tally import Ints

_SEED, _FACTOR, _MASK = 0x9747B28C, 0x5BD1E995, 0xFFFFFFFF


def partitions_of(keys: Sequence[bytes], partitions: int) -> Ints:
    data = np.frombuffer(b"".join(keys), np.uint8)
    hashes = _murmur2(data, np.fromiter(map(len, keys), np.int64, len(keys)))
    return (hashes & 0x7FFFFFFF) % partitions


@kernel
def _murmur2(data: NDArray[np.uint8], lengths: Ints) -> Ints:
    hashes = np.empty_like(lengths)
    end = 0
    for key, length in enumerate(lengths):
        start, end = end, end + length
        value = _SEED ^ length
        for at in range(start, end, 4):
            word = 0
            for byte in range(min(4, end - at)):
                word |= signed(data[at + byte]) << 8 * byte
            if end - at < 4:
                value = (value ^ word) * _FACTOR & _MASK
            else:
                word = word * _FACTOR & _MASK
                value = (value * _FACTOR ^ (word ^ word >> 24) * _FACTOR) & _MASK
        value = (value ^ value >> 13) * _FACTOR & _MASK
        hashes[key] = value ^ value >> 15
    return hashes
