"""Staged streams, as counts or as posts whose labels are given."""

import numpy as np

from streamsent.records import LABELS, PostRecord
from streamsent.settings import Settings
from streamsent.trends.batch import Labelled
from streamsent.trends.tally import COLUMNS, REPOSTS, Counts, cells_of
from streamsent.trends.watch import Watch

START = 20_000 * 86_400
NAMES = ["_all", "zentro"]
NUMBERS = np.arange(2)
HOUR, DAY = 60, 1_440


def spell(minutes, pace=30, negative=0.22, positive=0.3, reposts=0):
    """A stretch of a stream: for each minute, the expected posts in each column."""
    expected = np.zeros((minutes, COLUMNS))
    expected[:, :3] = np.outer(pace, [negative, 1 - negative - positive, positive])
    expected[:, REPOSTS] = reposts
    return expected


def draw(*spells, step=60, seed=1):
    """Random counts, a row a step."""
    expected = np.concatenate(spells)
    if step <= 60:
        expected = np.repeat(expected, 60 // step, axis=0) * step / 60
    else:
        expected = expected.reshape(-1, step // 60, COLUMNS).sum(axis=1)
    return np.random.default_rng(seed).poisson(expected)


def as_counts(rows, first=0, step=60, topic=1):
    held = np.flatnonzero(rows.any(axis=1))
    return Counts(cells_of(topic, START // step + first + held), rows[held])


def new_watch(step=60, **settings):
    watch = Watch(step)
    watch.adopt(Settings.model_validate({"topics": {"zentro": ["zentro air"]}, **settings}))
    watch.track({0: "a", 1: "a"}, NAMES)
    return watch


def feed(watch, rows, first=0, complete=None, samples=()):
    """Adds rows from the step `first` on, and completes them."""
    watch.add(as_counts(rows, first, watch.step), list(samples), NUMBERS)
    complete = first + len(rows) if complete is None else complete
    return watch.advance(START // watch.step + complete, NAMES)


def judge(*spells, step=60, **settings):
    return feed(new_watch(step, **settings), draw(*spells, step=step))


def story(shifts):
    return [f"{shift.kind} {shift.state}" for shift in shifts]


def minute(time):
    return (time.timestamp() - START) / 60


def labelled(posts):
    """Posts about zentro, each (id, minute, column, text), as a labeller would give them."""
    records = [
        PostRecord(id, None, None, text, None, None, False, (), LABELS[column % 4], 0.0, None, "")
        for id, _, column, text in posts
    ]
    steps, columns = (np.array([post[part] for post in posts], np.int64) for part in (1, 2))
    members = np.arange(len(posts))
    return Labelled(records, START // 60 + steps, columns, 0 * steps, members, 0 * members + 1)
