"""Labelled texts made fit to learn from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from streamsent.errors import StreamsentError
from streamsent.model import CLASSES
from streamsent.text.batches import spell_out
from streamsent.text.compiling import Array
from streamsent.text.tokens import DOMAIN, LINK, MENTION, REPOSTED

FEWEST_IN_A_CLASS = 5

_ADDRESSES = re.compile(rf"[{LINK:c}{DOMAIN:c}{MENTION:c}{REPOSTED:c}][^ ]* ")


def _gists(texts: list[str]) -> Iterable[str]:
    """What stays the same when a post is reposted, or sent again with another link or mention."""
    return (_ADDRESSES.sub("", line) for line in spell_out(texts))


def without_repeats(
    texts: list[str], labels: list[str], held_out: Sequence[str] = (), keep_repeats: bool = False
) -> tuple[list[str], list[str]]:
    """Each text once, under its commonest label, and none that is also among `held_out`."""
    taken = set(_gists(list(held_out)))
    places: dict[object, list[int]] = {}
    for place, gist in enumerate(_gists(texts)):
        if gist not in taken:
            places.setdefault(place if keep_repeats else gist, []).append(place)

    def label_of(copies: list[int]) -> str:
        if len(copies) == 1:
            return labels[copies[0]]
        return Counter(labels[copy] for copy in copies).most_common(1)[0][0]

    return [texts[copies[0]] for copies in places.values()], list(map(label_of, places.values()))


def classes_of(labels: Sequence[str], count: int | None = None) -> tuple[str, ...]:
    """All three classes, or the two poles if `count` is 2 or no label is neutral."""
    sizes = Counter(labels)
    if strange := sorted(map(str, sizes.keys() - set(CLASSES))):
        raise StreamsentError(f"the label {strange[0]!r} is not one of {', '.join(CLASSES)}")
    is_polar = count == 2 or (count is None and not sizes["neutral"])
    classes = CLASSES[::2] if is_polar else CLASSES
    if short := [name for name in classes if sizes[name] < FEWEST_IN_A_CLASS]:
        found = " and ".join(f"{sizes[name] or 'no'} {name}" for name in short)
        way_out = ", or --classes 2 to leave neutral out" if short == ["neutral"] else ""
        raise StreamsentError(
            f"too few posts to learn from: there are {found}, and each class needs at least "
            f"{FEWEST_IN_A_CLASS} different ones{way_out}"
        )
    return classes


def encode(
    texts: Sequence[str], labels: Sequence[str], classes: Sequence[str]
) -> tuple[list[str], Array]:
    """The texts that belong to these classes, and each one's class as a number."""
    numbers = {name: number for number, name in enumerate(classes)}
    kept = [text for text, label in zip(texts, labels, strict=True) if label in numbers]
    return kept, np.array([numbers[label] for label in labels if label in numbers])


def row_weights(numbers: Array, balance: bool) -> Array:
    """With `balance`, every class weighs the same in all."""
    sizes = np.bincount(numbers)
    return np.asarray(sizes.mean() / sizes[numbers] if balance else np.ones(len(numbers)))
