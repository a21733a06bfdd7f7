"""A batch of labelled posts as columns, and the counts that it adds up to."""

from dataclasses import dataclass

import numpy as np

from streamsent.records import PostRecord
from streamsent.trends.tally import COLUMNS, REPOSTS, SCORE, Counts, Ints, cells_of

UNCOUNTED = -1
"""The step of a post that is in no window."""


@dataclass(frozen=True)
class Labelled:
    records: list[PostRecord]
    # One entry for each post: its step, its column in a cell, and its score in fixed point.
    steps: Ints
    columns: Ints
    scores: Ints
    # One entry for each membership of a post in a topic. Topic 0 is _all.
    member_posts: Ints
    member_topics: Ints

    def counts(self) -> Counts:
        counted = self.steps[self.member_posts] != UNCOUNTED
        posts = self.member_posts[counted]
        cells, places = np.unique(
            cells_of(self.member_topics[counted], self.steps[posts]), return_inverse=True
        )
        columns = self.columns[posts]
        rows = _count_pairs(places, columns, len(cells))
        original = columns < REPOSTS
        rows[:, SCORE] = np.bincount(places[original], self.scores[posts[original]], len(cells))
        return Counts(cells, rows)

    def totals(self, topics: int) -> Ints:
        """Posts by topic and column, expired ones included."""
        return _count_pairs(self.member_topics, self.columns[self.member_posts], topics)


def _count_pairs(rows: Ints, columns: Ints, height: int) -> Ints:
    return np.bincount(rows * COLUMNS + columns, minlength=height * COLUMNS).reshape(-1, COLUMNS)
