"""Topics matched on tokens, and their names masked.

Each way to write a term is a pattern: its tokens' spellings, then the kind of tag that it must be,
if any. One table holds the patterns and all their beginnings, so a token costs one look-up however
many topics there are.
"""

import re
from collections.abc import Mapping
from itertools import accumulate, chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from streamsent.errors import UsageError
from streamsent.text.batches import spell_out
from streamsent.text.compiling import Array, allocator, inlined_step, signed, step, unsigned
from streamsent.text.table import ABSENT, build_table, extend_hash, find, hash_all
from streamsent.text.tokens import (
    CASHTAG,
    HASHTAG,
    LINK,
    MENTION,
    PUNCTUATION,
    REPOSTED,
    TAG_PART,
    hash_span,
)

if TYPE_CHECKING:
    from streamsent.settings import TopicRule

LONGEST_TERM = 32
"""In words and punctuation marks."""

_ANY_KIND, _SPACE = b"A "
_MOST_PARTS = 12  # Of a hashtag, that are joined up again to look for a name.
_SHORTEST_LOOSE_FORM = 4  # "Yahoo!" is also "Yahoo", but "E!" is not "e", nor "H&M" "hm".
_RESPELLINGS = (
    (" & ", " and "),
    (r"(?:^| )[.!?,:-](?= |$)", ""),
    (" ?'", ""),
    (r"(?<=\w{4})s$", " 's"),  # McDonalds is also McDonald's.
)
_MOST_HITS = 2 * (LONGEST_TERM + _MOST_PARTS)
_PATTERN_COUNT, _TOPIC_COUNT, _HEADER = range(3)


class Topics:
    """The tracked topics, ready for `Model.score`."""

    def __init__(self, rules: Mapping[str, "TopicRule"]) -> None:
        self.names = tuple(rules)
        rows: dict[str, int] = {}

        def rows_of(topic: str, terms: tuple[str, ...]) -> set[int]:
            lines = spell_out([term.lower() for term in terms])
            forms = (_patterns(topic, *pair) for pair in zip(terms, lines, strict=True))
            return {rows.setdefault(form, len(rows)) for form in chain.from_iterable(forms)}

        named, conditions = [], []
        for topic, rule in rules.items():
            named.append(rows_of(topic, rule.any))
            conditions += [rows_of(topic, rule.require), rows_of(topic, rule.exclude)]
            for term in (*rule.any, *rule.require) if rule.exclude else ():
                if rows_of(topic, (term,)) <= conditions[-1]:
                    raise UsageError(f"topic {topic}: {term!r} can never match, as it is excluded")
        owners: list[set[int]] = [set() for _ in rows]
        for number, patterns in enumerate(named):
            for row in patterns:
                owners[row].add(number)

        beginnings = {form[: gap.start()] for form in rows for gap in re.finditer(" ", form)}
        # A sparse table, since nearly every look-up is for a word that is not in it.
        table = build_table(hash_all([*rows, *beginnings]), 16) if rows else np.zeros(0, np.int64)
        self.tables = table, _flatten([len(rows), len(rules)], [*owners, *conditions])


def _patterns(topic: str, term: str, line: str) -> list[str]:
    """The ways to write a term, whose tokens are spelled out in `line`."""
    kinds = [ord(token[0]) for token in line.split()]
    parts = [token[1:] for token in line.split()]
    if LINK in kinds:
        raise UsageError(f"topic {topic}: {term!r} can never match, as links are not searched")
    if set(kinds) <= {PUNCTUATION}:
        raise UsageError(f"topic {topic}: {term!r} can never match, as it has no word or emoji")
    if len(parts) > LONGEST_TERM:
        raise UsageError(f"topic {topic}: a term is longer than {LONGEST_TERM} words")
    if kinds[0] == HASHTAG and set(kinds[1:]) <= {TAG_PART}:
        return [f"{''.join(parts)} {HASHTAG:c}"]
    if kinds[0] in (MENTION, CASHTAG, HASHTAG):
        return [f"{' '.join(parts)} {kinds[0]:c}"]

    words = [word for part in parts if (word := re.sub(r"[.'!?,&:-]", "", part))]
    joined, phrases = "".join(words), {" ".join(parts)}
    for before, after in _RESPELLINGS if len(joined) >= _SHORTEST_LOOSE_FORM else _RESPELLINGS[:1]:
        phrases |= {re.sub(before, after, phrase).strip() for phrase in phrases}
    if " " not in term and len(joined) > _SHORTEST_LOOSE_FORM:
        phrases.add(joined)
    patterns = [f"{phrase} {_ANY_KIND:c}" for phrase in sorted(phrases)]
    if joined not in phrases:
        patterns += [f"{joined} {HASHTAG:c}", f"{joined} {MENTION:c}"]
    return patterns + [f"{'_'.join(words)} {MENTION:c}"] * (len(words) > 1)


def _flatten(header: list[int], lists: list[set[int]]) -> Array:
    """The header, where each list starts and the last one ends, then the lists."""
    starts = accumulate(map(len, lists), initial=len(header) + len(lists) + 1)
    return np.array([*header, *starts, *chain.from_iterable(map(sorted, lists))], np.int32)


