"""Finds surges of original posts (`volume`) and of reposts (`viral`).

A surge is a run of steps above some multiple of the usual rate: that of the same hour on earlier
days or, on a topic's first day, that of its busiest hour. A silence too long to be chance is an
outage. It teaches nothing, and the posts that it owes may come later without being a surge.
"""

import math
from typing import Any

import numpy as np

from streamsent.text.compiling import Array, kernel, step
from streamsent.trends.runs import (
    CALM,
    DAY,
    HOLD,
    HOUR,
    MINUTE,
    SHIFT,
    SUDDEN,
    WARM_POSTS,
    WARM_SECONDS,
    Change,
    Steps,
    end_shift,
    extend,
    record,
    start_shift,
)
from streamsent.trends.tally import REPOSTS, SCORE

VOLUME, VIRAL = 2, 3
MULTIPLES = {"low": 4.0, "normal": 2.5, "high": 2.0}
LONGEST_SILENCE = HOUR
LONGEST_SHIFT = 3 * DAY

# For each topic: when it was first and last heard, how much was heard, its highest recent rate,
# its last silence in minutes, and the posts that an outage owes.
FLOW = record("born", "until", "minutes", "posts", "peak", "gap", "owed", "owed_until")
# For each topic and kind: a rate for each hour of the day, in UTC, and then the recent one.
RATE = record("posts", "minutes")
RECENT = 24

# By kind: how far a run must go over the multiple, in posts and in minutes of the usual rate.
_LEAST_EXCESS = (40.0, 100.0)
_LEAST_EXCESS_MINUTES = (3.0, 5.0)
# Until it has seen a whole day it cannot tell a surge from the morning, and asks for more.
_FIRST_DAY_MULTIPLE, _FIRST_DAY_EXCESS = 1.6, 100.0
_CALM_PART = 0.7  # Of the multiple.
_CALM_POSTS = 8.0
_LEAST_HISTORY = 30
_OUTAGE_POSTS = 8.0
"""A silence in which more posts than this were due is an outage."""
_RECENT_MINUTES, _RECENT_POSTS, _HOUR_MINUTES = 60.0, 50.0, 5 * 60.0  # How much a rate remembers.


@kernel
def judge(
    steps: Steps, runs: Array, flows: Array, rates: Array, multiple: float
) -> tuple[list[Change], Array]:
    """Also tells, for each cell, whether its topic's volume was surging."""
    changes = []
    surging = np.zeros(len(steps.topics), np.bool_)
    for cell in range(len(steps.topics)):
        topic, start, row = steps.topics[cell], steps.starts[cell], steps.rows[cell]
        for kind in (VOLUME, VIRAL):
            if steps.silences[cell] > LONGEST_SILENCE and runs[topic, kind, SHIFT]["sum"]:
                at = steps.silent_since[cell] + LONGEST_SILENCE
                changes.append(end_shift(runs, topic, kind, at, SHIFT))
        # The rest of a step that a poller cut in two counts; anything older is a bulk load.
        if steps.behind[cell] > max(steps.length, MINUTE):
            continue
        flow = flows[topic]
        if flow["minutes"] == 0:
            flow["born"] = flow["until"] = start
        now = max(flow["until"], start + steps.length)
        knows_day = now - flow["born"] > DAY
        limit = multiple * (1.0 if knows_day else _FIRST_DAY_MULTIPLE)
        warm = _is_warm(flow, steps.length)
        originals = float(row[:REPOSTS].sum())
        pace = _usual(rates[topic, 0], start, knows_day)
        if warm and not knows_day:
            flow["peak"] = max(flow["peak"], pace)
        silent, minutes = _listen(flow, rates[topic, 0], pace, start, now, originals)
        for kind in (VOLUME, VIRAL):
            own, rate = runs[topic, kind], rates[topic, kind - VOLUME]
            posts, usual, bar = originals, pace, pace if knows_day else flow["peak"]
            if kind == VIRAL:
                posts, usual = float(row[REPOSTS:SCORE].sum()), _usual(rate, start, knows_day)
                bar = max(usual, pace / 4, 1.0)  # Where reposts are rare, a few are no storm.
            if own[SHIFT]["sum"]:
                if _has_calmed(own, now, posts, silent + minutes, _CALM_PART * limit * bar):
                    changes.append(end_shift(runs, topic, kind, now, CALM))
                elif now - own[SHIFT]["since"] > LONGEST_SHIFT:
                    changes.append(end_shift(runs, topic, kind, now, SHIFT))
                    _accept(rate, changes[-1].level)
            elif warm:
                run = own[SUDDEN]
                extend(run, start, 0.0, silent, -limit * bar * silent)
                if not run["sum"]:
                    run["baseline"] = usual
                extend(run, start, posts, minutes, posts - limit * bar * minutes)
                least = _LEAST_EXCESS_MINUTES[kind - VOLUME] * bar
                least = max(least, _LEAST_EXCESS[kind - VOLUME] if knows_day else _FIRST_DAY_EXCESS)
                if run["extent"] and run["sum"] > least:
                    changes.append(start_shift(runs, topic, kind, SUDDEN, now))
            if not own[SHIFT]["sum"]:
                _learn_recent(rate[RECENT], posts, silent + minutes)
            elif knows_day:
                posts = min(posts, _CALM_PART * bar * limit * (silent + minutes))
            _learn_hours(rate, start, posts, silent, minutes)
        surging[cell] = runs[topic, VOLUME, SHIFT]["sum"] > 0
    return changes, surging


