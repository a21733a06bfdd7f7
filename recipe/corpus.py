"""The public data: what the teacher learns from, and what it labels for the student."""

import gzip
import html
import json
import random
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from streamsent.model import CLASSES
from streamsent.text.compiling import Array

VALIDATION = "eval/tweeteval_val"

# Rows per class, in the order of CLASSES. SemEval is only 16% negative, so its negatives are all
# taken; the other sets add short chat and reviews whose verdict is only implied.
TEACHER_ROWS = {
    "semeval": (8000, 12000, 8000),
    "dynasent": (1000, 700, 700),
    "kaggle_tse": (700, 700, 600),
}

# The most rows of each set for the teacher to label. The last two are large and repetitive.
POOL_ROWS = {
    "unlabelled/complaints": None,
    "unlabelled/tweeteval_offensive": None,
    "unlabelled/tweeteval_stance": None,
    "unlabelled/tweeteval_emotion": None,
    "unlabelled/tweeteval_irony": None,
    "unlabelled/isarcasm": None,
    "train/semeval": None,
    "train/kaggle_tse": None,
    "train/vader_tweets": None,
    "train/vader_nyt": None,
    "train/vader_amazon": None,
    "train/dynasent": None,
    "train/goemotions": None,
    "unlabelled/stocknet": 6_000,
    "unlabelled/tweeteval_emoji": 24_000,
}

_PLAIN_WORD = re.compile(r"(?<![\w@#$/.'’`])[a-z]{2,20}\b")
_NOT_WORDING = re.compile(r"^rt\b|https?://\S+|@\w+|\W+")


def read(data: Path, name: str) -> list[dict[str, Any]]:
    """The rows of one set, such as `train/semeval`."""
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled(data: Path, name: str) -> tuple[list[str], Array]:
    """A set's texts and their class numbers."""
    rows = read(data, name)
    return [row["text"] for row in rows], np.array([CLASSES.index(row["label"]) for row in rows])


def usable(data: Path, name: str) -> list[dict[str, Any]]:
    """A set's rows in a fixed random order, less repeats and any text that is also in eval/."""
    by_wording = {wording(row["text"]): row for row in read(data, name)}
    rows = [row for key, row in by_wording.items() if key and key not in _evaluated(data)]
    random.Random(name).shuffle(rows)
    return rows


def teacher_examples(data: Path) -> tuple[list[str], list[int]]:
    """The texts that the teacher is fine-tuned on, and their class numbers."""
    examples: list[tuple[str, int]] = []
    for name, limits in TEACHER_ROWS.items():
        rows = usable(data, f"train/{name}")
        for number, (label, limit) in enumerate(zip(CLASSES, limits, strict=True)):
            chosen = [row["text"] for row in rows if row["label"] == label][:limit]
            examples += [(text, number) for text in chosen]
    # Batches are cut from texts of one length, in this order: they must not be of one class.
    random.Random(0).shuffle(examples)
    return [text for text, _ in examples], [number for _, number in examples]


def common_words(data: Path) -> list[str]:
    """The words that occur in two or more texts of train/ and unlabelled/, commonest first."""
    texts = (row["text"] for name in POOL_ROWS for row in usable(data, name))
    counts = Counter(word for text in texts for word in set(_PLAIN_WORD.findall(text.lower())))
    return sorted((word for word in counts if counts[word] > 1), key=lambda w: (-counts[w], w))


def wording(text: str) -> str:
    """A text's letters and digits alone, so that copies match whatever their links and mentions."""
    return _NOT_WORDING.sub("", html.unescape(text).lower())


@cache
def _evaluated(data: Path) -> frozenset[str]:
    names = [path.name.removesuffix(".jsonl.gz") for path in data.glob("eval/*.jsonl.gz")]
    return frozenset(wording(row["text"]) for name in names for row in read(data, f"eval/{name}"))
