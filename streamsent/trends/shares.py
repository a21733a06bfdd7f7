"""Finds rises in the negative and the positive share of a topic's original posts.

Each share is seen through two lenses: a sudden, large rise over the last few hours' baseline, and
a gradual or smaller one over the last few days'. A run becomes a shift when its surprise,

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

THRESHOLDS = {"low": 14.0, "normal": 10.0, "high": 7.5}
LONGEST_SILENCE = DAY
LONGEST_SHIFT = 14 * DAY

# One for each topic, share and lens. `amount` and `extent` fade; the block measures the wander.
NORM = record(
    *("amount", "extent", "born", "updated", "warm"),
    *("block_since", "block_excess", "block_extent", "wander_sum", "wander_weight"),
)

_COLUMNS = (NEGATIVE, POSITIVE)
# By lens: the rise in odds that it looks for, and the time and posts that its baseline spans.
_ODDS = (2.9, 1.8)
_MEMORY_SECONDS = (4 * HOUR, 3 * DAY)
_MEMORY_POSTS = (1_500.0, 3_000.0)

_LEAST_HISTORY = 200
_LEAST_RUN = 25
_LATEST = HOUR
_CALM_ODDS = 1.9
_CALM_POSTS = 12.0
"""How many of the label's posts a calm must fall short by."""
_LEAST_WANDER = 0.02**2 / (0.22 * 0.78)
"""A variance, over one post's variance: two points on a share of 22%."""
_WANDER_PRIOR, _WANDER_MEMORY = 6.0, 100.0  # In busy hours.


@kernel
def judge(
    steps: Steps, surging: Array, runs: Array, norms: Array, threshold: float
) -> list[Change]:
    changes = []
    for cell in range(len(steps.topics)):
        topic, start, row = steps.topics[cell], steps.starts[cell], steps.rows[cell]
        for kind in range(2):
            if steps.silences[cell] > LONGEST_SILENCE and runs[topic, kind, SHIFT]["sum"]:
                at = steps.silent_since[cell] + LONGEST_SILENCE
                changes.append(end_shift(runs, topic, kind, at, SHIFT))
        posts = float(row[NEGATIVE] + row[NEUTRAL] + row[POSITIVE])
        warm = norms[topic, 0, 0]["warm"]
        if posts == 0 or (warm and steps.behind[cell] > _LATEST):
            continue
        now = start + max(steps.length, steps.behind[cell])
        unusual = surging[cell]
        for kind in range(2 if warm else 0):
            own, hits = runs[topic, kind], float(row[_COLUMNS[kind]])
            if not own[SHIFT]["sum"]:
                onset = _find_onset(own, norms[topic, kind], start, hits, posts, threshold)
                if onset:
                    changes.append(start_shift(runs, topic, kind, onset, now))
            elif _has_calmed(own, now - steps.length, now, hits, posts):
                changes.append(end_shift(runs, topic, kind, now, CALM))
            elif now - own[SHIFT]["since"] > LONGEST_SHIFT:
                changes.append(end_shift(runs, topic, kind, now, SHIFT))
                for norm in norms[topic].flat:
                    norm["amount"] = norm["extent"] = norm["warm"] = 0.0
            unusual |= own[SHIFT]["sum"] > 0
        # A rise in one share depresses the other, and a flood of news both: learn from neither.
        for kind in range(0 if unusual and warm else 2):
            for lens in range(2):
                _learn(norms[topic, kind, lens], lens, start, now, row[_COLUMNS[kind]], posts)
    return changes


@step
def _share(norm: Any) -> Any:
    return (norm["amount"] + 1) / (norm["extent"] + 2)


@step
def _wander(norm: Any) -> Any:
    measured = norm["wander_sum"] / (norm["wander_weight"] + _WANDER_PRIOR)
    return _LEAST_WANDER + max(0.0, measured)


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
    own: Array, norms: Array, start: float, hits: float, posts: float, threshold: float
) -> int:
    """Extends each lens's run, and gives the one that has become a shift, or 0."""
    for lens in range(2):
        run, norm = own[SUDDEN + lens], norms[lens]
        if start - run["since"] > _MEMORY_SECONDS[lens] and run["extent"] > _MEMORY_POSTS[lens]:
            clear(run)
        if not run["sum"]:
            # Never below the long baseline: the return from a good few hours is no rise.
            run["baseline"], run["weight"] = max(_share(norm), _share(norms[1])), norm["extent"]
        extend(run, start, hits, posts, hits - posts * _divide(run["baseline"], _ODDS[lens]))
        if run["extent"] < _LEAST_RUN:
            continue
        doubt = 1 / run["extent"] + 1 / run["weight"] + _wander(norm)
        if _divergence(run["amount"] / run["extent"], run["baseline"]) > threshold * doubt:
            for taught in norms:  # They have been learning from the run.
                taught["amount"] = min(taught["amount"], run["baseline"] * taught["extent"])
                taught["block_excess"] = taught["block_extent"] = 0.0
            return SUDDEN + lens
    return 0


@step
def _has_calmed(own: Array, start: float, now: float, hits: float, posts: float) -> bool:
    shift, calm = own[SHIFT], own[CALM]
    shift["amount"] += hits
    shift["extent"] += posts
    gain = posts * _divide(shift["baseline"], _CALM_ODDS) - hits
    extend(calm, start, hits, posts, gain)
    # Near 0% or 100%, a shortfall builds up more slowly, and says more.
    enough = _CALM_POSTS * min(1.0, 3 * math.sqrt(shift["baseline"] * (1 - shift["baseline"])))
    return bool(gain > 0 and calm["sum"] > enough and now - calm["since"] >= HOLD)


@step
def _learn(norm: Any, lens: int, start: float, now: float, hits: float, posts: float) -> None:
    if norm["extent"] == 0:
        norm["born"] = norm["updated"] = start
    if norm["warm"]:
        _measure_wander(norm, start, now, hits, posts)
    # The past fades only as fast as both time and new posts replace it, so a gap costs nothing.
    by_time = (now - norm["updated"]) / _MEMORY_SECONDS[lens]
    kept = math.exp(-min(by_time, posts / _MEMORY_POSTS[lens]))
    norm["amount"] = norm["amount"] * kept + hits
    norm["extent"] = norm["extent"] * kept + posts
    norm["born"], norm["updated"] = min(norm["born"], start), now
    is_old = now - norm["born"] >= WARM_SECONDS
    if norm["extent"] >= (_LEAST_HISTORY if is_old else WARM_POSTS):
        norm["warm"] = 1.0


@step
def _measure_wander(norm: Any, start: float, now: float, hits: float, posts: float) -> None:
    """Averages how much further than chance and the least wander each hour strays."""
    share = _share(norm)
    if norm["block_extent"] == 0:
        norm["block_since"] = start
    norm["block_excess"] += hits - posts * share
    norm["block_extent"] += posts
    if now - norm["block_since"] < HOUR or norm["block_extent"] < _LEAST_HISTORY:
        return
    chance = 1 / norm["block_extent"] + 1 / norm["extent"]
    strayed = (norm["block_excess"] / norm["block_extent"]) ** 2 / (share * (1 - share))
    strayed = min(strayed, 9 * (chance + _wander(norm)))
    weight = (_LEAST_WANDER / (_LEAST_WANDER + chance)) ** 2
    kept = 1 - weight / _WANDER_MEMORY
    norm["wander_sum"] = norm["wander_sum"] * kept + weight * (strayed - chance - _LEAST_WANDER)
    norm["wander_weight"] = norm["wander_weight"] * kept + weight
    norm["block_excess"] = norm["block_extent"] = 0.0
