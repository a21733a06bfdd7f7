"""What sets some posts apart from others: telling terms, and typical posts."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from streamsent.records import Example, Voices, encode
from streamsent.text import words
from streamsent.trends.evidence import Sample

MOST_TERMS = 8

_LONGEST_WORD = 30
_MOST_EXAMPLE_BYTES = 6_000
_LEAST_SURPRISE = 2.0
_LEAST_RISE = 2.0
_PHRASE_PART = 0.6
"""A phrase stands for a word if it makes up this much of the word's uses."""
_NEAR_COPY = 0.6
_MOST_COPIES = 3

_FUNCTION_WORDS = frozenset(
    """a an the this that these those some any each every either neither both all such other
    another own same i me my mine myself we us our ours you your yours u ur ya y'all he him his she
    her hers it its itself they them their theirs who whom whose which what when where why how
    someone anyone everyone something anything everything nothing one two am is are was were be
    been being have has had having do does did doing done will would shall should can cannot could
    may might must get gets got getting go goes going gonna went make makes made let say says said
    know think want need see take give come im ive dont cant wont didnt doesnt isnt thats youre
    and or but nor so if then than because as while until though although since whether of to in
    on at by for from with without about into onto over under up down out off through between
    after before during around via per no not never yes yeah ok okay oh hi hey please pls just
    only also too very really quite even still already yet again ever always now here there today
    more most much many less few lot way thing things like well back else rt amp lol guys
    first last next due instead despite actually anyway maybe probably sure right yall gotta
    wanna trying try tried use using used put look looks looking told tell seems able away ago
    three four five once twice thru haha lmao omg tho anymore soon""".split()  # noqa: SIM905
)
# These mean nothing alone, but much in a phrase: "no refund", "on hold", "sold out".
_OPENERS = frozenset(("no", "not", "never", "on"))
_CLOSERS = frozenset(("down", "out", "up", "off"))


class Said(NamedTuple):
    """A sample, with its words that carry meaning, and those together with its phrases."""

    sample: Sample
    words: frozenset[str]
    terms: frozenset[str]


def read(samples: Sequence[Sample], names: Sequence[str]) -> list[Said]:
    """`names` are the topic's own, which tell nothing about it."""
    lines = words([*(name.lstrip("@#$") for name in names), *(sample.text for sample in samples)])
    own = {form for name in lines[: len(names)] for form in (*name, "".join(name))}
    lines = lines[len(names) :]
    telling = {word for word in set(chain.from_iterable(lines)) if _is_telling(word, own)}
    firsts, seconds = telling | _OPENERS, telling | _CLOSERS
    said = []
    for sample, line in zip(samples, lines, strict=True):
        single = frozenset(telling.intersection(line))
        phrases = [
            f"{first} {second}"
            for first, second in pairwise(line)
            if first in firsts
            and second in seconds
            and (first in single or second in single)
            and "#" not in (first[0], second[0])
        ]
        said.append(Said(sample, single, single.union(phrases)))
    return said


def _is_telling(word: str, own: set[str]) -> bool:
    return (
        1 < len(word) <= _LONGEST_WORD
        and word not in _FUNCTION_WORDS
        and word.lstrip("#") not in own
        and "'" not in word
        and any(map(str.isalpha, word))
    )


def with_few_copies(posts: Iterable[Said]) -> list[Said]:
    """So that a text pasted a hundred times does not drown the rest."""
    copies: dict[frozenset[str], list[Said]] = {}
    for post in posts:
        copies.setdefault(post.words, []).append(post)
    return [post for same in copies.values() for post in same[:_MOST_COPIES]]


def rising_terms(posts: Sequence[Said], others: Sequence[Said]) -> list[str]:
    """The terms that are clearly commoner in `posts` than in `others`, most telling first."""
    counts, usual = _count(posts), _count(others)
    least = 3 if len(posts) >= 30 else 2
    scores = {}
    for term, count in counts.items():
        if count >= least:
            share, usual_share = count / len(posts), (usual[term] + 0.5) / (len(others) + 1)
            pooled = (count + usual[term]) / (len(posts) + len(others))
            surprise = _surprise(count, len(posts), pooled)
            surprise += _surprise(usual[term], len(others), pooled)
            if share >= _LEAST_RISE * usual_share and surprise >= _LEAST_SURPRISE:
                scores[term] = surprise
    return _best(scores, counts)


def common_terms(posts: Sequence[Said]) -> list[str]:
    counts = _count(posts)
    least = 2 if len(posts) > 2 else 1
    return _best({term: count for term, count in counts.items() if count >= least}, counts)


def voices(posts: Sequence[Said], others: Sequence[Said], examples: int) -> Voices:
    """If nothing sets the posts apart, their commonest terms stand in."""
    terms = rising_terms(posts, others) or common_terms(posts)
    return Voices(terms, _typical(posts, terms, examples))


def _count(posts: Iterable[Said]) -> Counter[str]:
    return Counter(chain.from_iterable(post.terms for post in posts))


def _surprise(count: int, total: int, share: float) -> float:
    """One group's part in a log-likelihood ratio."""
    parts = (count, total * share), (total - count, total * (1 - share))
    return sum(seen * math.log(seen / expected) for seen, expected in parts if seen)


def _best(scores: dict[str, float], counts: Counter[str]) -> list[str]:
    """The top terms, each word once, and in its phrase if it is mostly said in one."""
    ranked = sorted(scores, key=lambda term: (-scores[term], term))
    phrases = [(term, term.split()) for term in ranked if " " in term]
    chosen: list[str] = []
    used: set[str] = set()
    for term in ranked:
        if _stems(term) & used:
            continue
        longer = (
            phrase
            for phrase, parts in phrases
            if term in parts
            and counts[phrase] >= _PHRASE_PART * counts[term]
            and not _stems(phrase) & used
        )
        chosen.append(next(longer, term))
        used |= _stems(chosen[-1])
        if len(chosen) == MOST_TERMS:
            break
    return chosen


def _stems(term: str) -> set[str]:
    return {word.removesuffix("s") for word in term.split() if word not in _FUNCTION_WORDS}


def _typical(posts: Sequence[Said], terms: Sequence[str], most: int) -> list[Example]:
    """Posts that use the terms and share the others' words, with no two nearly the same."""
    counts = _count(posts)

    def rank(post: Said) -> tuple[float, float]:
        telling = sum(counts[term] for term in terms if term in post.terms)
        shared = sum(counts[word] - 1 for word in post.words)
        size = len(post.words)  # A bare "thanks" is typical, but tells nothing.
        return -(3 * telling + shared) * min(size, 4) / math.sqrt(size + 5), post.sample.draw

    examples: list[Example] = []
    shown: list[frozenset[str]] = []
    for post in sorted(posts, key=rank):
        if any(len(post.words & seen) >= _NEAR_COPY * len(post.words | seen) for seen in shown):
            continue
        example = Example(post.sample.id, post.sample.text, post.sample.score)
        if len(examples) == most or len(encode([*examples, example])) > _MOST_EXAMPLE_BYTES:
            break
        examples.append(example)
        shown.append(post.words)
    return examples
