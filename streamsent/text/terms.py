"""The fourth stage: words marked for negation and contrast, then joined into terms.

A term is one integer. An n-gram holds 21 bits for each word: its number, and whether it is negated.
The other terms are negative: a negator paired with a word that it reaches, or a piece of a word
that the lexicon lacks.
"""

import math
from collections.abc import Sequence

import numpy as np

from streamsent.text.characters import CLASS, CODE, LETTER
from streamsent.text.compiling import Array, step, unsigned
from streamsent.text.grammar import (
    ABILITY,
    COMMA,
    CONCESSION,
    CONTRAST,
    DROPPED,
    FILLER,
    FULL_STOP,
    IDIOM,
    LINKER,
    NEGATOR,
    PAUSE,
    STRETCHED,
    TAG_EDGE,
)
from streamsent.text.reading import CANNOT, END, LONGEST_WORD, NO_WORD, START, STRETCH, UNKNOWN

NEGATIONS = ("none", "next", "clause", "near")
_NONE, _NEXT, _CLAUSE, _NEAR = range(len(NEGATIONS))

WORD_BITS = 21
MOST_WORDS = 1 << (WORD_BITS - 1)
PIECE = 4
"""Characters in a piece, where < and > stand for the word's ends."""
TERM = np.dtype([("key", "i8"), ("value", "f4"), ("column", "i4")])
TERMS_A_CHARACTER = 11
"""Two words, each with three n-grams, a negator's pair and a mark of stretching; and one piece."""

_WORD_MASK = (1 << WORD_BITS) - 1
_PAIR = -1 << 63
_PIECE = -1 << 62
_PIECE_BITS = 15
_PIECE_MASK = (1 << PIECE * _PIECE_BITS) - 1
_BEGINS, _ENDS = b"<>"
_MOST_FILLERS = 5
_ENDS_CLAUSE = NEGATOR | PAUSE | COMMA | FULL_STOP


@step
def mark_negation(readings: Array, count: int, negation: int, reach: int) -> None:
    """Notes, on each word that a negator reaches, which negator that is."""
    ends = _ENDS_CLAUSE if negation == _CLAUSE else _ENDS_CLAUSE | LINKER | CONTRAST | CONCESSION
    for source in range(count if negation != _NONE else 0):
        if not readings[unsigned(source)].role & NEGATOR:
            continue
        negator = readings[source].word
        if source and readings[source - 1].role & ABILITY:
            negator = CANNOT
        marked = passed = 0
        for place in range(source + 1, count):
            role = readings[place].role
            if role & ends or (role & TAG_EDGE and marked):
                break
            if negation != _CLAUSE and role & (FILLER | DROPPED):
                passed += 1
                if passed > _MOST_FILLERS:
                    break
                continue
            readings[place].negator = negator
            marked += 1
            if negation == _NEXT:
                readings[source].role |= DROPPED
                break
            if negation == _NEAR and (marked == reach or role & IDIOM):
                break


@step
def mark_contrast(readings: Array, count: int, value: float) -> None:
    """Gives this value to the clause before "but", and to the one that "although" begins."""
    sentence = previous = 0
    conceding = False
    for place in range(count):
        role = readings[unsigned(place)].role
        if not (conceding or role & (FULL_STOP | CONTRAST | CONCESSION)):
            continue
        if role & FULL_STOP:
            if place > sentence:
                previous = sentence
            sentence = place + 1
        elif role & CONTRAST and not (place and readings[place - 1].role & NEGATOR):
            for earlier in range(previous if place == sentence else sentence, place):
                readings[earlier].value = value
            sentence = previous = place
        conceding = bool(role & CONCESSION) or (conceding and not role & (COMMA | FULL_STOP))
        if conceding:
            readings[place].value = value


@step
def _put(terms: Array, count: int, key: int, value: float) -> int:
    term = terms[unsigned(count)]
    term.key, term.value = key, value
    return count + 1