@step
def _is_warm(flow: Any, length: float) -> bool:
    seconds = flow["minutes"] * MINUTE
    if seconds < 3 * length:  # The first step may have been heard only in part.
        return False
    if seconds < WARM_SECONDS:
        return bool(flow["posts"] >= WARM_POSTS)
    return bool(flow["posts"] >= _LEAST_HISTORY or seconds >= 6 * HOUR)


@step
def _usual(rates: Array, time: float, knows_day: bool) -> Any:
    """Posts a minute. The busiest of three hours stands for each, since habits are not punctual."""
    recent = (rates[RECENT]["posts"] + 0.5) / (rates[RECENT]["minutes"] + 1e-3)
    if not knows_day:
        return recent
    usual = 0.0
    for offset in (-1, 0, 1):
        hour = rates[int(time // HOUR + offset) % 24]
        # An hour of which little was heard leans on the recent rate.
        unheard = max(0.0, 30 - hour["minutes"]) + 30 / (1 + hour["posts"])
        usual = max(usual, (hour["posts"] + unheard * recent) / (hour["minutes"] + unheard))
    return usual


@step
def _listen(
    flow: Any, rates: Array, pace: float, start: float, now: float, posts: float
) -> tuple[float, float]:
    """The minutes of ordinary silence before a step, and the minutes that its posts stand for."""
    gap = max(0.0, start - flow["until"]) / MINUTE
    minutes = (now - flow["until"]) / MINUTE - gap
    silent = min(gap, _OUTAGE_POSTS / pace)
    if now > flow["owed_until"]:
        flow["owed"] = 0.0
    if silent < gap <= min(2 * flow["gap"], HOUR / MINUTE):
        # Silence after silence is the rhythm of a poller whose posts carry no time of their own.
        silent, minutes = 0.0, minutes + gap
    elif gap > silent:
        busiest = pace
        for rate in rates:
            busiest = max(busiest, rate["posts"] / (rate["minutes"] + 1))
        # Debts do not add up, or a feed that comes in bursts would soon excuse any surge.
        missed = 2 * busiest * (gap - silent)
        if missed > flow["owed"]:
            flow["owed"] = missed
            flow["owed_until"] = now + min(HOLD + gap * MINUTE, 6 * HOUR)
    repaid = min(flow["owed"], max(0.0, posts - pace * minutes))
    flow["owed"] -= repaid
    minutes += repaid / pace
    flow["until"], flow["gap"] = now, gap
    flow["minutes"] += silent + minutes
    flow["posts"] += posts
    return silent, minutes


@step
def _has_calmed(own: Array, now: float, posts: float, minutes: float, limit: float) -> bool:
    shift, calm = own[SHIFT], own[CALM]
    shift["amount"] += posts
    shift["extent"] += minutes
    gain = limit * minutes - posts
    extend(calm, now, posts, minutes, gain)
    return bool(gain > 0 and calm["sum"] > _CALM_POSTS and calm["extent"] * MINUTE >= HOLD)


@step
def _accept(rates: Array, level: float) -> None:
    """Accepts a surge as the new normal."""
    rates[RECENT]["posts"] = level * rates[RECENT]["minutes"]
    for hour in range(24):
        rates[hour]["posts"] = max(rates[hour]["posts"], level * rates[hour]["minutes"])


@step
def _learn_recent(rate: Any, posts: float, minutes: float) -> None:
    kept = math.exp(-min(minutes / _RECENT_MINUTES, max(posts, 1.0) / _RECENT_POSTS))
    rate["posts"] = rate["posts"] * kept + posts
    rate["minutes"] = rate["minutes"] * kept + minutes


@step
def _learn_hours(rates: Array, start: float, posts: float, silent: float, minutes: float) -> None:
    hours = min(24, 1 + int(silent // 60))
    for back in range(hours):
        rate = rates[int(start // HOUR - back) % 24]
        rate["minutes"] += silent / hours + (0.0 if back else minutes)
        rate["posts"] += 0.0 if back else posts
        if rate["minutes"] > _HOUR_MINUTES and rate["posts"] > _RECENT_POSTS:
            rate["posts"] *= _HOUR_MINUTES / rate["minutes"]
            rate["minutes"] = _HOUR_MINUTES
