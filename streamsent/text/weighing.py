"""The stages joined up, and the last of them: terms looked up and weighted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streamsent.text.batches import room_for
from streamsent.text.characters import SCRIPTS, fold
from streamsent.text.compiling import Array, allocator, prefetch, step, unsigned
from streamsent.text.grammar import CONCESSION, CONTRAST, NEGATOR
from streamsent.text.reading import LONGEST_WORD, READING, SPLIT, Lexicon, read
from streamsent.text.table import ABSENT, find
from streamsent.text.terms import (
    NEGATIONS,
    TERM,
    TERMS_A_CHARACTER,
    WORD_BITS,
    make_terms,
    mark_contrast,
    mark_negation,
)
from streamsent.text.tokens import TOKEN, tokenize

WEIGHTINGS = ("binary", "counts", "tfidf")
_BINARY, _COUNTS, _TFIDF = range(len(WEIGHTINGS))
_NGRAMS, _BACKOFF, _NEGATION, _REACH, _CONTRAST, _WEIGHTING, _NORMALISE, _PIECES = range(8)
SCRIPT_SET = 8
_BACKOFF_STEP = 0.2
_FEWEST_SLOTS = 2048
_TALLY = np.dtype([("slot", "i4"), ("repeats", "i4")])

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


class Workspace(NamedTuple):
    """Room for one text at every stage. Pages that no text reaches are never touched."""

    chars: Array
    runs: Array
    tokens: Array
    splits: Array
    readings: Array
    terms: Array
    seen: Array
    tallies: Array


@allocator
def new_workspace(lengths: Array) -> Workspace:
    room = room_for(lengths)
    most_terms = TERMS_A_CHARACTER * room
    return Workspace(
        np.empty(room, np.int32),
        np.empty(room, TOKEN),
        np.empty(room, TOKEN),
        np.empty(LONGEST_WORD + 1, SPLIT),
        np.empty(2 * room, READING),
        np.empty(most_terms, TERM),
        np.empty(max(_FEWEST_SLOTS, 4 * most_terms), np.uint32),
        np.empty(most_terms, _TALLY),
    )


@step
def find_tokens(codes: Array, start: int, end: int, space: Workspace) -> int:
    return tokenize(space.chars, fold(codes, start, end, space.chars), space.runs, space.tokens)


@step
def find_terms(options: Array, lexicon: Lexicon, space: Workspace, size: int) -> int:
    """From `size` tokens to the occurrences of terms."""
    chars, tokens, readings = space.chars, space.tokens, space.readings
    size = read(lexicon, chars, tokens, size, space.splits, readings)
    longest, negation = int(options[_NGRAMS]), int(options[_NEGATION])
    roles = 0
    for place in range(size):
        roles |= readings[unsigned(place)].role
    if roles & NEGATOR:
        mark_negation(readings, size, negation, int(options[_REACH]))
    if roles & (CONTRAST | CONCESSION):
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
def _merge_repeats(space: Workspace, size: int, weighting: int) -> int:
    """Leaves each known term once, with a value that reflects how often it occurred."""
    # `seen` is a hash set that is never cleared: a slot is in use only if its term points back.
    terms, seen, tallies = space.terms, space.seen, space.tallies
    slots = _FEWEST_SLOTS
    while slots < 2 * size:
        slots *= 2
    count, has_repeats = 0, False
    for place in range(size):
        column, value = terms[unsigned(place)].column, terms[unsigned(place)].value
        tally = tallies[unsigned(count)]
        tally.slot = ABSENT
        slot = (column * 0x9E3779B1 >> 16) & (slots - 1)
        while True:
            first = min(unsigned(seen[unsigned(slot)]), unsigned(count))
            if tallies[first].slot != slot:
                term = terms[unsigned(count)]
                term.column, term.value = column, value
                seen[unsigned(slot)], tally.slot, tally.repeats = count, slot, 1
                count += column != ABSENT
                break
            term = terms[first]
            if term.column == column:
                term.value = term.value + value if weighting == _COUNTS else max(term.value, value)
                tallies[first].repeats += 1
                has_repeats = True
                break
            slot = (slot + 1) & (slots - 1)
    for place in range(count if has_repeats and weighting == _TFIDF else 0):
        if tallies[unsigned(place)].repeats > 1:
            terms[place].value *= 1 + math.log(tallies[place].repeats)
    return count


@step
def weigh_terms(options: Array, columns: Array, rows: Array, space: Workspace, size: int) -> int:
    """From `size` occurrences to the known terms' columns and final values. Gives their number."""
    terms = space.terms
    for place in range(size):
        term = terms[unsigned(place)]
        term.column = find(columns, term.key)
        prefetch(rows, term.column)
    if options[_BACKOFF]:
        _back_off(terms, size, int(options[_NGRAMS]))
    size = _merge_repeats(space, size, int(options[_WEIGHTING]))
    squares = 0.0
    for place in range(size):
        term = terms[unsigned(place)]
        term.value *= rows[unsigned(term.column)].idf
        squares += term.value * term.value
    if options[_NORMALISE] and squares > 0:
        scale = np.float32(1 / math.sqrt(squares))
        for place in range(size):
            terms[unsigned(place)].value *= scale
    return size
