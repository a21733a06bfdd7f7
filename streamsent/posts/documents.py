"""Splits JSON that is not one value a line: an array, an archive export, indented objects."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from streamsent.errors import StreamsentError
from streamsent.posts.post import MAX_MESSAGE_BYTES

_ARCHIVE = r"(?:window\.YTD|Grailbird)\.[\w.]+\s*=\s*"
_REMARK = r"(?://|```)[^\r\n]*+"
_STARTS_DOCUMENTS = re.compile(
    rf"""(?:\s|{_REMARK})*+
    (?: {_ARCHIVE}
      | \[\s*(?: \{{\s*["}}] | "[^"]*"\s*[,\]] | \{{?\s*$ )      # an array of objects or strings
      | \{{(?:[^\r\n]*[,{{\[])?[ \t]*\r?\n[ \t]+["{{]            # an object that goes on, indented
      | \{{[ \t]*[\r\n]+(?:"|$) )""".encode(),
    re.VERBOSE,
)
_ARRAY_A_LINE = re.compile(rb"\s*\[[^\r\n]*\][ \t]*[\r\n]\s*[^\s,\]]")
_BETWEEN = re.compile(rf"(?:[\s,;\[\]]|{_ARCHIVE}|{_REMARK})*+")
_LINE_OPENS_OBJECT = re.compile(r"\n([ \t]*)\{")
_scan = json.JSONDecoder(strict=False, parse_int=str, parse_float=str).raw_decode


def holds_documents(head: bytes) -> bool:
    return bool(_STARTS_DOCUMENTS.match(head)) and not _ARRAY_A_LINE.match(head)


def split_documents(chunks: Iterable[bytes], name: str) -> Iterator[tuple[list[int], list[bytes]]]:
    """For each chunk, the values that end in it and the lines on which they start."""
    pending, line = b"", 1
    for chunk in chain(chunks, [None]):
        pending += chunk or b""
        # Latin-1 keeps one character a byte, so the values are cut out of the bytes unchanged.
        text = pending.decode("latin-1")
        lines, values, done = [], [], 0
        while (start := _BETWEEN.match(text, done).end()) < len(text):  # type: ignore[union-attr]
            end = _end_of_value(text, start) or (len(text) if chunk is None else None)
            if end is None:
                break
            line += text.count("\n", done, start)
            lines.append(line)
            values.append(pending[start:end])
            line += text.count("\n", start, end)
            done = end
        if values:
            yield lines, values
        pending = pending[done:]
        if len(pending) > 2 * MAX_MESSAGE_BYTES:
            raise StreamsentError(
                f"{name}, after line {line}: a JSON value is malformed or over "
                f"{MAX_MESSAGE_BYTES >> 20} MiB; save the posts as an array, or one a line"
            )


def _end_of_value(text: str, start: int) -> int | None:
    """A malformed value ends where the next one opens; None if more input must tell."""
    try:
        return _scan(text, start)[1]
    except json.JSONDecodeError as error:
        fault = error.pos
    except RecursionError:
        fault = start
    indent = start - text.rfind("\n", 0, start) - 1
    for opening in _LINE_OPENS_OBJECT.finditer(text, max(start, text.rfind("\n", 0, fault))):
        if len(opening[1]) <= indent:
            return opening.start()
    return None
