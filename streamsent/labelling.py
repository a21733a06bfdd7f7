"""Posts in; post records, and the columns that windows are counted from, out."""

import hashlib
import math
from datetime import UTC, datetime
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamsent.model import Model
from streamsent.posts import Post
from streamsent.records import LABELS, PostRecord, Probabilities
from streamsent.settings import ALL, Settings
from streamsent.text import Topics
from streamsent.trends.batch import UNCOUNTED, Labelled
from streamsent.trends.partials import Manifest
from streamsent.trends.tally import NEGATIVE, POSITIVE, REPOSTS, SCORE_SCALE, UNSCORED, Ints

Floats = NDArray[np.float64]

_LABELS = np.array(LABELS, object)


class Labeller:
    def __init__(self, model: Model, settings: Settings) -> None:
        self._model = model
        self._topics = Topics(settings.topics)
        self._windows = settings.windows
        self._omit_text = settings.privacy.omit_text
        self._columns = [LABELS.index(label) for label in model.classes]
        self._languages = {None, *model.languages}
        rules = [settings.topics[name].model_dump_json() for name in self._topics.names]
        self.manifest = Manifest(
            step=settings.windows.step,
            model=model.name,
            topics=(ALL, *self._topics.names),
            rules=("", *(hashlib.sha256(rule.encode()).hexdigest()[:8] for rule in rules)),
        )

    def label(self, posts: list[Post], arrivals: Floats | None = None) -> Labelled:
        """`arrivals` are in seconds. Without them no post is counted in a window."""
        texts = [post.text for post in posts]
        langs = [post.lang for post in posts]
        reposts = [post.repost for post in posts]
        created = [post.created_at for post in posts]
        found = self._model.score(texts, self._topics)

        scored = found.readable
        if not self._languages.issuperset(langs):
            scored = scored & np.array([lang in self._languages for lang in langs])
        probabilities = np.zeros((len(posts), UNSCORED))
        probabilities[:, self._columns] = found.probabilities
        labels = np.where(scored, probabilities.argmax(axis=1), UNSCORED)
        # Windows add up the very scores that the records show, so that a recount agrees.
        fixed = np.rint(probabilities * SCORE_SCALE).astype(np.int64) * scored[:, np.newaxis]
        scores = fixed[:, POSITIVE] - fixed[:, NEGATIVE]
        shown_scores = (scores / SCORE_SCALE).tolist()
        shown: list[Any] = list(map(Probabilities, *(fixed.T / SCORE_SCALE).tolist()))
        for post in np.flatnonzero(~scored).tolist():
            shown_scores[post] = shown[post] = None

        counted, steps = self._count_times(created, arrivals)
        records = map(
            PostRecord,
            map(attrgetter("id"), posts),
            created,
            counted,
            repeat(None) if self._omit_text else texts,
            langs,
            repeat(None) if self._omit_text else map(attrgetter("author"), posts),
            reposts,
            self._topic_names(len(posts), found.match_posts, found.match_topics),
            _LABELS[labels].tolist(),
            shown_scores,
            shown,
            repeat(self._model.name),
        )
        return Labelled(
            records=list(records),
            steps=steps,
            columns=labels + REPOSTS * np.array(reposts, np.int64),
            scores=scores,
            member_posts=np.concatenate([np.arange(len(posts)), found.match_posts]),
            member_topics=np.concatenate([np.zeros(len(posts), np.int64), found.match_topics + 1]),
        )

    def _count_times(
        self, created: list[datetime | None], arrivals: Floats | None
    ) -> tuple[list[datetime | None], Ints]:
        """Each post's `counted_at`, the earlier of its own time and its arrival, and its step."""
        if arrivals is None:
            return [None] * len(created), np.full(len(created), UNCOUNTED)
        counted = created.copy()
        if self._windows.time == "arrival":
            counted = [None] * len(created)
        seconds = np.array([time.timestamp() if time else math.inf for time in counted])
        on_arrival = np.flatnonzero(seconds > arrivals)
        for post, arrival in zip(on_arrival.tolist(), arrivals[on_arrival].tolist(), strict=True):
            counted[post] = datetime.fromtimestamp(arrival, UTC)
        steps = np.minimum(seconds, arrivals).astype(np.int64) // self._windows.step
        expired = np.flatnonzero(arrivals - seconds > self._windows.retention)
        steps[expired] = UNCOUNTED
        for post in expired.tolist():
            counted[post] = None
        return counted, steps

    def _topic_names(self, size: int, posts: Ints, topics: Ints) -> list[tuple[str, ...]]:
        names = self._topics.names
        matched: list[tuple[str, ...]] = [()] * size
        for post, topic in zip(posts.tolist(), topics.tolist(), strict=True):
            matched[post] += (names[topic],)
        return matched
