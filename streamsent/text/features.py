"""The last stage: terms looked up and weighted. Training and serving both get their rows here."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numba
import numpy as np

from streamsent.text.batches import batches, room_for
from streamsent.text.characters import SCRIPTS, fold
from streamsent.text.compiling import Array, kernel, step
from streamsent.text.reading import LONGEST_WORD, READING, SPLIT, Lexicon, read
from streamsent.text.table import ABSENT, build_table, expect, find, hash_all, prefetch
from streamsent.text.terms import (
    NEGATIONS,
    TERM,
    TERMS_A_CHARACTER,
    WORD_BITS,
    make_terms,
    mark_contrast,
    mark_negation,
    name_of,
)
from streamsent.text.tokens import TOKEN, tokenize
from streamsent.text.topics import NO_TOPICS, Topics, match_topics, new_matcher

WEIGHTINGS = ("binary", "counts", "tfidf")
_BINARY, _COUNTS, _TFIDF = range(len(WEIGHTINGS))
_NGRAMS, _BACKOFF, _NEGATION, _REACH, _CONTRAST, _WEIGHTING, _NORMALISE, _PIECES = range(8)
SCRIPT_SET = 8
_BACKOFF_STEP = 0.2

ROW = np.dtype([("idf", "f4"), ("weights", "f4", (3,))])
"""What a model knows of a term, side by side, so that it costs one cache miss."""


@dataclass(frozen=True)
class Options:
    """How words become a row of numbers. TweetVectorizer describes each."""

    ngrams: int
    backoff: bool
    negation: str
    reach: int
    contrast: float
    weighting: str
    normalise: bool
    pieces: bool
    scripts: Sequence[str]

    def __post_init__(self) -> None:
        choices = {"ngrams": (1, 2, 3), "negation": NEGATIONS, "weighting": WEIGHTINGS}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(map(str, allowed))}")
        if not 0 < self.contrast <= 1:
            raise ValueError("contrast must be above 0 and at most 1")
        if self.reach < 1:
            raise ValueError("reach must be at least 1")

    def as_array(self) -> Array:
        negation, weighting = NEGATIONS.index(self.negation), WEIGHTINGS.index(self.weighting)
        scripts = sum(1 << SCRIPTS.index(script) for script in self.scripts)
        marking = (self.ngrams, self.backoff, negation, self.reach, self.contrast)
        return np.array([*marking, weighting, self.normalise, self.pieces, scripts], np.float64)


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


class Workspace(NamedTuple):
    """Room for one text at every stage. Pages that no text reaches are never touched."""

    chars: Array
    tokens: Array
    splits: Array
    readings: Array
    terms: Array
    seen: Array
    repeats: Array


@numba.extending.register_jitable  # type: ignore[untyped-decorator]
def new_workspace(lengths: Array) -> Workspace:
    room = room_for(lengths)
    most_terms = TERMS_A_CHARACTER * room
    return Workspace(
        np.empty(room, np.int32),
        np.empty(room, TOKEN),
        np.empty(LONGEST_WORD + 1, SPLIT),
        np.empty(2 * room, READING),
        np.empty(most_terms, TERM),
        np.empty(8 * most_terms, np.int32),
        np.empty(most_terms, np.int32),
    )


@step
def find_terms(options: Array, lexicon: Lexicon, space: Workspace, size: int) -> int:
    """From `size` tokens to the occurrences of terms."""
    chars, tokens, readings = space.chars, space.tokens, space.readings
    size = read(lexicon, chars, tokens, size, space.splits, readings)
    longest, negation = int(options[_NGRAMS]), int(options[_NEGATION])
    mark_negation(readings, size, negation, int(options[_REACH]))
    mark_contrast(readings, size, options[_CONTRAST])
    pieces = options[_PIECES] != 0
    return make_terms(chars, tokens, readings, size, longest, negation, pieces, space.terms)


@step
def _back_off(terms: Array, size: int, longest: int) -> None:
    """Keeps the longest known n-gram that ends at each word, discounted if it is a short one."""
    settled = False
    for place in range(size):
        term = terms[place]
        if term.key < 0:
            continue
        length = 1 + (term.key >> WORD_BITS > 0) + (term.key >> 2 * WORD_BITS > 0)
        term.value *= 1 - _BACKOFF_STEP * (longest - length)
        if settled:
            term.column = ABSENT
        settled = length > 1 and (settled or term.column != ABSENT)


@step
def _merge_repeats(space: Workspace, size: int, add: bool) -> int:
    """Leaves each known term once, with the sum or the greatest of its values."""
    terms, seen, repeats = space.terms, space.seen, space.repeats
    known = 0
    for place in range(size):  # Without a branch: whether a term is known is a coin's toss.
        column, value = terms[np.uint64(place)].column, terms[np.uint64(place)].value
        terms[np.uint64(known)].column, terms[np.uint64(known)].value = column, value
        known += column != ABSENT
    slots = 256
    while slots < 4 * known:
        slots *= 2
    for slot in range(slots):
        seen[slot] = ABSENT
    count = 0
    for place in range(known):
        column, value = terms[np.uint64(place)].column, terms[np.uint64(place)].value
        slot = (column * 0x9E3779B1 >> 16) & (slots - 1)
        while seen[np.uint64(slot)] != ABSENT and terms[seen[slot]].column != column:
            slot = (slot + 1) & (slots - 1)
        first = seen[np.uint64(slot)]
        if first == ABSENT:
            term = terms[np.uint64(count)]
            term.column, term.value = column, value
            seen[np.uint64(slot)], repeats[np.uint64(count)] = count, 1
            count += 1
        else:
            term = terms[first]
            term.value = term.value + value if add else max(term.value, value)
            repeats[first] += 1
    return count


@step
def weigh_terms(options: Array, columns: Array, rows: Array, space: Workspace, size: int) -> int:
    """From `size` occurrences to the known terms' columns and final values. Gives their number."""
    terms, weighting = space.terms, int(options[_WEIGHTING])
    for place in range(size):
        expect(columns, terms[np.uint64(place)].key)
    for place in range(size):
        term = terms[np.uint64(place)]
        term.column = find(columns, term.key)
        prefetch(rows, term.column)
    if options[_BACKOFF]:
        _back_off(terms, size, int(options[_NGRAMS]))
    size = _merge_repeats(space, size, weighting == _COUNTS)
    squares = 0.0
    for place in range(size):
        term = terms[np.uint64(place)]
        term.value *= rows[np.uint64(term.column)].idf
        if weighting == _TFIDF and space.repeats[np.uint64(place)] > 1:
            term.value *= 1 + math.log(space.repeats[place])
        squares += term.value * term.value
    if options[_NORMALISE] and squares > 0:
        scale = np.float32(1 / math.sqrt(squares))
        for place in range(size):
            terms[np.uint64(place)].value *= scale
    return size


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
    terms: Any,
) -> int:
    """Gives the number of terms, which are all in `terms` only if it has the room."""
    space, lexicon = new_workspace(lengths), Lexicon(spellings, entries)
    matcher = new_matcher(patterns, lists)
    start = total = 0
    for text in range(len(lengths)):
        end = start + lengths[text]
        size = tokenize(space.chars, fold(codes, start, end, space.chars), space.tokens)
        match_topics(matcher, space.chars, space.tokens, size, text)
        size = find_terms(options, lexicon, space, size)
        if weighted:
            size = weigh_terms(options, columns, rows, space, size)
        for place in range(min(size, len(terms) - total)):
            terms[total + place] = space.terms[place]
        sizes[text] = size
        start, total = end, total + size
    return total
