"""Finds rises in the negative and the positive share of a topic's original posts.

Each share is seen through two lenses: one for a sudden, large rise, whose baseline leans on the
last half hour, and one for a gradual or smaller rise over that of the last few days. A run becomes
a shift when its surprise,

    divergence(its share, the baseline) / (1 / its posts + 1 / the baseline's posts + wander)

passes a threshold. Were the last two terms zero, this would be the log-likelihood ratio. With
them, neither a short history nor a flood of posts can make a small difference look certain.
"""

import math
from typing import Any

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
    clear,
    end_shift,
    extend,
    record,
    start_shift,
)
from streamsent.trends.tally import NEGATIVE, NEUTRAL, POSITIVE

CAUTION = {"low": 1.4, "normal": 1.0, "high": 0.8}
"""What each sensitivity multiplies the thresholds by."""
LONGEST_SILENCE = DAY
LONGEST_SHIFT = 14 * DAY

# One for each topic, share and lens. The first three fade; the block measures the wander.
NORM = record(
    *("amount", "extent", "minutes", "born", "updated", "warm"),
    *("block_since", "block_baseline", "block_excess", "block_extent"),
    *("wander_sum", "wander_weight"),
)

_COLUMNS = (NEGATIVE, POSITIVE)
_SHARE_CAUTION = (1.0, 1.3)
"""Few false alerts are affordable, and bad news is more urgent."""
# By lens: the rise in odds that it looks for, the fewest posts to show it, and its norm's span.
_ODDS = (2.9, 1.7)
_LEAST_RUN = (25, 150)
_MEMORY_SECONDS = (25 * MINUTE, 3 * DAY)
_MEMORY_POSTS = (600.0, 3_000.0)
# A busier topic has more chances to cry wolf. By lens, thresholds at 0.3, 3, 30 and 300 posts a
# minute, set by benchmarks/shifts.py. A quiet topic's long run spans many hours, over which much
# of the wander cancels.
_THRESHOLDS = ((10.5, 10.0, 10.35, 12.0), (5.5, 10.0, 11.5, 11.5))
_SLOWEST_PACE = 0.3
_TILT = 1.5
"""What a run at twice or half the usual pace adds to or takes from its threshold."""
_DEEPEST_DIP = 0.015
"""How far a baseline follows a good spell down, so that the return from one is no rise."""

_LEAST_HISTORY = 200
_LATEST = HOUR
"""Posts further than this behind their topic's newest say nothing of the present."""
_CALM_ODDS = 1.9
_CALM_POSTS = 12.0
"""How many of the label's posts a calm must fall short by."""
_LEAST_WANDER = 0.02**2 / (0.22 * 0.78)
"""A variance, over one post's variance: two points on a share of 22%."""
_WANDER_PRIOR, _WANDER_MEMORY = 8.0, 200.0  # In a busy topic's blocks.
_BLOCK = 30 * MINUTE


@kernel
def judge(steps: Steps, surging: Array, runs: Array, norms: Array, caution: float) -> list[Change]:
    changes = []
    for cell in range(len(steps.topics)):
        topic, start, row = steps.topics[cell], steps.starts[cell], steps.rows[cell]
        for kind in range(2):
            if steps.silences[cell] > LONGEST_SILENCE and runs[topic, kind, SHIFT]["sum"]:
                at = steps.silent_since[cell] + LONGEST_SILENCE
                changes.append(end_shift(runs, topic, kind, at, SHIFT))
        posts = float(row[NEGATIVE] + row[NEUTRAL] + row[POSITIVE])
        warm = norms[topic, 0, 1]["warm"]
        if posts == 0 or (warm and steps.behind[cell] > _LATEST):
            continue
        now = start + max(steps.length, steps.behind[cell])
        unusual = surging[cell]
        for kind in range(2 if warm else 0):
            own, hits = runs[topic, kind], float(row[_COLUMNS[kind]])
            if not own[SHIFT]["sum"]:
                bar = caution * _SHARE_CAUTION[kind]
                onset = _find_onset(own, norms[topic, kind], start, now, hits, posts, bar)
                if onset:
                    changes.append(start_shift(runs, topic, kind, onset, now))
            elif _has_calmed(own, norms[topic, kind], now - steps.length, now, hits, posts):
                changes.append(end_shift(runs, topic, kind, now, CALM))
            elif now - own[SHIFT]["since"] > LONGEST_SHIFT:
                changes.append(end_shift(runs, topic, kind, now, SHIFT))
                for norm in norms[topic, kind]:  # The new normal.
                    norm["amount"] = changes[-1].level * norm["extent"]
            unusual |= own[SHIFT]["sum"] > 0
        # A rise in one share depresses the other, and a flood of news both: learn from neither.
        if unusual and warm:
            continue
        for kind in range(2):
            for lens in range(2):
                _learn(norms[topic, kind], lens, start, now, row[_COLUMNS[kind]], posts)
    return changes


@step
def _share(norm: Any) -> Any:
    return (norm["amount"] + 1) / (norm["extent"] + 2)


@step
def _baseline(norms: Array, lens: int) -> Any:
    usual = _share(norms[1])
    lately = 0.0 if lens else (_share(norms[0]) - usual) / 2
    return usual + max(lately, -_DEEPEST_DIP)


@step
def _threshold(lens: int, pace: float, usual_pace: float) -> float:
    """The false alerts that a topic can afford go to its quiet hours, when evidence is slow."""
    place = min(max(math.log10(usual_pace / _SLOWEST_PACE), 0.0), 2.999)
    below, above = _THRESHOLDS[lens][int(place)], _THRESHOLDS[lens][int(place) + 1]
    tilt = 0.0 if lens else _TILT * min(max(math.log2(pace / usual_pace), -1.0), 1.0)
    return below + (above - below) * (place % 1) + tilt


