"""The project's own model-labelled material in data/, and the posts that it expands into.

A file is a series of lists, each under a heading: `[name]`, or `[name grade]` for words with a
sentiment. In an entry, `<name>` stands for any entry of that list and `{a|b|}` for any of the
alternatives. Lines that begin with `//` are comments.
"""

import random
import re
from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"
WORD_FILES = ("words.txt", "fillers.txt")  # Entries are separated by commas.
SENTENCE_FILES = ("negative.txt", "neutral.txt", "positive.txt")  # Entries are lines.

NEGATIVE = (0.95, 0.04, 0.01)
IMPATIENT = (0.85, 0.14, 0.01)
NEUTRAL = (0.05, 0.9, 0.05)
POSITIVE = (0.01, 0.04, 0.95)
NOT_NEGATIVE = (0.03, 0.42, 0.55)

# For each list of templates: the class probabilities to teach, and how many posts to draw.
KINDS = {
    "criticism": (NEGATIVE, 4000),
    "slang_criticism": (NEGATIVE, 2000),
    "negated_praise": (NEGATIVE, 5000),
    "negative_idiom": (NEGATIVE, 1500),
    "complaint": (NEGATIVE, 16000),
    "grievance": (NEGATIVE, 3000),
    "chasing": (IMPATIENT, 16000),
    "demand": (IMPATIENT, 6000),
    "negative_contrast": (NEGATIVE, 3000),
    "negative_marked": (NEGATIVE, 5000),
    "statement": (NEUTRAL, 9000),
    "remark": (NEUTRAL, 1000),
    "question": (NEUTRAL, 3000),
    "plain_denial": (NEUTRAL, 1200),
    "neutral_marked": (NEUTRAL, 5000),
    "praise": (POSITIVE, 6000),
    "slang_praise": (POSITIVE, 2000),
    "positive_idiom": (POSITIVE, 4000),
    "compliment": (POSITIVE, 700),
    "good_turn": (POSITIVE, 1500),
    "positive_contrast": (POSITIVE, 3000),
    "positive_marked": (POSITIVE, 5000),
    "denied_fault": (NOT_NEGATIVE, 7000),
}

_HEADING = re.compile(r"^\[(.+)\]\n", re.MULTILINE)
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_REFERENCE = re.compile(r"<([a-z_]+)>")
# The same for every class, so that neither a mention nor an ending says anything.
_OPENINGS = ("", "", "", "", "@user ", "@user ", "hey @user ")
_ENDINGS = ("", "", "", "", ".", ".", ".", " @user")


def read_lists(name: str) -> dict[str, list[str]]:
    """One file's entries, by heading."""
    _, *parts = _HEADING.split((DATA / name).read_text("utf-8"))
    lists = {}
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        lines = [line for line in body.splitlines() if line and not line.startswith("//")]
        lists[heading] = ", ".join(lines).split(", ") if name in WORD_FILES else lines
    return lists


def grades() -> dict[str, int]:
    """Each word's or phrase's sentiment, from -3 to 3."""
    return {
        entry.removeprefix("a ").removeprefix("an "): int(heading.split()[1])
        for heading, entries in read_lists("words.txt").items()
        for entry in entries
    }


def posts() -> tuple[list[str], list[tuple[float, float, float]]]:
    """Posts of every kind, the same on each call, and their class probabilities."""
    chance = random.Random(0)
    texts, targets = [], []
    for kind, (target, count) in KINDS.items():
        for _ in range(count):
            text = " ".join(_expand(f"<{kind}>", chance).split())
            ending = chance.choice(_ENDINGS) if text[-1].isalnum() else ""
            texts.append(chance.choice(_OPENINGS) + text + ending)
            targets.append(target)
    return texts, targets


def _expand(template: str, chance: random.Random) -> str:
    while "{" in template:  # Innermost first.
        template = _ALTERNATIVES.sub(lambda found: chance.choice(found[1].split("|")), template)
    return _REFERENCE.sub(
        lambda found: _expand(chance.choice(_lists()[found[1]]), chance), template
    )


@cache
def _lists() -> dict[str, list[str]]:
    return {
        heading.split()[0]: entries
        for name in (*WORD_FILES, *SENTENCE_FILES)
        for heading, entries in read_lists(name).items()
    }
