import numba
import numpy as np
import pytest

from streamsent.text.table import ABSENT, build_table, find


@numba.njit
def find_all(table, keys, rows):
    for place in range(len(keys)):
        rows[place] = find(table, keys[place])


@pytest.mark.parametrize("size", [0, 1, 3, 4, 127, 32_767])
def test_every_key_is_found_and_no_other(size):
    keys = np.arange(-size - 1, size + 1) << 21  # Alike in their low bits, as n-grams are.
    rows = np.empty_like(keys)
    find_all(build_table(keys[:size]), keys, rows)
    assert rows.tolist() == [*range(size), *[ABSENT] * (size + 2)]