@step
def _wander(norm: Any) -> Any:
    measured = norm["wander_sum"] / (norm["wander_weight"] + _WANDER_PRIOR)
    # With a margin, since a restless topic's worst hours are worse than its variance suggests.
    return _LEAST_WANDER + 1.5 * max(0.0, measured)


@step
def _divide(share: float, odds: float) -> float:
    """The share above which a rise in the odds by this factor is likelier than no change."""
    return math.log(1 + share * (odds - 1)) / math.log(odds)


@step
def _divergence(share: float, baseline: float) -> float:
    rest = max(1 - share, 1e-12)
    return share * math.log(share / baseline) + rest * math.log(rest / (1 - baseline))


@step
def _find_onset(
    own: Array, norms: Array, start: float, now: float, hits: float, posts: float, caution: float
) -> int:
    """Extends each lens's run, and gives the one that has become a shift, or 0."""
    for lens in range(2):
        run, norm = own[SUDDEN + lens], norms[lens]
        baseline = _baseline(norms, lens)
        if run["sum"] and _is_stale(run, lens, baseline, start):
            clear(run)
        if not run["sum"]:
            # Both are fixed at the onset, or a slow slide would pass for wander.
            run["baseline"] = baseline
            run["doubt"] = 1 / norms[1]["extent"] + _wander(norm)
        extend(run, start, hits, posts, hits - posts * _divide(run["baseline"], _ODDS[lens]))
        if run["extent"] < _LEAST_RUN[lens]:
            continue
        doubt = 1 / run["extent"] + run["doubt"]
        surprise = _divergence(run["amount"] / run["extent"], run["baseline"]) / doubt
        pace = run["extent"] * MINUTE / (now - run["since"])
        usual_pace = norms[1]["extent"] / norms[1]["minutes"]
        if surprise > caution * _threshold(lens, pace, usual_pace):
            for taught in norms:  # They have been learning from the run.
                taught["amount"] = min(taught["amount"], run["baseline"] * taught["extent"])
                taught["block_excess"] = taught["block_extent"] = 0.0
            return SUDDEN + lens
    return 0


@step
def _is_stale(run: Any, lens: int, baseline: float, start: float) -> bool:
    """A run that is too old, or that the baseline has caught up with, would dilute a new rise."""
    if start - run["since"] > _MEMORY_SECONDS[lens] and run["extent"] > _MEMORY_POSTS[lens]:
        return True
    return bool(run["amount"] / run["extent"] < _divide(baseline, math.sqrt(_ODDS[lens])))


@step
def _has_calmed(
    own: Array, norms: Array, start: float, now: float, hits: float, posts: float
) -> bool:
    shift, calm = own[SHIFT], own[CALM]
    shift["amount"] += hits
    shift["extent"] += posts
    usual = _share(norms[1])  # A shift that began on a slide must undo the slide too.
    gain = posts * _divide(usual, _CALM_ODDS) - hits
    extend(calm, start, hits, posts, gain)
    # Near 0% or 100%, a shortfall builds up more slowly, and says more.
    enough = _CALM_POSTS * min(1.0, 3 * math.sqrt(usual * (1 - usual)))
    return bool(gain > 0 and calm["sum"] > enough and now - calm["since"] >= HOLD)


@step
def _learn(norms: Array, lens: int, start: float, now: float, hits: float, posts: float) -> None:
    norm = norms[lens]
    if norm["extent"] == 0:
        norm["born"] = norm["updated"] = start
    if norms[1]["warm"]:
        _measure_wander(norm, _baseline(norms, lens), start, now, hits, posts)
    # The past fades only as fast as both time and new posts replace it, so a gap costs nothing.
    by_time = (now - norm["updated"]) / _MEMORY_SECONDS[lens]
    kept = math.exp(-min(by_time, posts / _MEMORY_POSTS[lens]))
    norm["amount"] = norm["amount"] * kept + hits
    norm["extent"] = norm["extent"] * kept + posts
    norm["minutes"] = norm["minutes"] * kept + min(now - norm["updated"], HOUR) / MINUTE
    norm["born"], norm["updated"] = min(norm["born"], start), now
    is_old = now - norm["born"] >= WARM_SECONDS
    if norm["extent"] >= (_LEAST_HISTORY if is_old else WARM_POSTS):
        norm["warm"] = 1.0


@step
def _measure_wander(
    norm: Any, baseline: float, start: float, now: float, hits: float, posts: float
) -> None:
    """Averages how much further than chance and the least wander each block of time strays."""
    if norm["block_extent"] == 0:
        norm["block_since"], norm["block_baseline"] = start, baseline
    share = norm["block_baseline"]
    norm["block_excess"] += hits - posts * share
    norm["block_extent"] += posts
    if now - norm["block_since"] < _BLOCK or norm["block_extent"] < _LEAST_HISTORY:
        return
    chance = 1 / norm["block_extent"]
    strayed = (norm["block_excess"] / norm["block_extent"]) ** 2 / (share * (1 - share))
    strayed = min(strayed, 9 * (chance + _wander(norm)))
    weight = (_LEAST_WANDER / (_LEAST_WANDER + chance)) ** 2
    kept = math.exp(-max(weight / _WANDER_MEMORY, (now - norm["block_since"]) / LONGEST_SHIFT))
    norm["wander_sum"] = norm["wander_sum"] * kept + weight * (strayed - chance - _LEAST_WANDER)
    norm["wander_weight"] = norm["wander_weight"] * kept + weight
    norm["block_excess"] = norm["block_extent"] = 0.0
