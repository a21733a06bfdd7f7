"""A fitted vocabulary, and the rows of numbers that it makes of texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from streamsent.text.batches import batches
from streamsent.text.compiling import Array, kernel
from streamsent.text.reading import Lexicon
from streamsent.text.table import build_table, hash_all
from streamsent.text.terms import (
    TERM,
    name_of,
)
from streamsent.text.topics import NO_TOPICS, Topics, match_topics, new_matcher
from streamsent.text.weighing import (
    ROW,
    Options,
    find_terms,
    find_tokens,
    new_workspace,
    weigh_terms,
)


@dataclass(frozen=True, eq=False)
class Features:
    """A fitted vocabulary: the lexicon's `words` and `entries`, and each column's term and IDF."""

    options: Options
    words: list[str]
    entries: Array
    keys: Array
    idf: Array

    def names(self, columns: Array | None = None) -> list[str]:
        keys = self.keys if columns is None else self.keys[columns]
        return [name_of(key, self.words) for key in keys.tolist()]

    @cached_property
    def tables(self) -> tuple[Array, Array, Array, Array]:
        """What a kernel needs: the options, the lexicon's two parts, and the table of terms."""
        spellings = build_table(hash_all(self.words))
        return self.options.as_array(), spellings, self.entries, build_table(self.keys)

    def rows(self) -> Array:
        rows = np.zeros(len(self.keys), ROW)
        rows["idf"] = self.idf
        return rows

    def occurrences(self, texts: list[str], topics: Topics = NO_TOPICS) -> Iterator[Array]:
        """Batch by batch, the key of every term in these texts, known or not."""
        return (terms["key"] for _, terms in self._scan(texts, topics, weighted=False))

    def vectors(
        self, texts: list[str], topics: Topics = NO_TOPICS
    ) -> Iterator[tuple[Array, Array]]:
        """Batch by batch: how many known terms each text has, and their columns and values."""
        return self._scan(texts, topics, weighted=True)

    def _scan(
        self, texts: list[str], topics: Topics, weighted: bool
    ) -> Iterator[tuple[Array, Array]]:
        rows = self.rows()
        for _, codes, lengths in batches(texts):
            sizes, needed = np.empty_like(lengths), len(codes)
            terms = np.empty(0, TERM)
            while needed > len(terms) or not len(terms):
                terms = np.empty(needed + 1, TERM)
                needed = _vectorize(
                    codes, lengths, *self.tables, rows, *topics.tables, weighted, sizes, terms
                )
            yield sizes, terms[:needed]


@kernel
def _vectorize(
    codes: Array,
    lengths: Array,
    options: Array,
    spellings: Array,
    entries: Array,
    columns: Array,
    rows: Array,
    patterns: Array,
    lists: Array,
    weighted: bool,
    sizes: Array,
    terms: Array,
) -> int:
    """Gives the number of terms, which are all in `terms` only if it has the room."""
    space, lexicon = new_workspace(lengths), Lexicon(spellings, entries)
    matcher = new_matcher(patterns, lists)
    start = total = 0
    for text in range(len(lengths)):
        end = start + lengths[text]
        size = find_tokens(codes, start, end, space)
        match_topics(matcher, space.chars, space.tokens, size, text)
        size = find_terms(options, lexicon, space, size)
        if weighted:
            size = weigh_terms(options, columns, rows, space, size)
        for place in range(min(size, len(terms) - total)):
            terms[total + place] = space.terms[place]
        sizes[text] = size
        start, total = end, total + size
    return total
