"""A trained model, and what it says of texts."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamsent.model import folder
from streamsent.model.scoring import UNREADABLE, score_batch
from streamsent.text import Features, Topics
from streamsent.text.batches import as_texts, batches
from streamsent.text.compiling import Array
from streamsent.text.topics import NO_TOPICS

CLASSES = ("negative", "neutral", "positive")
UNSCORED = "unscored"

_NO_MATCHES = np.empty((0, 2), np.int64)


class Scores(NamedTuple):
    """The matches are distinct (post, topic) pairs of positions, sorted by post, then topic."""

    probabilities: Array
    readable: Array
    match_posts: Array
    match_topics: Array


class Model:
    """A linear model: `weights` has a row for each of the features' terms, a column for each class.

    It never changes, and threads may share it.
    """

    def __init__(
        self,
        features: Features,
        classes: Sequence[str],
        weights: Array,
        bias: Array,
        languages: Iterable[str] = ("en",),
        algorithm: str = "maxent",
    ) -> None:
        self.features = features
        self.classes = tuple(map(str, classes))
        self.weights = np.asarray(weights, np.float32)
        self.bias = np.array(bias, np.float64)
        self.languages = frozenset(languages)
        self.algorithm = algorithm
        if len(classes) < 2 or self.classes != tuple(c for c in CLASSES if c in self.classes):
            raise ValueError(f"the classes must be two or three of {', '.join(CLASSES)}, in order")
        shapes = self.weights.shape, self.bias.shape
        if shapes != ((len(features.keys), len(classes)), (len(classes),)):
            raise ValueError("the weights do not fit the terms and the classes")
        if not (np.isfinite(self.weights).all() and np.isfinite(self.bias).all()):
            raise ValueError("a weight is not a finite number")
        rows = features.rows()
        rows["weights"][:, : len(classes)] = self.weights
        self._tables = (*features.tables, rows, self.bias)
        self._labels = (*self.classes, UNSCORED)

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(self.classes)}>"

    @cached_property
    def name(self) -> str:
        """The algorithm and a hash of everything that decides a score."""
        return f"{self.algorithm}-{folder.digest(folder.contents(self))[:6]}"

    def predict(self, texts: Iterable[str]) -> list[str]:
        """Each text's likeliest class, or "unscored" if the model cannot read it."""
        names = self._labels
        return [names[label] for label in self._scan(as_texts(texts))[1].tolist()]

    def predict_proba(self, texts: Iterable[str]) -> Array:
        """A row of probabilities for each text, in the order of `classes`."""
        return self._scan(as_texts(texts))[0]

    def score(self, texts: list[str], topics: Topics) -> Scores:
        """Matches topics, masks their names and scores what is left, in one scan."""
        probabilities, labels, matches = self._scan(texts, topics)
        return Scores(probabilities, labels != UNREADABLE, matches[:, 0], matches[:, 1])

    def save(self, path: str | Path, card: str = "") -> None:
        """Writes a model folder, with `card` as its README.md."""
        folder.write(self, Path(path), card)

    def _scan(self, texts: list[str], topics: Topics = NO_TOPICS) -> tuple[Array, Array, Array]:
        probabilities = np.empty((len(texts), len(self.classes)))
        labels = np.empty(len(texts), np.int8)
        matches = np.empty((2 * len(texts), 2), np.int64) if topics.names else _NO_MATCHES
        count = 0
        for first, codes, lengths in batches(texts):
            inputs = (codes, lengths, *self._tables, *topics.tables, first, probabilities, labels)
            while (needed := score_batch(*inputs, matches, count)) > len(matches):
                matches = np.resize(matches, (2 * needed, 2))
            count = needed
        return probabilities, labels, matches[:count]
