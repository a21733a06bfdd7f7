"""A file or stdin as UTF-8 chunks and lines, handed on as soon as they arrive."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from streamsent.errors import StreamsentError, UsageError
from streamsent.posts.post import MAX_MESSAGE_BYTES

STDIN = Path("-")

_CHUNK_BYTES = 256 * 1024
_COMPRESSED: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive: save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel workbook: save it as CSV",
    b"PAR1\x15": "a Parquet file: export it as CSV or JSON Lines",
    b"Obj\x01": "an Avro file: export it as JSON Lines",
    b"\x28\xb5\x2f\xfd": "compressed with zstd: pipe it through zstdcat",
    b"%PDF-": "a PDF file",
}
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WIDE_ENCODINGS = {"utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"}
# Other code pages win too often by chance on English text, so they take --encoding.
_NARROW_ENCODINGS = {"ascii", "utf-8", "cp1252"}
_ASCII = bytes(range(128))


@dataclass
class Source:
    path: Path
    encoding: str | None = None
    bytes_read: int = 0
    """Of the file as stored, for a progress bar."""

    @property
    def name(self) -> str:
        return "stdin" if self.path == STDIN else str(self.path)

    @property
    def is_regular(self) -> bool:
        """Whether it can be read a second time, unlike a pipe."""
        return self.path != STDIN and self.path.is_file()

    def chunks(self) -> Iterator[bytes]:
        decoder, is_first = None, True
        for chunk in self._stored_chunks():
            if decoder is None and (self.encoding or not chunk.isascii() or b"\0" in chunk[:4]):
                self.encoding = self.encoding or _encoding_of(chunk, is_first)
                decoder = codecs.getincrementaldecoder(self.encoding)("replace")
            if decoder and self.encoding != "utf-8":
                try:
                    chunk = decoder.decode(chunk).encode(errors="replace")
                except UnicodeError as error:
                    raise UsageError(f"{self.name} is not {self.encoding}: {error}") from None
            yield chunk.removeprefix(codecs.BOM_UTF8) if is_first else chunk
            is_first = False

    def _stored_chunks(self) -> Iterator[bytes]:
        try:
            opened: Any = (
                nullcontext(sys.stdin.buffer) if self.path == STDIN else self.path.open("rb")
            )
        except OSError as error:
            raise UsageError(f"cannot read {self.name}: {error.strerror}") from None
        with opened as file:
            stream = self._unpacked(file if hasattr(file, "peek") else io.BufferedReader(file))
            # A pipe gives what it has, so that a slow writer is answered line by line.
            is_stored = file.seekable() and not file.isatty()
            chunk = b""
            try:
                while piece := stream.read1(_CHUNK_BYTES):
                    chunk += piece
                    if is_stored and len(chunk) < _CHUNK_BYTES:
                        continue
                    if not chunk.endswith(b"\n"):
                        chunk += stream.readline(_CHUNK_BYTES)
                    self.bytes_read = file.tell() if is_stored else 0
                    yield chunk
                    chunk = b""
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                yield chunk
                raise StreamsentError(f"{self.name} is cut off or damaged: {error}") from None
            yield chunk

    def _unpacked(self, file: Any) -> Any:
        start = file.peek(8)
        for magic, kind in _NOT_TEXT.items():
            if start.startswith(magic):
                raise UsageError(f"{self.name} is {kind}")
        for magic, unpack in _COMPRESSED.items():
            if start.startswith(magic):
                return unpack(file)
        return file


def _encoding_of(chunk: bytes, is_first: bool) -> str:
    import chardet

    if is_first and (b"\0" in chunk[:4] or chunk.startswith(_WIDE_MARKS)):
        sample, usual = chunk[: len(chunk) // 4 * 4], _WIDE_ENCODINGS
    else:
        sample, usual = max(chunk.splitlines(True), key=_evidence), _NARROW_ENCODINGS
    found = chardet.detect(sample, include_encodings=usual, compat_names=False)["encoding"]
    return found if found and found in usual - {"ascii"} else "utf-8"


def _evidence(line: bytes) -> tuple[bool, int]:
    """The line that says most is the sample, so that a junk line decides nothing."""
    return line.startswith(b'{"'), len(line.translate(None, _ASCII))


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The chunks, cut again at line ends. An endless line is kept only to just past the limit."""
    tail = b""
    for chunk in chunks:
        chunk = tail + chunk
        # A final CR may be the first half of a CRLF.
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
        tail = chunk[end : end + MAX_MESSAGE_BYTES + 1]
        if end:
            yield chunk[:end]
    if tail:
        yield tail
