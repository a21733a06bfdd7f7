"""CSV and its relatives: finding the separator and the header, and reading rows past bad ones."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from streamsent.errors import UsageError
from streamsent.posts import columns
from streamsent.posts.post import MAX_MESSAGE_BYTES

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
"""A separator that no text holds, so that a lone column's commas need no quotes."""
_HEAD_ROWS = 30
_CERTAIN = columns.SUREST + 1
_LONGEST_RECORD = 2**20
_SENTIMENT140 = ["polarity", "id", "date", "query", "user", "text"]
_SENTIMENT140_ROW = re.compile(r"[024] \d+ \w{3} \w{3} \d\d \d\d:\d\d:\d\d \w+ \d{4}")

Cells = list[str]
Head = list[tuple[int, Cells]]
"""A file's first rows, each with its line."""


class Score(NamedTuple):
    """How much a row looks like a header. The higher the better, field by field."""

    roles: int = 0
    text: int = 0
    """How surely it names the text."""
    width: int = 0


class _Dialect(csv.excel):
    skipinitialspace = True
    strict = True


@dataclass(frozen=True)
class Layout:
    separator: str
    names: Cells
    """Blank if the table has no header."""
    header_line: int = 0


def find_layout(head: bytes, wanted: Mapping[str, str], is_table: bool) -> Layout | None:
    """None for lines of text. Unless the file is known to be a table, it must clearly look it."""
    heads = {
        separator: [
            (line, cells)
            for lines, rows in read_rows([b"".join(head.splitlines(True)[:200])], separator)
            for line, cells in zip(lines, rows, strict=True)
            if any(cells)
        ][:_HEAD_ROWS]
        for separator in _ONE_COLUMN + _SEPARATORS
    }
    names = {role: name for role, name in wanted.items() if not name.isdecimal()}
    best, best_score = None, Score()
    for separator, rows in heads.items():
        for at, (line, cells) in enumerate(rows):
            if at == 0 and len(cells) == 6 and _SENTIMENT140_ROW.fullmatch(" ".join(cells[:3])):
                return Layout(separator, _SENTIMENT140)
            score = _header_score(cells, names)
            if score > best_score and _can_be_header(rows, at, score, is_table):
                best, best_score = Layout(separator, cells, line), score
    return best or _layout_by_widths(head, heads, wanted, is_table)


def _header_score(cells: Cells, wanted: Mapping[str, str]) -> Score:
    sure = {
        role: _CERTAIN
        if role in wanted and columns.named(wanted[role], cells)
        else columns.candidates(role, cells)[0]
        for role in columns.ROLES
        if role != "clock"
    }
    known = sum(map(bool, sure.values()))
    return Score(known, sure["text"], len(cells)) if sure["text"] or known > 1 else Score()


def _can_be_header(rows: Head, at: int, score: Score, is_table: bool) -> bool:
    """A header and the title above it are not posts, so a post must never be taken for one."""
    cells = rows[at][1]
    below = [len(others) == len(cells) for _, others in rows[at + 1 :]]
    if is_table:
        as_full = sum(sum(map(bool, others)) >= len(cells) for _, others in rows[:at])
        return score.roles > 1 or as_full <= 3
    if len(cells) == 1:
        is_name = score.text == _CERTAIN or re.fullmatch(r"(?i)\w*text|tweet", cells[0])
        return at == 0 and bool(below and is_name)
    if not below:
        return at == 0 and score.roles > 1
    return 2 * sum(below) >= len(below) and (score.roles > 1 or score.text >= columns.SUREST - 1)


