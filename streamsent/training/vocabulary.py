"""Which words and terms a model will know, worked out from its training texts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import chain

import numpy as np

from streamsent.errors import needs_extra
from streamsent.model import load_model
from streamsent.text import Features, Topics
from streamsent.text.batches import spell_out
from streamsent.text.characters import SCRIPTS
from streamsent.text.compiling import Array
from streamsent.text.grammar import CONTRACTIONS, DROPPED, NEGATOR, ROLES, role_of
from streamsent.text.reading import ENTRY, LONGEST_WORD, MARKS, NO_WORD
from streamsent.text.tokens import CLITIC, HASHTAG, PICTURE, PUNCTUATION, TAG_PART, WORD

REDUCTIONS = ("none", "stem", "lemma")

# The scanner does better with these than a rare word's own weight would: it respells stretched
# words, and reads all but the smallest numbers as one mark.
_UNLISTED = re.compile(r".*(.)\1\1|(?!100$)\d{3}")
_COMMON_TAG = 20  # A hashtag that is never a plain word is split, unless it is seen this often.
_LEAST_SCRIPT_SHARE = 0.02
_MOST_SPELLINGS = 450_000  # With a stem each, and the words below, they fit a term's bits.
_INFLECTIONS = 50_000
_MERGE_EVERY = 4_000_000


def count_words(texts: list[str]) -> Counter[str]:
    """How often each spelling that may enter a lexicon occurs."""
    tokens: Counter[str] = Counter()
    for line in spell_out(texts):
        tokens.update(line.split())
    plain: Counter[str] = Counter()
    tagged: Counter[str] = Counter()
    for token, count in tokens.items():
        kind, word = ord(token[0]), token[1:]
        if len(word) > LONGEST_WORD or _UNLISTED.match(word):
            continue
        if kind in (WORD, CLITIC, PICTURE, PUNCTUATION):
            plain[word] += count
        elif kind in (HASHTAG, TAG_PART):
            tagged[word] += count
    plain.update({w: count for w, count in tagged.items() if w in plain or count >= _COMMON_TAG})
    return plain


def commonest(counts: Counter[str], min_count: int = 1) -> list[str]:
    """Ties go by spelling, so that the order of the texts does not matter."""
    frequent = (word for word, count in counts.items() if count >= min_count)
    return sorted(frequent, key=lambda word: (-counts[word], word))


def spellings_of(words: Iterable[str]) -> list[str]:
    """Each word as the scanner spells it; "" for one that it does not read as a single token."""
    lines = (line.split() for line in spell_out(list(words)))
    return [tokens[0][1:] if len(tokens) == 1 else "" for tokens in lines]


def listable(words: Iterable[str]) -> list[str]:
    return [word for word in spellings_of(words) if word and not _UNLISTED.match(word)]


def scripts_of(counts: Counter[str]) -> list[str]:
    """The scripts that a fair share of the words are written in."""
    initials: Counter[str] = Counter()
    for word, count in counts.items():
        initials[word[0]] += count
    scripts: Counter[str] = Counter()
    for initial in filter(str.isalpha, initials):
        script = re.split("[ -]", unicodedata.name(initial, ""))[0]
        scripts[script if script in SCRIPTS else SCRIPTS[0]] += initials[initial]
    least = _LEAST_SCRIPT_SHARE * scripts.total()
    return sorted(script for script, count in scripts.items() if count >= least)


def _reducer(reduce: str) -> Callable[[str], str]:
    with needs_extra("train"):
        if reduce == "stem":
            import snowballstemmer

            return snowballstemmer.stemmer("porter").stemWord  # type: ignore[no-any-return]
        if reduce == "lemma":
            import simplemma

            return partial(simplemma.lemmatize, lang="en")
    if reduce != "none":
        raise ValueError(f"reduce must be one of {', '.join(REDUCTIONS)}")
    return str


def build_lexicon(
    spellings: Iterable[str], reduce: str = "none", stop_words: Collection[str] = ()
) -> tuple[list[str], Array]:
    """The words and their entries, for spellings that are given commonest first."""
    reducer = _reducer(reduce)

    def role(word: str) -> int:
        is_dropped = word in stop_words and ROLES.get(word) != NEGATOR
        return role_of(word) | DROPPED * is_dropped

    def read_as(word: str) -> tuple[str, ...]:
        """Words with a role are left as they are, and none becomes one: "butting" is no "but"."""
        if word in CONTRACTIONS:
            return tuple(read_as(part)[0] for part in CONTRACTIONS[word])
        reduced = reducer(word).lower() if word.isalpha() and not role(word) else word
        return (reduced if reduced.isalpha() and not role(reduced) else word,)

    listed = list(dict.fromkeys(spellings))[:_MOST_SPELLINGS]
    readings = {
        word: read_as(word) for word in (*MARKS, *listed, *ROLES, *CONTRACTIONS, *stop_words)
    }
    known = dict.fromkeys(chain.from_iterable(readings.values()))
    if reduce != "none":
        # Serving runs no stemmer, so "loving" can lead to "love" only by being listed.
        others = (
            word for word in load_model().features.words[:_INFLECTIONS] if word not in readings
        )
        readings |= {word: parts for word in others if (parts := read_as(word))[0] in known}
    readings |= {word: (word,) for word in known if word not in readings}

    numbers = {word: number for number, word in enumerate(readings)}
    entries = [
        (numbers[parts[0]], numbers[parts[1]] if parts[1:] else NO_WORD, role(word))
        for word, parts in readings.items()
    ]
    return list(readings), np.array(entries, ENTRY)


def count_terms(features: Features, texts: list[str], min_count: int, topics: Topics) -> Array:
    """The keys of the terms that occur often enough, commonest first."""
    keys, counts = np.empty(0, np.int64), np.empty(0, np.int64)
    waiting: list[Array] = []

    def merge() -> None:
        nonlocal keys, counts
        new_keys, new_counts = np.unique(np.concatenate([keys[:0], *waiting]), return_counts=True)
        keys, counts = np.concatenate([keys, new_keys]), np.concatenate([counts, new_counts])
        order = np.argsort(keys, kind="stable")  # Two sorted runs, so this is one linear merge.
        keys, counts = keys[order], counts[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=0))
        keys, counts = keys[firsts], np.add.reduceat(counts, firsts)
        waiting.clear()

    for batch in features.occurrences(texts, topics):
        waiting.append(batch.copy())
        if sum(map(len, waiting)) > _MERGE_EVERY:
            merge()
    merge()
    frequent = counts >= min_count
    return keys[frequent][np.argsort(-counts[frequent], kind="stable")]
