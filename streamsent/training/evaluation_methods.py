"""What can be put to the test: a model, a way to train one, or a lexicon."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedKFold

from streamsent.errors import StreamsentError, needs_extra
from streamsent.model import CLASSES, Model
from streamsent.text import Topics
from streamsent.text.compiling import Array
from streamsent.text.topics import NO_TOPICS
from streamsent.training.evaluation import NEGATIVE, NEUTRAL, NO_GUESS, POSITIVE, Predictions
from streamsent.training.examples import encode

Trainer = Callable[[list[str], list[str], list[str]], Model]
"""Given texts, their labels, and the texts that it must not learn from."""

_VADER_NEUTRAL = 0.05  # The band that its authors recommend.


@dataclass(frozen=True)
class Exam:
    """Labelled posts. If `polar`, none is neutral and no method may answer that one is."""

    texts: list[str]
    truth: Array
    polar: bool = False
    topics: Topics = NO_TOPICS

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        labels: Sequence[str],
        polar: bool = False,
        topics: Topics = NO_TOPICS,
    ) -> "Exam":
        kept, numbers = encode(texts, labels, CLASSES[::2] if polar else CLASSES)
        if not kept:
            raise StreamsentError("there is no negative or positive post to evaluate on")
        return cls(kept, numbers * (POSITIVE if polar else 1), polar, topics)

    def by_model(self, model: Model, name: str | None = None) -> Predictions:
        return Predictions(name or model.name, *self._answers(model, self.texts), model)

    def by_cross_validation(
        self, trainer: Trainer, count: int, on_fold: Callable[[], object] = lambda: None
    ) -> Predictions:
        """Each post is labelled by the one of `count` models that did not learn from it."""
        sizes = np.bincount(self.truth)
        if len(short := np.flatnonzero((sizes > 0) & (sizes < count))):
            raise StreamsentError(
                f"{count} folds need at least {count} posts of each class, "
                f"and {CLASSES[short[0]]} has {sizes[short[0]]}"
            )
        texts, labels = np.array(self.texts, object), np.array(CLASSES, object)[self.truth]
        guesses, folds = np.empty((2, len(texts)), np.int64)
        scores = np.empty((len(texts), len(CLASSES)))
        splits = StratifiedKFold(count, shuffle=True, random_state=0).split(texts, self.truth)
        for fold, (seen, unseen) in enumerate(splits):
            held_out = list(texts[unseen])
            try:
                model = trainer(list(texts[seen]), list(labels[seen]), held_out)
            except StreamsentError as error:
                raise type(error)(f"in fold {fold + 1} of {count}: {error}") from None
            guesses[unseen], scores[unseen] = self._answers(model, held_out)
            folds[unseen] = fold
            on_fold()
        return Predictions(f"{model.algorithm}, {count} folds", guesses, scores, model, folds)

    def by_vader(self) -> Predictions:
        with needs_extra("train"):
            from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        rate = SentimentIntensityAnalyzer().polarity_scores
        polarity = np.array([rate(text)["compound"] for text in self.texts])
        return self._by_polarity("VADER", polarity, np.abs(polarity) < _VADER_NEUTRAL)

    def by_textblob(self) -> Predictions:
        with needs_extra("train"):
            from textblob.en import sentiment

        polarity = np.array([sentiment(text)[0] for text in self.texts])
        return self._by_polarity("TextBlob", polarity, polarity == 0)

    def _by_polarity(self, name: str, polarity: Array, is_neutral: Array) -> Predictions:
        poles = np.where(polarity < 0, NEGATIVE, POSITIVE)
        guesses = poles if self.polar else np.where(is_neutral, NEUTRAL, poles)
        return Predictions(name, guesses, np.column_stack([-polarity, -abs(polarity), polarity]))

    def _answers(self, model: Model, texts: list[str]) -> tuple[Array, Array]:
        found = model.score(texts, self.topics)
        scores = np.zeros((len(texts), len(CLASSES)))
        scores[:, [CLASSES.index(name) for name in model.classes]] = found.probabilities
        if self.polar:
            scores += np.finfo(float).tiny  # Both poles may have been rounded down to nothing.
            scores[:, NEUTRAL] = 0
            scores /= scores.sum(axis=1, keepdims=True)
        return np.where(found.readable, scores.argmax(axis=1), NO_GUESS), scores
