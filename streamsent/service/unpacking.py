"""Changes to how aiokafka receives and unpacks a fetch. They rely on its pinned version."""

import struct
from typing import Any

import google_crc32c
from aiokafka import conn
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.memory_records import MemoryRecords

_BATCH_HEADER = struct.Struct(">8xi4xbI")  # Length, format and checksum.
_UNCOUNTED_BYTES = 12


class _CheckedBatches:
    """aiokafka works out checksums in software, which is a seventh of a full tweet's cost."""

    def __init__(self, data: bytes) -> None:
        self._data, self._end, self._batches = memoryview(data), 0, MemoryRecords(data)
        self.has_next, self.size_in_bytes = self._batches.has_next, self._batches.size_in_bytes

    def next_batch(self) -> Any:
        batch, start = self._batches.next_batch(), self._end
        length, version, checksum = _BATCH_HEADER.unpack_from(self._data, start)
        self._end += _UNCOUNTED_BYTES + length
        body = self._data[start + _BATCH_HEADER.size : self._end]
        if not (google_crc32c.value(body) == checksum if version > 1 else batch.validate_crc()):
            raise CorruptRecordException("a batch of records does not match its checksum")
        return batch


def _is_abort_marker(_: object, batch: Any) -> bool:
    """Compaction leaves empty control batches behind, on which aiokafka raises, at every try."""
    marker = next(batch, None)
    return marker is not None and bool(ControlRecord.parse(marker.key) == ABORT_MARKER)


def install() -> None:
    """Checksums are then verified whatever a consumer's `check_crcs`."""
    conn.READER_LIMIT = 4 << 20  # Or the socket is paused and resumed many times in each fetch.
    fetcher.MemoryRecords = _CheckedBatches
    fetcher.PartitionRecords._contains_abort_marker = _is_abort_marker
    # The compiled record has every field that is read; copying it costs a tenth of the service.
    fetcher.PartitionRecords._consumer_record = lambda _self, _partition, record: record