def _layout_by_widths(
    head: bytes, heads: dict[str, Head], wanted: Mapping[str, str], is_table: bool
) -> Layout | None:
    """A table with no name that we know shows itself by rows of one width."""
    is_numbered = wanted.get("text", "").isdecimal()
    first_line = head.lstrip().partition(b"\n")[0].decode(errors="replace")
    for separator in "\t;,|":
        widths = [len(cells) for _, cells in heads[separator]]
        width = max(widths, key=widths.count, default=0)
        if width < 2 or 2 * widths.count(width) <= len(widths):
            continue
        names = heads[separator][widths.index(width)][1]
        if is_numbered:
            return Layout(separator, [""] * width)
        # Prose puts a space after its commas.
        is_prose = first_line.count(separator) == first_line.count(f"{separator} ")
        is_even = widths.count(width) == len(widths) > 2
        has_names = separator == "\t" or all(re.fullmatch(r"[\w .-]*", name) for name in names)
        if (is_even or not is_prose) if is_table else (is_even and has_names and not is_prose):
            return Layout(separator, names)
    if not is_table or not heads[_ONE_COLUMN]:
        return None
    names = heads[_ONE_COLUMN][0][1]
    return Layout(_ONE_COLUMN, ["text"] if is_numbered or len(names[0].split()) > 2 else names)


def find_columns(
    layout: Layout, roles: Iterable[str], wanted: Mapping[str, str], file: str
) -> dict[str, int]:
    found = {role: columns.choose(role, layout.names, wanted.get(role), file) for role in roles}
    for role in ("text", "label"):
        if role in found and found[role] is None:
            raise UsageError(
                f"{file}: no column is clearly the {role} among {columns.listed(layout.names)}: "
                f"give its name with --{role}-column, or its number if there is no header"
                + (", or use --input-format lines" if role == "text" else "")
            )
    if found.get("clock") == found.get("time"):
        found["clock"] = None
    return {role: at for role, at in found.items() if at is not None}


def read_rows(blocks: Iterable[bytes], separator: str) -> Iterator[tuple[list[int], list[Cells]]]:
    """For each block of whole lines, the rows that end in it and the lines on which they start."""
    csv.field_size_limit(2 * MAX_MESSAGE_BYTES)
    lines: list[str] = []
    first = 1
    for block in chain(blocks, [None]):
        lines += [line.decode("utf-8", "replace") for line in (block or b"").splitlines(True)]
        starts, rows, done = _parse(lines, first, separator, is_last=block is None)
        if rows:
            yield starts, rows
        first += done
        del lines[:done]


def _parse(
    lines: list[str], first: int, separator: str, is_last: bool
) -> tuple[list[int], list[Cells], int]:
    """Also gives how many lines were used: the rest begin a record that has yet to end."""
    starts, rows = [], []
    done = 0
    while done < len(lines):
        offset = done
        rest = map(lines.__getitem__, range(offset, len(lines)))
        reader = csv.reader(rest, _Dialect, delimiter=separator)
        try:
            for cells in reader:
                end = offset + reader.line_num
                if end > done + 1 and _are_separate_rows(lines[done:end], separator, len(cells)):
                    break
                starts.append(first + done)
                rows.append(cells)
                done = end
            else:
                break
        except csv.Error as error:
            end = offset + reader.line_num
            may_end_later = "end of data" in str(error) and not is_last
            if may_end_later and sum(map(len, islice(lines, done, None))) < _LONGEST_RECORD:
                break
        # A stray quote swallowed these lines. The last may have been stopped by a sound row's.
        for at in range(done, done := max(end - 1, done + 1)):
            starts.append(first + at)
            rows.append(_parse_alone(lines[at], separator))
    return starts, rows, done


def _are_separate_rows(lines: list[str], separator: str, width: int) -> bool:
    """Unquoted TSV, where one post opens a quotation and a later one happens to close it."""
    return separator == "\t" and all(line.count("\t") == width - 1 > 0 for line in lines)


def _parse_alone(line: str, separator: str) -> Cells:
    """Quotes may be doubled, escaped as Spark and MySQL write them, or just part of the text."""
    for escape in (None, "\\"):
        with suppress(csv.Error):
            return next(csv.reader([line], _Dialect, delimiter=separator, escapechar=escape))
    return line.rstrip("\r\n").split(separator)
