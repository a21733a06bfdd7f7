"""Hashes, and the read-only hash table behind words, terms and topics.

A table is one array. Each slot holds 40 bits of its key's hash above 24 bits of row number. Four
slots make a bucket, which lies in one cache line and is searched without a branch: on text, a
wrongly guessed branch costs more than the comparisons that it would save.
"""

from collections.abc import Sequence

import numpy as np

from streamsent.text.compiling import (
    Array,
    choose,
    kernel,
    prefetch,
    signed,
    step,
    unsigned,
)

ABSENT = -1
EMPTY_HASH = 0x2545F4914F6CDD1D
MOST_ROWS = 8_000_000

_MULTIPLIER = 0x5851F42D4C957F2D
_ROW_BITS = 24
_ROW_MASK = (1 << _ROW_BITS) - 1
_BUCKET = 4
_NEWLINE = ord("\n")


@step
def _times(a: int, b: int) -> int:
    """A product that wraps round. Numba leaves the overflow of signed numbers undefined."""
    return signed(unsigned(a) * unsigned(b))


@step
def extend_hash(hashed: int, code: int) -> int:
    return _times(hashed ^ code, _MULTIPLIER)


@step
def scramble(key: int) -> int:
    return _times(key ^ ((key >> 32) & 0xFFFFFFFF), _MULTIPLIER)


@step
def _bucket_of(table: Array, key: int) -> int:
    return (scramble(key) >> (64 - _ROW_BITS)) & _ROW_MASK & (len(table) - _BUCKET)


@step
def find(table: Array, key: int) -> int:
    """The row of a key, or ABSENT."""
    mark = scramble(key) << _ROW_BITS
    bucket = _bucket_of(table, key)
    while True:
        least = unsigned(table[unsigned(bucket)] ^ mark)
        for slot in range(1, _BUCKET):
            least = min(least, unsigned(table[unsigned(bucket + slot)] ^ mark))
        # Only a full bucket can have spilled into the next. A product tests both in one branch.
        if _times(table[unsigned(bucket + _BUCKET - 1)], signed(least) >> _ROW_BITS) == 0:
            row: int = choose(least <= unsigned(_ROW_MASK), signed(least) - 1, ABSENT)
            return row
        bucket = (bucket + _BUCKET) & (len(table) - 1)


@step
def expect(table: Array, key: int) -> None:
    """Announces a `find`."""
    prefetch(table, _bucket_of(table, key))


def build_table(keys: Array, sparseness: int = 2) -> Array:
    """A table from each key to its position, with at least `sparseness` slots for each."""
    if len(keys) > MOST_ROWS:
        raise ValueError(f"a table holds at most {MOST_ROWS:,} rows")
    size = _BUCKET << min((len(keys) * sparseness // _BUCKET).bit_length(), _ROW_BITS - 2)
    room = np.zeros(size + _BUCKET, np.int64)
    table = room[-room.ctypes.data // room.itemsize % _BUCKET :][:size]
    _fill(table, np.array(keys, np.int64))
    return table


@kernel
def _fill(table: Array, keys: Array) -> None:
    for row in range(len(keys)):
        slot = _bucket_of(table, keys[row])
        while table[slot]:
            slot = (slot + 1) & (len(table) - 1)
        table[slot] = (scramble(keys[row]) << _ROW_BITS) | (row + 1)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def hash_all(strings: Sequence[str]) -> Array:
    """The hash that the scanner gives to each of these spellings."""
    hashes = np.full(len(strings), EMPTY_HASH, np.int64)
    codes = code_points("\n".join(strings))
    if np.count_nonzero(codes == _NEWLINE) > max(len(strings) - 1, 0):
        raise ValueError("a word cannot hold a line break")
    _hash_lines(codes, hashes)
    return hashes


@kernel
def _hash_lines(codes: Array, hashes: Array) -> None:
    line = 0
    for at in range(len(codes)):
        if codes[at] == _NEWLINE:
            line += 1
        else:
            hashes[line] = extend_hash(hashes[line], codes[at])
