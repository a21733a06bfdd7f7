"""A table's rows as posts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any

from streamsent.errors import UsageError
from streamsent.posts import columns, tables
from streamsent.posts.post import (
    MAX_TEXT_CHARS,
    TEXT_TOO_LONG,
    Reject,
    RejectReason,
    Result,
    make_post,
)
from streamsent.posts.source import Source, whole_lines
from streamsent.posts.tables import Cells, Layout
from streamsent.posts.times import is_ambiguous, read_time, shows_day_first

_BLANKS = frozenset(("", "NA", "N/A", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N"))
_LONGEST_BLANK = max(map(len, _BLANKS))
_TRUE = frozenset(("true", "1", "yes", "y", "t", "wahr", "vrai", "verdadero"))
_ID_AS_FLOAT = re.compile(r"(\d{1,15})\.0|\d+\.0|\d(?:[.,]\d+)?[eE]\+\d+")


def _exact_id(cell: str) -> str | None:
    """Spreadsheets and pandas turn ids into floats, which keep only 15 digits."""
    number = _ID_AS_FLOAT.fullmatch(cell)
    return number[1] if number else cell


class Table:
    def __init__(
        self,
        source: Source,
        layout: Layout,
        wanted: Mapping[str, str],
        day_first: bool | None,
        labelled: bool,
    ) -> None:
        roles = ("text", "label") if labelled else set(columns.ROLES) - {"label"}
        self._columns = tables.find_columns(layout, roles, wanted, source.name)
        self._source, self._layout, self._day_first = source, layout, day_first

    def rows(self, chunks: Iterable[bytes]) -> Iterator[tuple[list[int], list[Cells]]]:
        """Without the title, empty rows, and the header, which joined files repeat."""
        layout = self._layout
        for lines, rows in tables.read_rows(whole_lines(chunks), layout.separator):
            header = layout.names if layout.header_line else None
            if lines[0] <= layout.header_line or header in rows or not all(map(any, rows)):
                kept = [
                    at
                    for at, cells in enumerate(rows)
                    if lines[at] > layout.header_line and any(cells) and cells != header
                ]
                lines, rows = [lines[at] for at in kept], [rows[at] for at in kept]
            if rows:
                yield lines, rows

    def read(self, lines: list[int], rows: list[Cells]) -> tuple[list[Result], list[str] | None]:
        """Each row's result, and its label if the table was opened for labels.

        Most columns need no repair, so each is first tested whole, which is quicker than by cell.
        """
        rejects = self._even_out(rows)
        texts = self._cells("text", rows)
        ids = self._values("id", rows)
        if "." in (joined := "".join(filter(None, ids))) or "+" in joined:
            ids = [id and _exact_id(id) for id in ids]
        reposts: Iterable[bool] = repeat(False)
        if "repost" in self._columns:
            reposts = [cell.lower() in _TRUE for cell in self._cells("repost", rows)]
        times = self._times(lines, rows)
        langs, authors = self._values("lang", rows), self._values("author", rows)
        posts = map(make_post, ids, texts, times, langs, authors, reposts)
        results: list[Any] = [[post] for post in posts]
        if max(map(len, texts)) > MAX_TEXT_CHARS:
            results = [TEXT_TOO_LONG if len(r[0].text) > MAX_TEXT_CHARS else r for r in results]
        for at, reject in rejects.items():
            results[at] = reject
        return results, self._cells("label", rows) if "label" in self._columns else None

    def _even_out(self, rows: list[Cells]) -> dict[int, Reject]:
        """Pads short rows, since some programs leave out empty cells at the end."""
        width = len(self._layout.names)
        rejects = {}
        for at in [at for at, cells in enumerate(rows) if len(cells) != width]:
            cells = rows[at]
            if len(cells) <= self._columns["text"] or any(map(str.strip, cells[width:])):
                rejects[at] = Reject(
                    RejectReason.BAD_ROW,
                    f"expected {width} cells but found {len(cells)}: "
                    "check the row's quotes and separators",
                )
                cells.clear()
            cells += [""] * (width - len(cells))
        return rejects

    def _cells(self, role: str, rows: list[Cells]) -> list[str]:
        return list(map(str.strip, map(itemgetter(self._columns[role]), rows)))

    def _values(self, role: str, rows: list[Cells]) -> Sequence[str | None]:
        if role not in self._columns:
            return [None] * len(rows)
        cells = self._cells(role, rows)
        if min(map(len, cells)) > _LONGEST_BLANK or _BLANKS.isdisjoint(cells):
            return cells
        return [None if cell in _BLANKS else cell for cell in cells]

    def _times(self, lines: list[int], rows: list[Cells]) -> Iterable[object]:
        times = self._values("time", rows)
        if "clock" in self._columns:
            times = [
                f"{day} {clock}" if day and clock and ":" in clock[:3] and ":" not in day else day
                for day, clock in zip(times, self._values("clock", rows), strict=True)
            ]
        if self._day_first is None:
            self._day_first = self._find_date_order(lines, times)
        if self._day_first is None:
            return times
        return [read_time(time, self._day_first) or time for time in times]

    def _find_date_order(self, lines: list[int], times: Sequence[str | None]) -> bool | None:
        """One date such as 13/04/2025, anywhere in the file, settles all the others."""
        if "".join(map(itemgetter(slice(3)), filter(None, times))).isalnum():
            return None
        doubtful = [(at, time) for at, time in enumerate(times) if time and not time[:3].isalnum()]
        if (day_first := shows_day_first(time for _, time in doubtful)) is not None:
            return day_first
        for at, time in doubtful:
            if is_ambiguous(time):
                if (day_first := shows_day_first(self._all_times())) is not None:
                    return day_first
                raise UsageError(
                    f"{self._source.name}, line {lines[at]}: the date {time!r} has two readings: "
                    "give --date-order dmy or mdy"
                )
        return None

    def _all_times(self) -> Iterator[str]:
        if self._source.is_regular:
            for _, rows in self.rows(Source(self._source.path, self._source.encoding).chunks()):
                self._even_out(rows)
                yield from self._cells("time", rows)
