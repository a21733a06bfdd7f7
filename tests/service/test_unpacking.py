import pytest
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatchBuilder

from streamsent.service import unpacking


def batch_of(value):
    builder = DefaultRecordBatchBuilder(2, 0, 0, -1, -1, 0, 1000)
    builder.append(0, 1, None, value, [])
    return bytes(builder.build())


def test_a_batch_that_was_damaged_on_its_way_is_never_read():
    unpacking.install()
    damaged = batch_of(b"good").replace(b"good", b"food")
    batches = fetcher.MemoryRecords(batch_of(b"first") + batch_of(b"second") + damaged)
    assert [next(iter(batches.next_batch())).value for _ in range(2)] == [b"first", b"second"]
    with pytest.raises(CorruptRecordException):
        batches.next_batch()
