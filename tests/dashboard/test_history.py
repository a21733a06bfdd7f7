import random

import numpy as np
import pytest

from streamsent.dashboard.grids import DAY, HOUR, MINUTE, WEEK
from streamsent.dashboard.history import History
from streamsent.dashboard.stories import Shifts
from tests.dashboard.kit import NOON, rolling, shift, window

CLOCK = NOON + 37 * MINUTE


def recount(minutes, clock, grid):
    bars = np.zeros((grid.bars, 5), int)
    for age, counts in enumerate(minutes[::-1], 1):
        if grid.start <= (start := clock - age * MINUTE) < grid.until:
            bars[(start - grid.start) // grid.width] += counts
    return bars


@pytest.mark.parametrize("order", ["oldest first", "newest first", "shuffled"])
@pytest.mark.parametrize(
    "sizes", [(60, 900, 3600), (60,), (900, 3600), (3600,), (60, 420), (120, 300), (60, DAY)]
)
def test_each_bar_counts_each_post_once(sizes, order):
    minutes = np.random.default_rng(1).poisson(0.4, (1600, 5))
    minutes[-1] += 1
    windows = list(rolling("a", minutes, CLOCK, sizes))
    if order == "newest first":
        windows.reverse()
    elif order == "shuffled":
        random.Random(1).shuffle(windows)
    history = History()
    for start in range(0, len(windows), 500):
        history.add(windows[start : start + 500])

    grids = history.grids()
    assert {6 * HOUR, DAY, WEEK} <= grids.keys()
    for grid in grids.values():
        assert grid.until == CLOCK
        assert history.counts(grid)[0].tolist() == recount(minutes, CLOCK, grid).tolist()


def test_the_highest_revision_wins_whenever_it_comes():
    history = History()
    for revision in (5, 9, 7):
        history.add([window("a", 60, CLOCK, [revision, 0, 0, 0, 0], revision)])
    (grid,) = history.grids().values()
    assert history.counts(grid).sum() == 9


def test_topics_that_come_later_have_counts_of_their_own():
    history = History()
    history.add(window(f"t{n}", 60, CLOCK - n % 3 * 60, [n, 0, 0, 0, 0]) for n in range(200))
    (grid,) = history.grids().values()
    assert history.counts(grid).sum(axis=(1, 2)).tolist() == list(range(200))


def test_a_size_that_is_no_longer_published_leaves_no_gap():
    minutes = np.ones((1200, 5), int)
    history = History()
    history.add(rolling("a", minutes[:600], CLOCK - 600 * MINUTE, [3600]))
    for record in rolling("a", minutes, CLOCK, [60]):
        history.add([record])
    assert history.counts(history.grids()[DAY]).sum() == minutes.sum()


def test_old_windows_are_forgotten_and_no_longer_wanted():
    history = History()
    for end in range(NOON - 30 * DAY, NOON + 1, HOUR):
        history.add(window("a", size, end, [1, 0, 0, 0, 0]) for size in (60, 3600))
    assert sum(map(len, history._tables.values())) < 200
    assert history.wants(3600, NOON - 6 * DAY)
    assert not history.wants(3600, NOON - MINUTE)
    assert not history.wants(60, NOON - DAY)


def test_shifts_pair_up_by_offset_in_any_order():
    records = [("started", 0), ("ended", 600), ("started", 600)]
    shifts = Shifts()
    for offset, (state, when) in reversed(list(enumerate(records))):
        shifts.add(offset, shift("a", state, NOON + when))
    assert shifts.active("a") == ["negative"]
    assert [e.ended and e.ended.timestamp() for e in shifts.episodes("a")] == [None, NOON + 600]
    shifts.add(3, shift("a", "ended", NOON + 900))
    assert shifts.active("a") == []
