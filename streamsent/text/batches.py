"""Python's strings on their way into the scanner, and tokens on their way out."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from streamsent.errors import StreamsentError
from streamsent.text.characters import CODE, MOST_GROWTH, PADDING, fold
from streamsent.text.compiling import Array, kernel, step
from streamsent.text.table import code_points
from streamsent.text.tokens import TOKEN, tokenize

LONGEST_TEXT = 1_000_000
"""In characters."""

_BATCH = 512  # Few enough texts for their code points to stay in the processor's cache.
_SPACE, _NEWLINE = b" \n"
_READABLE = re.compile(r"(?<![^ ])(?:W|(?=#))([^ ]+)")


def as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, list):
        return texts
    if isinstance(texts, str | bytes):
        raise TypeError("give a list of texts, not one text: put it in brackets")
    if getattr(texts, "ndim", 1) != 1:  # Iterating over a data frame would give its headings.
        raise TypeError("give one column of texts, not a table")
    return list(texts)


def batches(texts: list[str]) -> Iterator[tuple[int, Array, Array]]:
    """For each batch: its first text's position, all its code points, and each text's length."""
    for first in range(0, len(texts), _BATCH):
        batch = texts[first : first + _BATCH]
        try:
            joined = "".join(batch)
        except TypeError:
            place, item = next(pair for pair in enumerate(texts) if not isinstance(pair[1], str))
            raise TypeError(f"text {place} is of type {type(item).__name__}, not str") from None
        if len(joined) > LONGEST_TEXT and max(map(len, batch)) > LONGEST_TEXT:
            raise StreamsentError(f"a text is longer than the limit of {LONGEST_TEXT:,} characters")
        yield first, code_points(joined), np.fromiter(map(len, batch), np.int64, len(batch))


@step
def room_for(lengths: Array) -> int:
    """How many folded characters, and so how many tokens, the longest of these texts can have."""
    longest = 0
    for text in range(len(lengths)):
        longest = max(longest, lengths[text])
    return MOST_GROWTH * longest + PADDING + 1


def spell_out(texts: list[str]) -> Iterator[str]:
    """A line for each text: every token as its kind's letter, its spelling and a space."""
    for _, codes, lengths in batches(texts):
        spelled = np.empty(3 * MOST_GROWTH * len(codes) + len(lengths), np.uint32)
        size = _spell_out(codes, lengths, spelled)
        yield from spelled[: size - 1].tobytes().decode("utf-32-le").split("\n")


@kernel
def _spell_out(codes: Array, lengths: Array, spelled: Array) -> int:
    room = room_for(lengths)
    chars, runs, tokens = np.empty(room, np.int32), np.empty(room, TOKEN), np.empty(room, TOKEN)
    start = size = 0
    for text in range(len(lengths)):
        end = start + lengths[text]
        for place in range(tokenize(chars, fold(codes, start, end, chars), runs, tokens)):
            spelled[size] = tokens[place].kind
            for at in range(tokens[place].start, tokens[place].end):
                size += 1
                spelled[size] = chars[at] & CODE
            spelled[size + 1] = _SPACE
            size += 2
        spelled[size] = _NEWLINE
        size += 1
        start = end
    return size


def words(texts: list[str]) -> list[list[str]]:
    """Each text's cleaned words and whole hashtags, with no links, mentions or punctuation."""
    return [
        _READABLE.findall(line.replace(" T", "").replace("H", "#")) for line in spell_out(texts)
    ]
