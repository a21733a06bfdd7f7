"""Labelled posts, for training and evaluation."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from streamsent.errors import UsageError
from streamsent.posts import columns
from streamsent.posts.decoder import follow
from streamsent.posts.files import Batch, Problem, ReadOptions, read_posts
from streamsent.posts.message import parse_tree

LABELS = ("negative", "neutral", "positive")

_WORD = re.compile(
    r"(?:(?:very|extremely|somewhat|slightly) )?(neg|neu|pos)(?:ative?|tral|itive?)?"
)
_BY_STEM = {label[:3]: label for label in LABELS}
_CODINGS = (("0", "1", "2"), ("0", "2", "4"), ("-1", "0", "1"), ("0", "1"), ("1", "2"))
_USUAL_CODES = {code for coding in _CODINGS for code in coding}
_STRAY_SHARE = 0.1
"""Up to this share of unknown numbers are bad rows; more are a coding that we do not know."""


@dataclass
class Examples:
    texts: list[str]
    labels: list[str]
    problems: list[Problem]
    """The rows that were left out."""


def read_labelled(
    path: Path, options: ReadOptions, on_batch: Callable[[Batch], object] = lambda _: None
) -> Examples:
    examples, file = Examples([], [], []), str(path)
    rows: list[tuple[int, str, str]] = []
    for batch in read_posts(path, options, labelled=True):
        on_batch(batch)
        file = batch.file
        examples.problems += batch.rejects
        rows += _coded_rows(batch, options.label_column)
    counts = Counter(code for _, _, code in rows if code)
    if rows and not counts:
        raise UsageError(f"{file} has no labels: name their column or path with --label-column")
    if options.label_codes:
        meanings = _meanings(tuple(map(_as_code, options.label_codes)))
    else:
        meanings = _find_coding(counts, file)
    for line, text, code in rows:
        label = meanings.get(code, code)
        if label not in LABELS:
            fault = f"the label {code[:20]!r} is not known (see --labels)" if code else "no label"
            examples.problems.append(Problem(line, fault))
        elif not text.strip():
            examples.problems.append(Problem(line, "no text"))
        else:
            examples.texts.append(text)
            examples.labels.append(label)
    examples.problems.sort()
    return examples


def _coded_rows(batch: Batch, column: str | None) -> Iterator[tuple[int, str, str]]:
    for at, result in enumerate(batch.results):
        if not isinstance(result, list):
            continue
        if batch.originals is None:
            written = (batch.labels or [])[at]
        else:
            written = _label_in(batch.originals[at], column, batch.file)
        for post in result:
            yield batch.lines[at], post.text, _as_code(written)


def _label_in(message: bytes, path: str | None, file: str) -> str:
    try:
        tree = parse_tree(message)
    except ValueError:
        return ""
    if not isinstance(tree, dict):
        return ""
    path = path or _label_key(tuple(tree), file)
    found = follow(tree, path) if path else None
    return "" if found is None else str(found)


@lru_cache(maxsize=64)
def _label_key(keys: tuple[str, ...], file: str) -> str | None:
    at = columns.choose("label", keys, None, file)
    return None if at is None else keys[at]


@lru_cache(maxsize=256)
def _as_code(written: str) -> str:
    """One spelling for each label: ' Pos' gives 'positive', and '+1.0' gives '1'."""
    code = " ".join(written.lower().replace("_", " ").replace("−", "-").split())
    if word := _WORD.fullmatch(code):
        return _BY_STEM[word[1]]
    try:
        return f"{float(code.replace(',', '.')) + 0:g}"
    except ValueError:
        return code


def _meanings(coding: tuple[str, ...]) -> dict[str, str]:
    return dict(zip(coding, LABELS if len(coding) == 3 else LABELS[::2], strict=True))


def _find_coding(counts: Counter[str], file: str) -> dict[str, str]:
    """The meaning of a file's numbers, if every usual coding that has them all agrees on it."""
    numbers = {code for code in counts if re.fullmatch(r"-?\d+", code)}
    strays = sum(counts[code] for code in numbers - _USUAL_CODES)
    if strays <= max(1, _STRAY_SHARE * counts.total()):
        numbers &= _USUAL_CODES
    words = sum(counts[label] for label in LABELS)
    if not counts or words > sum(counts[code] for code in numbers):
        return {}
    readings = {
        tuple((code, _meanings(coding)[code]) for code in sorted(numbers))
        for coding in _CODINGS
        if numbers and numbers <= set(coding)
    }
    if len(readings) != 1:
        raise UsageError(
            f"{file}: it is not clear what the labels {columns.listed(sorted(counts)[:8])} mean: "
            "list them as --labels NEGATIVE,NEUTRAL,POSITIVE or --labels NEGATIVE,POSITIVE"
        )
    return dict(readings.pop())
