"""The one scorer: every algorithm's model is a weighted sum of terms, then a softmax."""

import math

import numpy as np

from streamsent.text.characters import fold
from streamsent.text.compiling import Array, kernel, step
from streamsent.text.features import SCRIPT_SET, find_terms, new_workspace, weigh_terms
from streamsent.text.reading import Lexicon, is_readable
from streamsent.text.tokens import tokenize
from streamsent.text.topics import match_topics, new_matcher

UNREADABLE = -1


@step
def _softmax(terms: Array, size: int, rows: Array, bias: Array, probabilities: Array) -> int:
    """Fills in the probabilities of two or three classes, and gives the likeliest."""
    first = second = third = 0.0
    for place in range(size):
        term = terms[np.uint64(place)]
        weights = rows[np.uint64(term.column)].weights
        first += term.value * weights[0]
        second += term.value * weights[1]
        third += term.value * weights[2]
    best = 0
    for label in range(len(bias)):
        probabilities[label] = bias[label] + (first, second, third)[label]
        if probabilities[label] > probabilities[best]:
            best = label
    highest, total = probabilities[best], 0.0
    for label in range(len(bias)):
        probabilities[label] = math.exp(probabilities[label] - highest)
        total += probabilities[label]
    for label in range(len(bias)):
        probabilities[label] /= total
    return best


@kernel
def score_batch(
    codes: Array,
    lengths: Array,
    options: Array,
    spellings: Array,
    entries: Array,
    columns: Array,
    rows: Array,
    bias: Array,
    patterns: Array,
    lists: Array,
    first: int,
    probabilities: Array,
    labels: Array,
    matches: Array,
    matched: int,
) -> int:
    """Scores texts into the outputs from row `first`, and adds to the `matched` (text, topic) pairs.

    Gives the new number of pairs, which are all in `matches` only if it has the room.
    """
    space, lexicon = new_workspace(lengths), Lexicon(spellings, entries)
    matcher = new_matcher(patterns, lists)
    chars, tokens, terms, topics = space.chars, space.tokens, space.terms, matcher.topics
    start = 0
    for text in range(first, first + len(lengths)):
        end = start + lengths[text - first]
        size = tokenize(chars, fold(codes, start, end, chars), tokens)
        for place in range(match_topics(matcher, chars, tokens, size, text)):
            if matched < len(matches):
                matches[matched, 0], matches[matched, 1] = text, topics[place]
            matched += 1
        readable = is_readable(int(options[SCRIPT_SET]), chars, tokens, size)
        size = weigh_terms(options, columns, rows, space, find_terms(options, lexicon, space, size))
        best = _softmax(terms, size, rows, bias, probabilities[text])
        labels[text] = best if readable else UNREADABLE
        start = end
    return matched
