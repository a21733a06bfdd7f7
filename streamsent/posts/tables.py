"""CSV and its relatives: finding the separator and the header, and reading rows past bad ones."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

from streamsent.errors import UsageError
from streamsent.posts import columns
from streamsent.posts.decoder import MAX_MESSAGE_BYTES

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
"""A separator that no text holds, so that a lone column's commas need no quotes."""
_HEAD_ROWS = 30
_LONGEST_RECORD = 2**20
_SENTIMENT140 = ["polarity", "id", "date", "query", "user", "text"]
_SENTIMENT140_ROW = re.compile(r"[024] \d+ \w{3} \w{3} \d\d \d\d:\d\d:\d\d \w+ \d{4}")

Cells = list[str]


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
    best, best_score = None, (0, 0, 0)
    for separator, rows in heads.items():
        for at, (line, cells) in enumerate(rows):
            if at == 0 and len(cells) == 6 and _SENTIMENT140_ROW.fullmatch(" ".join(cells[:3])):
                return Layout(separator, _SENTIMENT140)
            score = _header_score(cells, wanted)
            if score > best_score and _can_be_header(rows, at, score[0], is_table or bool(wanted)):
                best, best_score = Layout(separator, cells, line), score
    return best or _layout_by_widths(head, heads, wanted, is_table)


def _header_score(cells: Cells, wanted: Mapping[str, str]) -> tuple[int, int, int]:
    """How many roles the cells name, how surely they name the text, and how many they are."""
    sure = {
        role: 11
        if role in wanted and columns.named(wanted[role], cells)
        else columns.candidates(role, cells)[0]
        for role in columns.ROLES
        if role != "clock"
    }
    known = sum(map(bool, sure.values()))
    return (known, sure["text"], len(cells)) if sure["text"] or known > 1 else (0, 0, 0)


def _can_be_header(rows: list[tuple[int, Cells]], at: int, known: int, is_table: bool) -> bool:
    """What stands above a header is dropped as a title, so it must not look like data."""
    width = len(rows[at][1])
    if known > 1:
        return True
    if width == 1:
        return at == 0 or (is_table and at <= 3)
    below = [len(cells) == width for _, cells in rows[at + 1 :]]
    full_above = sum(sum(map(bool, cells)) >= width for _, cells in rows[:at])
    return full_above <= 2 and (is_table or 2 * sum(below) > len(below) or len(rows) == 1)


def _layout_by_widths(
    head: bytes,
    heads: dict[str, list[tuple[int, Cells]]],
    wanted: Mapping[str, str],
    is_table: bool,
) -> Layout | None:
    """A table with no name that we know shows itself by rows of one width."""
    for separator in "\t;,|":
        rows = [cells for _, cells in heads[separator]]
        widths = [len(cells) for cells in rows]
        width = max(widths, key=widths.count, default=0)
        is_even = width > 1 and widths.count(width) >= 0.8 * len(widths)
        # Prose puts a space after its commas; a table's first row does not.
        is_prose = f"{separator} ".encode() in head.lstrip().partition(b"\n")[0][:1000]
        is_clear = len(rows) > 2 and widths.count(width) == len(widths) and not is_prose
        if is_even and (is_clear or "text" in wanted or (is_table and not is_prose)):
            numbered = wanted.get("text", "").isdecimal()
            return Layout(separator, [""] * width if numbered else rows[widths.index(width)])
    rows = [cells for _, cells in heads[_ONE_COLUMN]]
    if not is_table or not rows:
        return None
    is_sentence = len(rows[0][0].split()) > 2 or wanted.get("text") == "1"
    return Layout(_ONE_COLUMN, ["text"] if is_sentence else rows[0])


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
        lines += io.StringIO((block or b"").decode(errors="replace"), newline="")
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
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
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
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return line.rstrip("\r\n").split(separator)
