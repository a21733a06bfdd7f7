"""Post records as CSV that a spreadsheet opens as data, never as formulas."""

import csv
import io
from codecs import BOM_UTF8
from collections.abc import Iterable

from streamsent.records import PostRecord

# Without the byte-order mark, Excel does not read the file as UTF-8.
HEADER = BOM_UTF8 + (
    b"id,created_at,text,lang,author,repost,topics,label,score,negative,neutral,positive,model\r\n"
)

_FORMULA_STARTS = frozenset("=+-@＝＋－＠ \t\r\n")


def csv_rows(records: Iterable[PostRecord]) -> bytes:
    out = io.StringIO()
    # Every text is quoted, so that a locale that splits at semicolons cannot cut one open.
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cells, records))
    return out.getvalue().encode()


def _cells(record: PostRecord) -> tuple[object, ...]:
    chances = record.probabilities
    return (
        _inert(record.id),
        record.created_at and record.created_at.isoformat()[:-6] + "Z",
        _inert(record.text),
        record.lang,
        _inert(record.author),
        "true" if record.repost else "false",
        _inert("|".join(record.topics)),
        record.label,
        record.score,
        chances and chances.negative,
        chances and chances.neutral,
        chances and chances.positive,
        _inert(record.model),
    )


def _inert(cell: str | None) -> str | None:
    return f"'{cell}" if cell and cell[0] in _FORMULA_STARTS else cell
