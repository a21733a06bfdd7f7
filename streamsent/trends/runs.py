"""What both detectors are made of: runs of steps, and the changes that they report.

A run is a cumulative sum (CUSUM). Each step adds a gain, which is positive if the step speaks for
a change; the run lasts while the sum stays above zero, so its start estimates the onset.
"""

from typing import Any, NamedTuple

import numpy as np

from streamsent.text.compiling import Array, step

MINUTE, HOUR, DAY = 60.0, 3_600.0, 86_400.0

WARM_SECONDS = 15 * MINUTE
WARM_POSTS = 2_000
"""A topic is warm after either of these. Each detector also asks for some least history."""
HOLD = 15 * MINUTE
"""How long a topic must be back to normal for its shift to end."""


def record(*fields: str) -> np.dtype[Any]:
    """Floats alone, so that a table of such records can be stored as a plain array."""
    return np.dtype([(name, np.float64) for name in fields])


# A run's level is amount / extent: a label's posts over scored posts, or posts over minutes.
# `baseline` is the level expected at its start, and `doubt` how unsure that is.
RUN = record("sum", "since", "amount", "extent", "baseline", "doubt")
# For each topic and kind: the shift that is on, the calm that may end it, and two possible onsets.
SHIFT, CALM, SUDDEN, GRADUAL = range(4)


class Steps(NamedTuple):
    """Cells to be judged, by topic and then by time. Times are in seconds."""

    topics: Array
    starts: Array
    rows: Array
    behind: Array
    """How long before the end of its topic's newest judged step each one starts; 0 if it is new."""
    silences: Array
    """How long the topic had been silent when each one came,"""
    silent_since: Array
    """and since when."""
    length: float


class Change(NamedTuple):
    at: float
    topic: int
    kind: int
    started: bool
    since: float
    amount: float
    extent: float
    level: float
    baseline: float


@step
def clear(run: Any) -> None:
    run["sum"] = run["amount"] = run["extent"] = 0.0


@step
def extend(run: Any, start: float, amount: float, extent: float, gain: float) -> None:
    if run["sum"] == 0:
        run["since"] = start
    run["sum"] += gain
    run["amount"] += amount
    run["extent"] += extent
    if run["sum"] <= 0:
        clear(run)


@step
def _change(at: float, topic: int, kind: int, shift: Any, shown: Any, started: bool) -> Change:
    since, amount, extent = shift["since"], shift["amount"], shift["extent"]
    level = shown["amount"] / shown["extent"]
    return Change(at, topic, kind, started, since, amount, extent, level, shift["baseline"])


@step
def start_shift(runs: Array, topic: int, kind: int, onset: int, at: float) -> Change:
    own = runs[topic, kind]
    own[SHIFT] = own[onset]
    for other in (CALM, SUDDEN, GRADUAL):
        clear(own[other])
    return _change(at, topic, kind, own[SHIFT], own[SHIFT], True)


@step
def end_shift(runs: Array, topic: int, kind: int, at: float, shown: int) -> Change:
    """Reports the level of the run `shown`: the calm that ended the shift, or else the shift."""
    own = runs[topic, kind]
    change = _change(at, topic, kind, own[SHIFT], own[shown], False)
    clear(own[SHIFT])
    return change