@step
def _put_ngrams(terms: Array, count: int, recent: int, longest: int, value: float) -> int:
    """The n-grams that end at the newest word, longest first."""
    if longest > 2 and recent >> 2 * WORD_BITS:
        count = _put(terms, count, recent, value)
    if longest > 1:
        count = _put(terms, count, recent & ((1 << 2 * WORD_BITS) - 1), value)
    return _put(terms, count, recent & _WORD_MASK, value)


@step
def _push(recent: int, word: int) -> int:
    return (recent & ((1 << 2 * WORD_BITS) - 1)) << WORD_BITS | word


@step
def _put_pieces(terms: Array, count: int, chars: Array, start: int, end: int, value: float) -> int:
    if chars[start] & CLASS != LETTER or end - start > LONGEST_WORD:
        return count
    piece = _BEGINS
    for at in range(start, end + 1):
        code = min(chars[at] & CODE, (1 << _PIECE_BITS) - 1) if at < end else _ENDS
        piece = (piece << _PIECE_BITS | code) & _PIECE_MASK
        if at - start >= PIECE - 2:
            count = _put(terms, count, _PIECE | piece, value / math.sqrt(end - start))
    return count


@step
def make_terms(
    chars: Array,
    tokens: Array,
    readings: Array,
    size: int,
    longest: int,
    negation: int,
    pieces: bool,
    terms: Array,
) -> int:
    """Fills `terms` with every occurrence of a term, and gives their number."""
    count, recent = 0, START << 1
    for place in range(size):
        reading = readings[unsigned(place)]
        if reading.role & DROPPED:
            continue
        is_negated = reading.negator != NO_WORD
        recent = _push(recent, reading.word << 1 | is_negated)
        count = _put_ngrams(terms, count, recent, longest, reading.value)
        if is_negated:
            if negation == _NEAR:
                pair = _PAIR | reading.negator << (WORD_BITS + 1) | reading.word << 1
                count = _put(terms, count, pair, reading.value)
        elif pieces and reading.word == UNKNOWN:
            token = tokens[reading.token]
            count = _put_pieces(terms, count, chars, token.start, token.end, reading.value)
        if reading.role & STRETCHED:
            count = _put(terms, count, STRETCH << 1, reading.value)
    if longest > 1:
        count = _put_ngrams(terms, count, _push(recent, END << 1), longest, 1.0)
    return count


def is_word(keys: Array) -> Array:
    """Which of these terms are single words. Such a key is twice the word, plus one if negated."""
    return (keys >= 0) & (keys <= _WORD_MASK)


def is_piece(keys: Array) -> Array:
    return (keys < 0) & (keys >= _PIECE)


def words_in(keys: Array) -> Array:
    """The numbers of each term's words, in three columns padded on the left with NO_WORD."""
    shifts = np.array([2, 1, 0]) * WORD_BITS
    return np.asarray((np.where(is_piece(keys), 0, keys)[:, None] >> shifts & _WORD_MASK) >> 1)


def piece_key(piece: str) -> int:
    key = 0
    for char in piece:
        key = key << _PIECE_BITS | min(ord(char), (1 << _PIECE_BITS) - 1)
    return _PIECE | key


def name_of(key: int, words: Sequence[str]) -> str:
    """Such as "very NOT_good", "never … again" for a pair, or "~ful>" for a piece."""
    if _PIECE <= key < 0:
        shifts = range((PIECE - 1) * _PIECE_BITS, -1, -_PIECE_BITS)
        return "~" + "".join(chr(key >> shift & (1 << _PIECE_BITS) - 1) for shift in shifts)
    parts = (key >> shift & _WORD_MASK for shift in (2 * WORD_BITS, WORD_BITS, 0))
    names = ("NOT_" * (part & 1) + words[part >> 1] for part in parts if part)
    return (" … " if key < 0 else " ").join(names)
