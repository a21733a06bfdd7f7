"""The scanner as a scikit-learn transformer."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.feature_selection import chi2
from sklearn.utils.validation import check_is_fitted

from streamsent.text import Features, Options, Topics
from streamsent.text.batches import as_texts
from streamsent.text.compiling import Array
from streamsent.text.grammar import CONTRACTIONS, NEGATOR, ROLES
from streamsent.text.terms import PIECE, piece_key
from streamsent.text.topics import NO_TOPICS
from streamsent.training import vocabulary

SELECTIONS = ("chi2", "mutual-information")


class TweetVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns posts into sparse rows, exactly as a served model sees them.

    ngrams: terms of one word up to this many (1 to 3), with marks for the start and the end.
    backoff: at each word, only the longest known n-gram, less 0.2 for each word that it is short.
    negation: "near" marks up to `reach` words and pairs each with its negator; "next" drops the
        negator and marks one word; "clause" marks all up to punctuation; or "none".
    contrast: what the clause before "but" or after "although" counts for; 1 turns this off.
    weighting: "binary", "counts", or "tfidf" with logarithmic counts.
    normalise: scales each row to unit length.
    pieces: an unknown word gives its runs of four characters.
    reduce: "none", "stem" (Porter) or "lemma".
    stop_words: words to drop: a list, "english" for scikit-learn's, or how many of the commonest.
        Negators always stay.
    min_count, max_terms: rarer words and terms are left out.
    select, keep: keeps that many terms, by "chi2" or "mutual-information". Needs labels.
    extra_words: words to know although the texts may lack them, commonest first.
    topics: their names are masked, as they will be when serving.
    """

    def __init__(
        self,
        *,
        ngrams: int = 2,
        backoff: bool = False,
        negation: str = "near",
        reach: int = 3,
        contrast: float = 0.5,
        weighting: str = "tfidf",
        normalise: bool = True,
        pieces: bool = True,
        reduce: str = "none",
        stop_words: int | Collection[str] | None = None,
        min_count: int = 2,
        max_terms: int = 500_000,
        select: str | None = None,
        keep: int = 3_000,
        extra_words: Sequence[str] = (),
        topics: Topics | None = None,
    ) -> None:
        self.ngrams = ngrams
        self.backoff = backoff
        self.negation = negation
        self.reach = reach
        self.contrast = contrast
        self.weighting = weighting
        self.normalise = normalise
        self.pieces = pieces
        self.reduce = reduce
        self.stop_words = stop_words
        self.min_count = min_count
        self.max_terms = max_terms
        self.select = select
        self.keep = keep
        self.extra_words = extra_words
        self.topics = topics

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        texts, topics = as_texts(X), self.topics or NO_TOPICS
        counts = vocabulary.count_words(texts)
        options = Options(
            ngrams=int(self.ngrams),
            backoff=bool(self.backoff),
            negation=self.negation,
            reach=int(self.reach),
            contrast=float(self.contrast),
            weighting=self.weighting,
            normalise=bool(self.normalise),
            pieces=bool(self.pieces),
            scripts=vocabulary.scripts_of(counts),
        )
        extra = vocabulary.listable(self.extra_words)
        spellings = vocabulary.commonest(counts, self.min_count) + extra
        words, entries = vocabulary.build_lexicon(spellings, self.reduce, self._dropped(counts))
        lexicon = Features(options, words, entries, np.empty(0, np.int64), np.empty(0, np.float32))
        keys = vocabulary.count_terms(lexicon, texts, self.min_count, topics)[: self.max_terms]
        if not len(keys):
            raise ValueError(f"no term occurs {self.min_count} times or more in these texts")
        unseen = np.setdiff1d(self._promised(lexicon, extra, list(counts)), keys)
        keys = np.concatenate([keys, unseen])
        features = replace(lexicon, keys=keys, idf=np.ones(len(keys), np.float32))
        if self.weighting == "tfidf":
            features = replace(features, idf=_idf(features, texts, topics))
        if self.select:
            kept = np.sort(
                np.argsort(-self._merits(features, texts, y), kind="stable")[: self.keep]
            )
            features = replace(features, keys=keys[kept], idf=features.idf[kept])
        self.features_ = features
        return self

    def transform(self, X: Iterable[str]) -> sparse.csr_matrix:
        check_is_fitted(self)
        return to_matrix(self.features_, as_texts(X), self.topics or NO_TOPICS)

    def fit_transform(self, X: Iterable[str], y: Any = None) -> sparse.csr_matrix:
        texts = as_texts(X)  # An iterator can be read only once.
        return self.fit(texts, y).transform(texts)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self.features_.names(), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _dropped(self, counts: Counter[str]) -> dict[str, None]:
        listed = ENGLISH_STOP_WORDS if str(self.stop_words) == "english" else self.stop_words
        if isinstance(listed, str):
            raise ValueError('stop_words must be a number, a list of words or "english"')
        if isinstance(listed, Collection):
            return dict.fromkeys(sorted(vocabulary.listable(listed)))
        ranked = (
            word
            for word in (vocabulary.commonest(counts) if self.stop_words else ())
            if word.isalpha() and word not in CONTRACTIONS and ROLES.get(word) != NEGATOR
        )
        return dict.fromkeys(list(ranked)[:listed])

    def _promised(self, lexicon: Features, extra: list[str], seen: list[str]) -> Array:
        """Terms that get a column even if no text has them, for shared features to fill."""
        numbers = {word: number for number, word in enumerate(lexicon.words)}
        read_as = lexicon.entries["first"][[numbers[word] for word in extra if word in numbers]]
        keys = [*(2 * read_as), *(2 * read_as + 1 if self.negation != "none" else ())]
        if self.pieces:
            marked = (f"<{word}>" for word in seen if word.isalpha())
            pieces = Counter(w[at : at + PIECE] for w in marked for at in range(len(w) - PIECE + 1))
            keys += map(piece_key, vocabulary.commonest(pieces, 3)[: self.max_terms // 10])
        return np.array(keys, np.int64)

    def _merits(self, features: Features, texts: list[str], labels: Any) -> Array:
        """How much each term's presence says about the label."""
        if self.select not in SELECTIONS:
            raise ValueError(f"select must be one of {', '.join(SELECTIONS)}")
        if labels is None:
            raise ValueError("selecting terms needs labels")
        present = to_matrix(features, texts, self.topics or NO_TOPICS).sign()
        if self.select == "chi2":
            return np.nan_to_num(chi2(present, labels)[0])  # type: ignore[no-any-return]
        # scikit-learn's mutual_info_classif gives the same, but takes a millisecond for each term.
        members = np.asarray(labels)[:, None] == np.unique(labels)
        having = present.T @ members.astype(np.float64)
        cells = np.stack([having, members.sum(0) - having]) / len(texts)
        shares = cells.sum(2)
        return xlogy(cells, cells).sum((0, 2)) - xlogy(shares, shares).sum(0)  # type: ignore[no-any-return]


def _idf(features: Features, texts: list[str], topics: Topics) -> Array:
    counts = np.zeros(len(features.keys))
    for _, terms in features.vectors(texts, topics):
        np.add.at(counts, terms["column"], 1.0)
    return (1 + np.log((1 + len(texts)) / (1 + counts))).astype(np.float32)


def to_matrix(
    features: Features, texts: list[str], topics: Topics = NO_TOPICS
) -> sparse.csr_matrix:
    sizes, columns, values = [np.zeros(1, np.int64)], [np.empty(0, "i4")], [np.empty(0, "f4")]
    for batch_sizes, terms in features.vectors(texts, topics):
        sizes.append(batch_sizes)
        columns.append(terms["column"].copy())
        values.append(terms["value"].copy())
    parts = np.concatenate(values), np.concatenate(columns), np.concatenate(sizes).cumsum()
    matrix = sparse.csr_matrix(parts, shape=(len(texts), len(features.keys)))
    matrix.sort_indices()
    return matrix
