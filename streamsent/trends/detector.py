"""Every topic's baselines and runs, and the passage of time over them.

Only cells that hold posts are visited, and a silence is settled by the cell that ends it or by the
watermark, whichever comes first. So gaps cost nothing, and judging many steps at once gives the
same changes as judging them one by one.
"""

from typing import Any

import numpy as np
from msgspec import Struct, field

from streamsent.records import SHIFT_KINDS
from streamsent.text.compiling import Array
from streamsent.trends import shares, surges
from streamsent.trends.runs import RUN, SHIFT, Change, Steps, end_shift, record
from streamsent.trends.tally import Counts, steps_of, topics_of

# `until` ends a topic's newest judged step. `heard` is later than that if its posts come late.
_TIMES = record("until", "heard")
_STATE = np.dtype(
    [
        ("times", _TIMES),
        ("runs", RUN, (len(SHIFT_KINDS), 4)),
        ("norms", shares.NORM, (2, 2)),
        ("flow", surges.FLOW),
        ("rates", surges.RATE, (2, surges.RECENT + 1)),
    ]
)
_WIDTH = _STATE.itemsize // 8
_LONGEST_SILENCES = np.repeat([shares.LONGEST_SILENCE, surges.LONGEST_SILENCE], 2)


class Detector(Struct):
    step: int
    sensitivity: str = "normal"
    complete: int = 0
    """The watermark has passed the steps before this one."""
    table: Array = field(default_factory=lambda: np.zeros((0, _WIDTH)))
    """A row for each topic, laid out as _STATE. Zeros are a topic with no history."""

    def copy(self) -> "Detector":
        return Detector(self.step, self.sensitivity, self.complete, self.table.copy())

    def make_room(self, topics: int) -> None:
        if topics > len(self.table):
            # Two rows at least: Numba would compile again for the layout of a single one.
            self.table = np.pad(self.table, ((0, max(2, topics) - len(self.table)), (0, 0)))

    def restart(self, topic: int) -> list[Change]:
        """Ends a topic's shifts and forgets its baselines."""
        runs, times = self._part("runs"), self._part("times")
        at = max(float(self.complete * self.step), times["heard"][topic])
        kinds = np.flatnonzero(runs["sum"][topic, :, SHIFT]).tolist()
        changes = [end_shift(runs, topic, kind, at, SHIFT) for kind in kinds]
        self.table[topic] = 0
        return changes

    def judge(self, counts: Counts, complete: int) -> list[Change]:
        """Takes sorted cells that hold posts, all before `complete`; gives changes in order."""
        changes: list[Change] = []
        self.make_room(int(topics_of(counts.cells).max(initial=0)) + 1)
        runs = self._part("runs")
        if len(counts):
            steps = self._as_steps(counts)
            multiple = surges.MULTIPLES[self.sensitivity]
            flows, rates = self._part("flow"), self._part("rates")
            changes, surging = surges.judge(steps, runs, flows, rates, multiple)
            caution = shares.CAUTION[self.sensitivity]
            changes += shares.judge(steps, surging, runs, self._part("norms"), caution)
        self.complete = complete
        deadlines = self._part("times")["heard"][:, np.newaxis] + _LONGEST_SILENCES
        silenced = (runs["sum"][:, :, SHIFT] > 0) & (deadlines < complete * self.step)
        for topic, kind in np.argwhere(silenced).tolist():
            changes.append(end_shift(runs, topic, kind, deadlines[topic, kind], SHIFT))
        return _in_order(changes)

    def _part(self, name: str) -> Any:
        return self.table.view(_STATE)[:, 0][name]

    def _as_steps(self, counts: Counts) -> Steps:
        topics, starts = topics_of(counts.cells), steps_of(counts.cells) * float(self.step)
        times = self._part("times")
        behind = np.maximum(times["until"][topics] - starts, 0)
        heard = np.maximum(starts + self.step, self.complete * self.step)
        is_first = np.diff(topics, prepend=-1) > 0
        silent_since = np.where(is_first, times["heard"][topics], np.roll(heard, 1))
        last = np.roll(is_first, -1)
        times["until"][topics[last]] = starts[last] + np.maximum(behind[last], self.step)
        times["heard"][topics[last]] = heard[last]
        silences = heard - self.step - silent_since
        return Steps(topics, starts, counts.rows, behind, silences, silent_since, float(self.step))


def _in_order(changes: list[Change]) -> list[Change]:
    """By time, though never out of turn for one topic and kind, as late posts could make them."""
    latest: dict[tuple[int, int], float] = {}
    timed = []
    for change in changes:
        key = change.topic, change.kind
        latest[key] = max(change.at, latest.get(key, 0))
        timed.append(change._replace(at=latest[key]))
    return sorted(timed, key=lambda change: change[:3])
