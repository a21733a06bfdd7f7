"""The one scorer: every algorithm's model is a weighted sum of terms, then a softmax."""

import math

from streamsent.text.compiling import Array, kernel, step, unsigned
from streamsent.text.reading import Lexicon, is_readable
from streamsent.text.table import expect
from streamsent.text.topics import match_topics, new_matcher
from streamsent.text.weighing import SCRIPT_SET, find_terms, find_tokens, new_workspace, weigh_terms

UNREADABLE = -1


@step
def _softmax(terms: Array, size: int, rows: Array, bias: Array, probabilities: Array) -> int:
    """Fills in the probabilities of two or three classes, and gives the likeliest."""
    first = second = third = 0.0
    for place in range(size):
        term = terms[unsigned(place)]
        weights = rows[unsigned(term.column)].weights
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
    """Fills the outputs from row `first`, and adds to the `matched` pairs of text and topic.

    Gives the new number of pairs, which are all in `matches` only if it has the room.
    """
    space, lexicon = new_workspace(lengths), Lexicon(spellings, entries)
    matcher = new_matcher(patterns, lists)
    chars, tokens, terms, topics = space.chars, space.tokens, space.terms, matcher.topics
    start = occurrences = 0
    last = first + len(lengths) - 1
    # Each text is weighed one turn late, so that there is always other work to do while its words,
    # and then its terms, are on their way from memory.
    for text in range(first, last + 2):
        if text <= last:
            end = start + lengths[text - first]
            size, start = find_tokens(codes, start, end, space), end
            for place in range(size):
                expect(spellings, tokens[unsigned(place)].hash)
            for place in range(match_topics(matcher, chars, tokens, size, text)):
                if matched < len(matches):
                    matches[matched, 0], matches[matched, 1] = text, topics[place]
                matched += 1
            labels[text] = is_readable(int(options[SCRIPT_SET]), chars, tokens, size)
        if text > first:
            known = weigh_terms(options, columns, rows, space, occurrences)
            best = _softmax(terms, known, rows, bias, probabilities[text - 1])
            labels[text - 1] = best if labels[text - 1] else UNREADABLE
        if text <= last:
            occurrences = find_terms(options, lexicon, space, size)
            for place in range(occurrences):
                expect(columns, terms[unsigned(place)].key)
    return matched
