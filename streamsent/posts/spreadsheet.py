"""Post records as CSV that a spreadsheet opens as data, never as formulas."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence

from streamsent.records import PostRecord, encode

# Without the byte-order mark, Excel does not read the file as UTF-8.
HEADER = BOM_UTF8 + (
    b"id,created_at,text,lang,author,repost,topics,label,score,negative,neutral,positive,model\r\n"
)

_FORMULA_STARTS = frozenset("=+-@＝＋－＠ \t\r\n")


def csv_rows(records: Sequence[PostRecord]) -> bytes:
    """At least one record. Written a column at a time, which is far quicker than csv.writer."""
    chances = [record.probabilities for record in records]
    columns = (
        _texts(record.id for record in records),
        _values([record.created_at for record in records]),
        _texts(record.text for record in records),
        _texts(record.lang for record in records),
        _texts(record.author for record in records),
        _values([record.repost for record in records]),
        _texts("|".join(record.topics) for record in records),
        [record.label for record in records],
        _values([record.score for record in records]),
        _values([chance and chance.negative for chance in chances]),
        _values([chance and chance.neutral for chance in chances]),
        _values([chance and chance.positive for chance in chances]),
        _texts(record.model for record in records),
    )
    return "\r\n".join([*map(",".join, zip(*columns, strict=True)), ""]).encode()


def _texts(cells: Iterable[str | None]) -> list[str]:
    """Always quoted, so that a locale that splits at semicolons cannot cut a formula free."""
    return [
        ("\"'" if cell[0] in _FORMULA_STARTS else '"') + cell.replace('"', '""') + '"'
        if cell
        else ""
        for cell in cells
    ]


def _values(cells: Sequence[object]) -> list[str]:
    """Numbers, times and truth values, spelled as in the JSON records."""
    return encode(cells)[1:-1].decode().replace("null", "").replace('"', "").split(",")
