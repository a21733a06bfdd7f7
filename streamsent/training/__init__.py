"""Vectorizing, fitting and evaluating. The only importer of scikit-learn."""

from streamsent.errors import needs_extra

with needs_extra("train"):
    from streamsent.training.adapting import adapt
    from streamsent.training.examples import without_repeats
    from streamsent.training.fitting import Recipe, calibration, train
    from streamsent.training.sharing import Shared, subwords, word_vectors
    from streamsent.training.softmax import fit_softmax
    from streamsent.training.vectorizer import TweetVectorizer

__all__ = [
    "Recipe",
    "Shared",
    "TweetVectorizer",
    "adapt",
    "calibration",
    "fit_softmax",
    "subwords",
    "train",
    "without_repeats",
    "word_vectors",
]
