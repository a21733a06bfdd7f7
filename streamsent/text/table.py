"""Hashes, and the read-only hash table behind words, terms and topics.

A table is one array. Each slot holds 40 bits of its key's hash above 24 bits of row number, so a
look-up touches one cache line. Keys that are put in first are found soonest.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from streamsent.text.compiling import Array, kernel, step

ABSENT = -1
EMPTY_HASH = 0x2545F4914F6CDD1D
MOST_ROWS = 1 << 23

_MULTIPLIER = 0x5851F42D4C957F2D
_ROW_BITS = 24
_ROW_MASK = (1 << _ROW_BITS) - 1
_NEWLINE = ord("\n")


@step
def extend_hash(hashed: int, code: int) -> int:
    return (hashed ^ code) * _MULTIPLIER


@step
def scramble(key: int) -> int:
    return (key ^ ((key >> 32) & 0xFFFFFFFF)) * _MULTIPLIER


@step
def _first_slot(table: Array, key: int) -> int:
    return (scramble(key) >> (64 - _ROW_BITS)) & _ROW_MASK & (len(table) - 1)


@step
def find(table: Array, key: int) -> int:
    """The row of a key, or ABSENT."""
    mark = scramble(key) << _ROW_BITS
    slot = _first_slot(table, key)
    while True:
        entry: int = table[np.uint64(slot)]
        if (entry == 0) | ((entry & ~_ROW_MASK) == mark):
            return (entry & _ROW_MASK) - 1
        slot = (slot + 1) & (len(table) - 1)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to load an item into the cache, so that many misses are waited for at once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # To read, to keep, as data.

    return types.void(array, types.intp), generate


@step
def expect(table: Array, key: int) -> None:
    """Announces a `find`."""
    prefetch(table, _first_slot(table, key))


def build_table(keys: Array, sparseness: int = 2) -> Array:
    """A table from each key to its position, with at least `sparseness` slots for each."""
    if len(keys) > MOST_ROWS:
        raise ValueError(f"a table holds at most {MOST_ROWS:,} rows")
    table = np.zeros(1 << min((len(keys) * sparseness).bit_length(), _ROW_BITS), np.int64)
    _fill(table, np.array(keys, np.int64))
    return table


@kernel
def _fill(table: Array, keys: Array) -> None:
    for row in range(len(keys)):
        slot = _first_slot(table, keys[row])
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