NO_TOPICS = Topics({})


class Matcher(NamedTuple):
    patterns: Array
    lists: Array  # The topics that each pattern names; then each topic's `require` and `exclude`.
    found_in: Array  # For each pattern, the last text that had it.
    judged_in: Array  # For each topic, the last text that named it,
    matched_in: Array  # and the last that it matched.
    hit_rows: Array
    hit_ends: Array
    topics: Array


@allocator
def new_matcher(patterns: Array, lists: Array) -> Matcher:
    rows, topics = signed(lists[_PATTERN_COUNT]), signed(lists[_TOPIC_COUNT])
    return Matcher(
        patterns,
        lists,
        _absent(rows),
        _absent(topics),
        _absent(topics),
        np.empty(_MOST_HITS, np.int32),
        np.empty(_MOST_HITS, np.int32),
        np.empty(topics, np.int32),
    )


@allocator
def _absent(size: int) -> Array:
    array = np.empty(size, np.int32)
    for place in range(size):
        array[place] = ABSENT
    return array


@inlined_step
def _note_hits(matcher: Matcher, count: int, hashed: int, kind: int, end: int) -> int:
    """Notes the patterns that these spellings complete, as bare words or as this kind of tag."""
    for ending in (_ANY_KIND, kind):
        row = find(matcher.patterns, extend_hash(extend_hash(hashed, _SPACE), ending))
        if 0 <= row < len(matcher.found_in):
            matcher.hit_rows[count], matcher.hit_ends[count] = row, end
            count += 1
    return count


@inlined_step
def _hits_at(matcher: Matcher, chars: Array, tokens: Array, size: int, first: int) -> int:
    """Finds the patterns that begin at a token, and gives their number."""
    kind = MENTION if tokens[first].kind == REPOSTED else tokens[first].kind
    count = 0
    for joining in (False, True):  # Words in a row, then the parts of #JetBlue joined up again.
        hashed = tokens[first].hash
        last = min(size, first + (_MOST_PARTS if joining else LONGEST_TERM))
        for end in range(first + 1, last + 1):
            goes_on = end < size and tokens[end].kind == TAG_PART
            is_known = find(matcher.patterns, hashed) != ABSENT
            if is_known and not (joining and end == first + 1):
                count = _note_hits(matcher, count, hashed, TAG_PART if goes_on else kind, end)
            if end == size or tokens[end].kind == LINK or not (goes_on if joining else is_known):
                break
            hashed = hashed if joining else extend_hash(hashed, _SPACE)
            hashed = hash_span(hashed, chars, tokens[end].start, tokens[end].end)
    return count


@step
def _places(lists: Array, number: int) -> range:
    return range(lists[_HEADER + number], lists[_HEADER + number + 1])


@step
def _has_any(lists: Array, number: int, last_texts: Array, text: int) -> bool:
    found = False
    for place in _places(lists, number):
        found |= last_texts[lists[place]] == text
    return found


@inlined_step
def _judge(matcher: Matcher, topic: int, text: int, count: int) -> int:
    """If the text meets the topic's conditions, adds it to the `count` topics, in order."""
    matcher.judged_in[topic] = text
    lists, found_in = matcher.lists, matcher.found_in
    required = len(found_in) + 2 * topic
    if len(_places(lists, required)) and not _has_any(lists, required, found_in, text):
        return count
    if _has_any(lists, required + 1, found_in, text):
        return count
    matcher.matched_in[topic] = text
    place = count
    while place and matcher.topics[place - 1] > topic:
        matcher.topics[place] = matcher.topics[place - 1]
        place -= 1
    matcher.topics[place] = topic
    return count + 1


@step
def match_topics(matcher: Matcher, chars: Array, tokens: Array, size: int, text: int) -> int:
    """Fills `matcher.topics`, gives their number, and masks the tokens that named them.

    `text` is any number that differs from one text to the next.
    """
    first_hit, last_hit = size, -1
    for place in range(size if len(matcher.topics) else 0):
        token = tokens[unsigned(place)]
        in_tag = (token.kind == HASHTAG) | (token.kind == TAG_PART)
        if (in_tag or find(matcher.patterns, token.hash) != ABSENT) and token.kind != LINK:
            for hit in range(_hits_at(matcher, chars, tokens, size, place)):
                matcher.found_in[matcher.hit_rows[hit]] = text
                token.begins_term = True
                first_hit, last_hit = min(first_hit, place), place
    count = 0
    for place in range(first_hit, last_hit + 1):
        if not tokens[place].begins_term:
            continue
        for hit in range(_hits_at(matcher, chars, tokens, size, place)):
            row = signed(matcher.hit_rows[hit])
            for owner in _places(matcher.lists, row):
                if matcher.judged_in[matcher.lists[owner]] != text:
                    count = _judge(matcher, matcher.lists[owner], text, count)
            if _has_any(matcher.lists, row, matcher.matched_in, text):
                for covered in range(place, matcher.hit_ends[hit]):
                    tokens[covered].masked = True
    return count
