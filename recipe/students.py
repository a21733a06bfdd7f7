"""The two bundled models, fitted to the lessons with streamsent's own training code."""

from dataclasses import replace

import numpy as np
from sklearn.decomposition import PCA
from sklearn.naive_bayes import MultinomialNB
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from recipe import templates
from recipe.lessons import Lessons, fit_calibration, gather
from recipe.stages import Stages
from streamsent.model import CLASSES, Model
from streamsent.text import Features
from streamsent.text.compiling import Array
from streamsent.text.reading import END, NAME, NO_WORD, START
from streamsent.text.terms import words_in
from streamsent.training import TweetVectorizer, fit_softmax, subwords, word_vectors
from streamsent.training.algorithms import linear_form
from streamsent.training.vectorizer import to_matrix

MOST_TERMS = 450_000
CONTRAST = 0.4
C = 2.0
LEAST_EMPHASIS = 0.3
ITERATIONS = 80
BAYES_SHARE = 0.5
BAYES_PRIOR_TEXTS = 3
EMBEDDING_SIZE = 256
EMBEDDING_SCALE = 3.0
SMOOTHING = 0.1
EVENING = 0.3
MODESTY = 0.9
"""The validation tweets share their subjects with the training ones, and users' posts will not."""


def maxent(stages: Stages) -> Model:
    """Words borrow weight from their spelling, their meaning and the lexicons' opinions."""
    texts, targets, counts = gather(stages, EVENING)
    known = [*stages.embeddings()[0], *templates.grades()]
    vectorizer = TweetVectorizer(
        contrast=CONTRAST, weighting="binary", max_terms=MOST_TERMS, extra_words=known
    )
    features = _without_bare_names(vectorizer.fit(texts).features_)
    shared = subwords(features)
    for words, evidence in _evidence(stages):
        shared += word_vectors(features, words, evidence)

    def fit(features: Features, c: float) -> tuple[Array, Array]:
        matrix = to_matrix(features, texts)
        return fit_softmax(matrix, targets, counts, c, shared, iterations=ITERATIONS)

    # Rows have unit length, so idle words dilute a telling one. In place of its IDF, each term
    # gets the strength of its polarity in a first fit.
    weights, _ = fit(features, 2 * C)
    emphasis = np.abs(weights[:, -1] - weights[:, 0]) / np.sqrt(2) + LEAST_EMPHASIS
    features = replace(features, idf=emphasis.astype(np.float32))
    weights, bias = fit(features, C)
    # Naive Bayes errs in other ways, most of all on rare terms, so a little of it helps.
    weights += BAYES_SHARE * _log_count_ratios(features, gather(stages, 1)) / emphasis[:, None]
    return _calibrated(stages, Model(features, CLASSES, weights, bias))


def naive_bayes(stages: Stages) -> Model:
    """Multinomial, where each text counts for every class in proportion to its target."""
    lessons = gather(stages, evening=1)  # It cannot tell a subject from a sentiment by itself.
    vectorizer = TweetVectorizer(contrast=CONTRAST, weighting="binary", pieces=False, min_count=3)
    features = _without_bare_names(vectorizer.fit(lessons.texts).features_)
    counts = _counts(features, lessons).T
    weights, bias = linear_form(MultinomialNB(alpha=SMOOTHING).fit(counts, range(len(CLASSES))))
    return _calibrated(stages, Model(features, CLASSES, weights, bias, algorithm="naive-bayes"))


def _counts(features: Features, lessons: Lessons) -> Array:
    """A row for each term, a column for each class."""
    return to_matrix(features, lessons.texts).T @ (lessons.targets * lessons.weights[:, None])


def _log_count_ratios(features: Features, lessons: Lessons) -> Array:
    options = replace(features.options, normalise=False)
    counts = _counts(replace(features, options=options, idf=np.ones_like(features.idf)), lessons)
    ratios = np.log(counts / (counts.sum(axis=0) / counts.sum()) + BAYES_PRIOR_TEXTS)
    return ratios - ratios.mean(axis=1, keepdims=True)


def _evidence(stages: Stages) -> list[tuple[list[str], Array]]:
    """Lists of words, with a row of numbers for each word."""
    words, vectors = stages.embeddings()
    reduced = PCA(EMBEDDING_SIZE, random_state=0).fit_transform(vectors)
    logits = stages.logits(words)  # The teacher's opinion of each word on its own.
    logits -= logits.mean(axis=1, keepdims=True)
    opinions = np.hstack([logits, np.maximum(logits, 0)])
    lexicons = (templates.grades(), SentimentIntensityAnalyzer().lexicon)
    return [
        (words, np.hstack([EMBEDDING_SCALE * reduced, opinions - opinions.mean(axis=0)])),
        *((list(lexicon), _by_side(list(lexicon.values()))) for lexicon in lexicons),
    ]


def _by_side(grades: list[float]) -> Array:
    """How negative and how positive each grade is, and whether it is either."""
    sides = np.maximum(np.outer(grades, [-1, 1]), 0)
    return np.hstack([sides, sides > 0])


def _without_bare_names(features: Features) -> Features:
    """Drops the terms that say only that someone is named, which is no sentiment."""
    words = words_in(features.keys)
    is_bare = (words == NAME).any(axis=1) & np.isin(words, (NO_WORD, START, END, NAME)).all(axis=1)
    return replace(features, keys=features.keys[~is_bare], idf=features.idf[~is_bare])


def _calibrated(stages: Stages, model: Model) -> Model:
    scale, shift = fit_calibration(stages, lambda texts: np.log(model.predict_proba(texts)))
    weights, bias = MODESTY * scale * model.weights, MODESTY * (scale * model.bias + shift)
    return Model(model.features, CLASSES, weights, bias, algorithm=model.algorithm)
