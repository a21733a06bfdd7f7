"""One reader for every command: a file of any kind to batches of posts, in input order."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from streamsent.posts import documents, tables
from streamsent.posts.decoder import Decoder
from streamsent.posts.post import (
    MAX_MESSAGE_BYTES,
    Post,
    Reject,
    Result,
)
from streamsent.posts.rows import Table
from streamsent.posts.shapes import flat_message
from streamsent.posts.source import STDIN, Source, whole_lines
from streamsent.posts.times import is_ambiguous, read_time
from streamsent.settings import Fields

_JSON_LINE = re.compile(rb"""^[ \t]*"?\[?\{\s*\\?["'}]""", re.MULTILINE)


@dataclass(frozen=True)
class ReadOptions:
    fields: Fields = field(default_factory=Fields)
    format: Literal["lines", "table"] | None = None
    encoding: str | None = None
    day_first: bool | None = None
    label_column: str | None = None
    label_codes: tuple[str, ...] | None = None
    """How negative, neutral and positive are written; two codes leave neutral out."""


class Problem(NamedTuple):
    line: int
    detail: str


@dataclass
class Batch:
    """Consecutive rows of one file. `lines` and `results` have an item for each row."""

    file: str
    lines: Sequence[int]
    results: list[Result]
    originals: list[bytes] | None = None
    """The rows' own bytes, unless they come from a table."""
    labels: list[str] | None = None
    """A table's label cells, if they were asked for."""
    posts: list[Post] = field(default_factory=list)
    rejects: list[Problem] = field(default_factory=list)
    unread_times: list[Problem] = field(default_factory=list)
    skipped: int = 0
    bytes_read: int = 0
    encoding: str | None = None
    """None while the file has been plain ASCII."""

    def messages(self) -> list[bytes | None]:
        """For each row, the Kafka message that is read as the row was, if there can be one."""
        if self.originals is None:
            return [flat_message(row[0]) if isinstance(row, list) else None for row in self.results]
        return [row if len(row) <= MAX_MESSAGE_BYTES else None for row in self.originals]


def read_posts(path: Path, options: ReadOptions, *, labelled: bool = False) -> Iterator[Batch]:
    """`-` is stdin. With `labelled`, a table gives its labels in place of times and the like."""
    source = Source(path, options.encoding)
    # The name alone would give 2024/posts.csv and 2025/posts.csv the same ids.
    tag = "stdin" if path == STDIN else hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]
    for batch, places in _read_rows(source, options, labelled):
        batch.bytes_read, batch.encoding = source.bytes_read, source.encoding
        _gather(batch, tag, places, options.day_first)
        yield batch


def _gather(batch: Batch, tag: str, places: Sequence[int], day_first: bool | None) -> None:
    keep = batch.posts.append
    for line, place, result in zip(batch.lines, places, batch.results, strict=True):
        if type(result) is list:
            for post in result:
                keep(post)
                if post.id is None:
                    post.id = f"{tag}-{place}"
                    if len(result) > 1:
                        _number(result, post.id)
                if post.unread_time and (detail := _read_time_again(post, day_first)):
                    batch.unread_times.append(Problem(line, detail))
        elif isinstance(result, Reject):
            item = "" if place == line else f"item {place}: "
            batch.rejects.append(Problem(line, item + result.detail))
        else:
            batch.skipped += 1


def _number(posts: list[Post], row_id: str) -> None:
    for number, post in enumerate(posts, 1):
        if post.id in (None, row_id):
            post.id = f"{row_id}.{number}"


def _read_time_again(post: Post, day_first: bool | None) -> str | None:
    """What is wrong with a post's time, unless it lacked only the order of day and month."""
    written = post.unread_time or ""
    if day_first is not None and (time := read_time(written, day_first)):
        post.created_at, post.unread_time = time, None
        return None
    if day_first is None and is_ambiguous(written):
        return f"the date {written!r} has two readings: give --date-order dmy or mdy"
    return f"{written!r} is not a time that can be read, or is before 1970"


def _read_rows(
    source: Source, options: ReadOptions, labelled: bool
) -> Iterator[tuple[Batch, Sequence[int]]]:
    """With each batch, its rows' places in the file: lines, or the numbers of an array's items."""
    chunks = source.chunks()
    head = b""
    for chunk in chunks:
        head += chunk
        if head.strip() not in (b"", b"[") or len(head) > 2**20:
            break
    chunks = chain([head], chunks)
    decode = Decoder(options.fields).decode
    count = 0

    if options.format is None and documents.holds_documents(head):
        for lines, values in documents.split_documents(chunks, source.name):
            places = range(count + 1, (count := count + len(values)) + 1)
            yield Batch(source.name, lines, list(map(decode, values)), values), places
    elif layout := _layout_of(source, head, options, labelled):
        table = Table(source, layout, _wanted(options, labelled), options.day_first, labelled)
        for lines, rows in table.rows(chunks):
            results, labels = table.read(lines, rows)
            yield Batch(source.name, lines, results, labels=labels), lines
    else:
        for block in whole_lines(chunks):
            values = block.splitlines()
            places = range(count + 1, (count := count + len(values)) + 1)
            yield Batch(source.name, places, list(map(decode, values)), values), places


def _wanted(options: ReadOptions, labelled: bool) -> dict[str, str]:
    names = options.fields.model_dump() | {"label": options.label_column if labelled else None}
    return {role: name for role, name in names.items() if name}


def _layout_of(
    source: Source, head: bytes, options: ReadOptions, labelled: bool
) -> tables.Layout | None:
    suffixes = {suffix.lower() for suffix in source.path.suffixes[-2:]}
    is_table = options.format == "table" or bool(suffixes & {".csv", ".tsv", ".tab", ".psv"})
    if options.format:
        is_lines = options.format == "lines"
    elif is_table:
        is_lines = bool(_JSON_LINE.match(head.lstrip()))
    else:
        is_lines = bool(suffixes & {".jsonl", ".ndjson"} or _JSON_LINE.search(head, 0, 10_000))
    if is_lines:
        return None
    return tables.find_layout(head, _wanted(options, labelled), is_table or labelled)
