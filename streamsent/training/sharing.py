"""Features that words share: their spelling, or what a lexicon or an embedding says of them.

Each depends on the word alone, so once fitted it is added into that word's own weights and costs
nothing when serving.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from streamsent.text import Features
from streamsent.text.compiling import Array
from streamsent.text.terms import is_piece, is_word
from streamsent.training.vocabulary import spellings_of


class Shared(NamedTuple):
    """`values`, dense or sparse, has a row of features for each of the terms in `columns`."""

    columns: Array
    values: Any


def _word_columns(features: Features, negated: bool) -> tuple[Array, list[str]]:
    columns = np.flatnonzero(is_word(features.keys) & (features.keys & 1 == negated))
    return columns, [features.words[word] for word in (features.keys[columns] >> 1).tolist()]


def _character_ngrams(name: str) -> list[str]:
    if name.startswith("~") and len(name) > 2:  # A piece stands for the n-grams that begin there.
        return [name[1:], name[1:-1]]
    marked = f"<{name}>" if name[0].isalpha() else ""
    return [marked[at : at + size] for size in (3, 4, 5) for at in range(len(marked) - size + 1)]


def subwords(features: Features, scale: float = 0.5) -> list[Shared]:
    """Character 3- to 5-grams, which also give weights to the pieces of unknown words."""
    blocks = []
    for negated in (False, True):
        columns, names = _word_columns(features, negated)
        scales = [scale / math.sqrt(len(name)) for name in names]
        if not negated:
            pieces = np.flatnonzero(is_piece(features.keys))
            columns, names = np.concatenate([columns, pieces]), names + features.names(pieces)
            scales += [scale] * len(pieces)
        if any(map(_character_ngrams, names)):
            counts = CountVectorizer(analyzer=_character_ngrams).fit_transform(names)
            counts = counts[:, counts.getnnz(axis=0) > 1]
            blocks.append(Shared(columns, (sparse.diags(scales) @ counts).astype(np.float32)))
    return blocks


def word_vectors(features: Features, words: Sequence[str], vectors: Array) -> list[Shared]:
    """A row of `vectors` for each of `words`. Negated words get weights of their own for them."""
    rows = {word: row for row, word in reversed(list(enumerate(spellings_of(words))))}
    blocks = []
    for negated in (False, True):
        columns, names = _word_columns(features, negated)
        found = np.array([rows.get(name, -1) for name in names], np.int64)
        values = np.asarray(vectors, np.float32)[found[found >= 0]]
        blocks.append(Shared(columns[found >= 0], values))
    return blocks
