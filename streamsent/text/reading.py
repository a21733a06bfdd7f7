"""The third stage: tokens read as the words of a model's lexicon.

A lexicon lists spellings, commonest first. Each is read as one word or two (don't: do, not), which
is also how a spelling comes to stand for its stem or its lemma.
"""

import math
from typing import NamedTuple

import numpy as np

from streamsent.text.characters import CLASS, CODE, DIGIT, LETTER, SCRIPT_SHIFT, UNSPACED
from streamsent.text.compiling import Array, prefetch, signed, step, unsigned
from streamsent.text.grammar import FILLER, PAUSE, STRETCHED, TAG_EDGE
from streamsent.text.table import ABSENT, EMPTY_HASH, extend_hash, find
from streamsent.text.tokens import (
    CASHTAG,
    CLITIC,
    DOMAIN,
    HASHTAG,
    LINK,
    MENTION,
    PICTURE,
    REPOSTED,
    TAG_PART,
    WORD,
)

# Every lexicon begins with these. No token is spelled like one.
MARKS = (
    *("", "<s>", "</s>", "<name>", "<link>"),
    *("<number>", "<unknown>", "<stretched>", "<cannot>"),
)
NO_WORD, START, END, NAME, A_LINK, NUMBER, UNKNOWN, STRETCH, CANNOT = range(len(MARKS))

ENTRY = np.dtype([("first", "<i4"), ("second", "<i4"), ("role", "<i4")])
READING = np.dtype(
    [("word", "i4"), ("role", "i4"), ("token", "i4"), ("negator", "i4"), ("value", "f4")]
)
LONGEST_WORD = 40
"""Longer tokens are not split, and give no pieces."""
SPLIT = np.dtype(
    [("cost", "f4"), ("start", "i4"), ("end", "i4"), ("row", "i4"), ("candidate", "i4")]
)

_COMMON = 1_500
# How common a word of each length must be to count as part of a run-together hashtag.
_RAREST_PART = (0, 40, 400, 4_000, 15_000, 40_000)
_LONGEST_PART = 14
_COST_OF_A_PART = 3.0


class Lexicon(NamedTuple):
    table: Array
    entries: Array


@step
def _put(readings: Array, count: int, word: int, role: int, token: int) -> int:
    reading = readings[unsigned(count)]
    reading.word, reading.role, reading.token = word, role, token
    reading.negator, reading.value = NO_WORD, 1.0
    return count + 1


@step
def _put_entry(readings: Array, count: int, entries: Array, row: int, token: int) -> int:
    entry = entries[unsigned(row)]
    count = _put(readings, count, entry.first, entries[unsigned(entry.first)].role, token)
    if entry.second != NO_WORD:
        count = _put(readings, count, entry.second, entries[entry.second].role, token)
    return count


@step
def _unstretch(table: Array, chars: Array, start: int, end: int) -> int:
    """The row of "good" for "goooodddd": each run of three or more was one letter or two."""
    best = ABSENT
    for doubles in range(3, -1, -1):  # One bit for the first run, and one for all the others.
        hashed, runs, at = EMPTY_HASH, 0, start
        while at < end:
            code, first = chars[at] & CODE, at
            while at < end and chars[at] & CODE == code:
                at += 1
            length = at - first
            if length > 2:
                length = 1 + (doubles >> min(runs, 1) & 1)
                runs += 1
            for _ in range(length):
                hashed = extend_hash(hashed, code)
        if runs == 0:
            break
        row = find(table, hashed)
        # A common word stands against a commoner, shorter one: "toooo" is "too", not "to".
        if row != ABSENT and (best == ABSENT or (row < best and best > _COMMON)):
            best = row
    return best


