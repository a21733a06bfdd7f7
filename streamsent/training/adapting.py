"""A model moved towards a user's own labelled posts, and no further than they justify."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from streamsent.errors import StreamsentError
from streamsent.model import Model
from streamsent.text import Features, Topics
from streamsent.text.grammar import role_of
from streamsent.text.reading import ENTRY, NO_WORD
from streamsent.text.terms import MOST_WORDS
from streamsent.text.topics import NO_TOPICS
from streamsent.training import vocabulary
from streamsent.training.examples import classes_of, encode, row_weights
from streamsent.training.softmax import fit_softmax
from streamsent.training.vectorizer import to_matrix

_MIN_COUNT = 3
_MOST_NEW_TERMS = 200_000


def adapt(
    model: Model,
    texts: Sequence[str],
    labels: Sequence[str],
    c: float | None = None,
    balance: bool = True,
    classes: int | None = None,
    topics: Topics = NO_TOPICS,
) -> Model:
    """Fits a correction to the weights, so that a term the texts lack keeps the weight it had.

    Texts with no neutral label teach only what parts positive from negative.
    """
    taught = classes_of(labels, classes or (2 if len(model.classes) == 2 else None))
    if missing := set(taught) - set(model.classes):
        raise StreamsentError(f"the model {model.name} has no class {missing.pop()} to adapt")
    texts, numbers = encode(texts, labels, taught)
    features = _extended(model.features, texts, topics)
    weights = np.pad(model.weights, [(0, len(features.keys) - len(model.weights)), (0, 0)])

    matrix = to_matrix(features, texts, topics)
    used, places = np.unique(matrix.indices), [model.classes.index(name) for name in taught]
    # The same c should mean the same freedom whether or not rows have unit length.
    squared_length = matrix.power(2).sum() / len(texts) or 1.0
    change, _ = fit_softmax(
        matrix[:, used],
        np.eye(len(taught))[numbers],
        row_weights(numbers, balance),
        c=(c or 2.0) / squared_length,
        offsets=(matrix @ weights + model.bias)[:, places],
        fit_bias=False,  # It would move every text's score, on whatever subject.
    )
    weights[used[:, None], places] += change
    return Model(features, model.classes, weights, model.bias, model.languages, model.algorithm)


def _extended(features: Features, texts: list[str], topics: Topics) -> Features:
    """With the words, terms and scripts that are common in these texts and new to the model."""
    counts, known = vocabulary.count_words(texts), set(features.words)
    new = [word for word in vocabulary.commonest(counts, _MIN_COUNT) if word not in known]
    new = new[: MOST_WORDS - len(known)]
    entries = [(number, NO_WORD, role_of(word)) for number, word in enumerate(new, len(known))]
    scripts = sorted({*features.options.scripts, *vocabulary.scripts_of(counts)})
    features = replace(
        features,
        options=replace(features.options, scripts=scripts),
        words=features.words + new,
        entries=np.concatenate([features.entries, np.array(entries, ENTRY)]),
    )
    keys = vocabulary.count_terms(features, texts, _MIN_COUNT, topics)
    keys = keys[~np.isin(keys, features.keys)][:_MOST_NEW_TERMS]
    idf = np.full(len(keys), np.median(features.idf), np.float32)
    return replace(
        features,
        keys=np.concatenate([features.keys, keys]),
        idf=np.concatenate([features.idf, idf]),
    )
