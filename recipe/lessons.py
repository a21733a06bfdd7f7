"""What the students learn from: texts, each with class probabilities and a weight."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from recipe import corpus, templates
from recipe.stages import Stages
from streamsent.text.compiling import Array
from streamsent.training import calibration

# The class shares that the models expect. Even ones are the best for macro recall, but leave the
# validation tweets' net sentiment 11 points too low.
PRIOR = np.array([0.3, 0.35, 0.35])
# How far a text's target moves from the teacher's opinion to the label that people gave it.
LABEL_SHARE = 0.4
COMPLAINT_SHARE = 0.9
SET_WEIGHTS = {
    "unlabelled/complaints": 10.0,  # They are the only real posts to brands.
    "train/semeval": 2.0,  # These are tweets with opinions on public subjects.
    **{f"unlabelled/tweeteval_{name}": 2.0 for name in ("emotion", "irony", "offensive", "stance")},
}
TEMPLATE_WEIGHT = 0.4
WORD_WEIGHT = 1.0
EMOJI_PULL = 0.5  # Logits for each grade. The teacher has met too few emoji to read them.


class Lessons(NamedTuple):
    texts: list[str]
    targets: Array
    weights: Array


def gather(stages: Stages, evening: float) -> Lessons:
    """The public texts as the teacher labels them, then the project's own.

    `evening` is how far each set is weighted towards even classes, from 0 to 1.
    """
    taught = [_taught(stages, name, limit, evening) for name, limit in corpus.POOL_ROWS.items()]
    texts, targets = templates.posts()
    written = Lessons(texts, np.array(targets), np.full(len(texts), TEMPLATE_WEIGHT))
    parts = [*taught, written, _graded_words()]
    return Lessons(
        [text for part in parts for text in part.texts],
        np.concatenate([part.targets for part in parts]),
        np.concatenate([part.weights for part in parts]),
    )


def fit_calibration(stages: Stages, logits: Callable[[list[str]], Array]) -> tuple[float, Array]:
    """The scale and shifts that fit these logits to the validation tweets, weighted to PRIOR."""
    texts, labels = corpus.labelled(stages.data, corpus.VALIDATION)
    weights = (PRIOR / np.bincount(labels))[labels]
    return calibration(logits(texts), np.eye(len(PRIOR))[labels], weights)


def _taught(stages: Stages, name: str, limit: int | None, evening: float) -> Lessons:
    rows = corpus.usable(stages.data, name)[:limit]
    texts = [row["text"] for row in rows]
    scale, shift = fit_calibration(stages, stages.logits)  # Left alone, it leans to neutral.
    logits = scale * stages.logits(texts) + shift
    logits += EMOJI_PULL * np.outer(_emoji_grades(texts), [-1, 0, 1])
    targets = softmax(logits, axis=1)
    if name.startswith("train/"):
        labels = np.array([row["label"] for row in rows])[:, None] == corpus.CLASSES
        targets += LABEL_SHARE * (labels - targets)
    if name == "unlabelled/complaints":
        complains = np.array([row["complaint"] for row in rows])
        targets[complains] += COMPLAINT_SHARE * (templates.NEGATIVE - targets[complains])
        return Lessons(texts, targets, np.full(len(rows), SET_WEIGHTS[name]))
    # In a set that is mostly one class, its subjects would pass for sentiment.
    evened = targets / (targets.shape[1] * targets.mean(axis=0)) ** evening
    weights = evened.sum(axis=1)
    return Lessons(texts, evened / weights[:, None], weights * SET_WEIGHTS.get(name, 1))


def _emoji_grades(texts: list[str]) -> Array:
    emoji = {word: grade for word, grade in templates.grades().items() if len(word) == 1}
    return np.clip([sum(emoji.get(char, 0) for char in set(text)) for text in texts], -3, 3)


def _graded_words() -> Lessons:
    """Each listed word as a text of its own."""
    grades = templates.grades()
    logits = np.array([(-grade, 1.5 - abs(grade), grade) for grade in grades.values()])
    return Lessons(list(grades), softmax(logits, axis=1), np.full(len(grades), WORD_WEIGHT))