@step
def _split(table: Array, chars: Array, start: int, size: int, splits: Array) -> bool:
    """Finds the likeliest known words that spell "badservice", by Zipf's law."""
    for at in range(size + 1):
        splits[at].cost = math.inf if at else 0.0
    for at in range(size):
        if splits[at].cost == math.inf:
            continue
        hashed, last = EMPTY_HASH, min(size, at + _LONGEST_PART)
        for end in range(at + 1, last + 1):  # A loop of its own, so that its cache misses overlap.
            hashed = extend_hash(hashed, chars[start + end - 1] & CODE)
            splits[end].candidate = find(table, hashed)
        for end in range(at + 1, last + 1):
            best, row = splits[end], splits[end].candidate
            if 0 <= row < _RAREST_PART[min(end - at, len(_RAREST_PART) - 1)]:
                cost = splits[at].cost + math.log(row + 1.0) + _COST_OF_A_PART
                if cost < best.cost:
                    best.cost, best.start, best.row = cost, at, row
    if splits[size].cost == math.inf:
        return False
    while size:  # Each part knows where it starts; tell each start where its part ends.
        splits[splits[size].start].end = size
        size = splits[size].start
    return True


@step
def _read_unlisted(
    lexicon: Lexicon,
    chars: Array,
    tokens: Array,
    place: int,
    splits: Array,
    readings: Array,
    count: int,
) -> int:
    token = tokens[place]
    first_class, size = chars[token.start] & CLASS, token.end - token.start
    if first_class == DIGIT:
        return _put(readings, count, NUMBER, 0, place)
    if first_class != LETTER:
        return _put(readings, count, UNKNOWN, 0 if first_class == UNSPACED else PAUSE, place)
    row = _unstretch(lexicon.table, chars, token.start, token.end)
    if row != ABSENT:
        count = _put_entry(readings, count, lexicon.entries, row, place)
        readings[count - 1].role |= STRETCHED
        return count
    may_split = token.kind != WORD and size <= LONGEST_WORD
    if not (may_split and _split(lexicon.table, chars, token.start, size, splits)):
        return _put(readings, count, UNKNOWN, 0, place)
    at = 0
    while at < size:
        at = splits[at].end
        count = _put_entry(readings, count, lexicon.entries, signed(splits[at].row), place)
    return count


@step
def read(
    lexicon: Lexicon, chars: Array, tokens: Array, size: int, splits: Array, readings: Array
) -> int:
    """Fills `readings`, and gives their number: at most two for each character.

    Tracked names, mentions and cashtags all read as one mark, whatever their length or ending.
    """
    for place in range(size):
        token = tokens[unsigned(place)]
        token.row = find(lexicon.table, token.hash)
        prefetch(lexicon.entries, token.row)
    count = 0
    after_name = after_tag = False
    for place in range(size):
        token = tokens[unsigned(place)]
        kind, first = token.kind, count
        if kind != WORD or token.masked:
            if kind == REPOSTED or (kind == CLITIC and after_name):
                continue
            if token.masked or kind in (MENTION, CASHTAG):
                if not after_name:
                    count = _put(readings, count, NAME, FILLER, place)
                after_name, after_tag = True, False
                continue
            if kind in (LINK, DOMAIN):
                count = _put(readings, count, A_LINK, PAUSE, place)
                after_name = False
                continue
        if token.row != ABSENT:
            count = _put_entry(readings, count, lexicon.entries, signed(token.row), place)
        else:
            count = _read_unlisted(lexicon, chars, tokens, place, splits, readings, count)
        if kind == HASHTAG or (after_tag and kind != TAG_PART):
            readings[first].role |= TAG_EDGE
        after_name, after_tag = False, kind in (HASHTAG, TAG_PART)
    return count


@step
def is_readable(scripts: int, chars: Array, tokens: Array, size: int) -> bool:
    """Whether there is a word or an emoji, and most letters are of the scripts in this bit set."""
    balance, has_picture = 0, False
    for place in range(size):
        token = tokens[unsigned(place)]
        char = chars[unsigned(token.start)]
        is_word = (token.kind == WORD) | (token.kind == HASHTAG) | (token.kind == TAG_PART)
        letters = (token.end - token.start) * (is_word & (char & CLASS != DIGIT) & ~token.masked)
        letters <<= char & CLASS == UNSPACED  # Each of these says more than a letter does.
        balance += letters if scripts >> (char >> SCRIPT_SHIFT) & 1 else -letters
        has_picture |= token.kind == PICTURE
    return balance + has_picture > 0
