"""Reads one partition's committed records, in batches of bounded size."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiokafka import TopicPartition

from streamsent.records import Message
from streamsent.service import unpacking
from streamsent.service.cluster import Consumer, client_options, close
from streamsent.settings import Kafka

_FETCH_BYTES = 1 << 20
_FETCH_WAIT_SECONDS = 1
_STALL_SECONDS = 15
_MOST_RECORDS = 1_000
"""Few enough for a batch's posts to stay in the processor's cache while it is labelled."""
_MOST_BYTES = 4 << 20

unpacking.install()


class Reader:
    """Has a consumer to itself, so that one partition's trouble or backlog touches no other."""

    def __init__(self, consumer: Consumer, partition: TopicPartition) -> None:
        self._consumer = consumer
        self.partition = partition
        self.position = 0
        self._record_bytes = _FETCH_BYTES
        self._heard = time.time()

    async def bounds(self) -> tuple[int, int]:
        """The first offset that is kept, and the end of what is committed."""
        first = await self._consumer.beginning_offsets([self.partition])
        end = await self._consumer.end_offsets([self.partition])
        return first[self.partition], end[self.partition]

    def seek(self, offset: int) -> None:
        self._consumer.seek(self.partition, offset)
        self._consumer.resume(self.partition)
        self.position = offset

    @property
    def end(self) -> int | None:
        """The end of the log at the last fetch, open transactions included."""
        return self._consumer.highwater(self.partition)  # type: ignore[no-any-return]

    @property
    def fetched_at(self) -> float:
        return float(self._consumer.last_poll_timestamp(self.partition) or 0) / 1000

    async def poll(self, wait: float, most: int = _MOST_RECORDS) -> list[Message]:
        """About one fetch's worth at most, as soon as there is anything."""
        # Records may be compressed a thousandfold, so go by the size of the last ones.
        most = min(most, max(1, _FETCH_BYTES // self._record_bytes))
        found = await self._consumer.getmany(timeout_ms=wait * 1000, max_records=most)
        self.position = await self._consumer.position(self.partition)
        records: list[Message] = found.get(self.partition, [])
        if records:
            self._record_bytes = _size(records) // len(records) + 1
            self._heard = time.time()
        elif time.time() - max(self._heard, self.fetched_at) > _STALL_SECONDS:
            # aiokafka reports neither an absent broker nor a dead fetch task.
            raise TimeoutError(f"no fetch was answered for {_STALL_SECONDS} s")
        return records

    async def fill(self, batch: list[Message]) -> bool:
        """Adds what has arrived by now to a batch, and tells whether that made it full."""
        start, size = time.time(), 0
        while len(batch) < _MOST_RECORDS and size < _MOST_BYTES:
            # What was fetched ahead is stale, so caught up counts only after a fresh fetch.
            if self.fetched_at >= start - 0.001 and self.position == self.end:
                return False
            if not (records := await self.poll(0.02, _MOST_RECORDS - len(batch))):
                return False
            batch += records
            size += self._record_bytes * len(records)
        return True

    async def scan(self, start: int, stop: int) -> AsyncIterator[Message]:
        """The records in a range of offsets. Afterwards the reader stands at `stop`."""
        self.seek(start)
        while self.position < stop:
            for record in await self.poll(0.05):
                if record.offset < stop:
                    yield record
        self.seek(stop)


def _size(records: list[Message]) -> int:
    return sum([len(record.value or b"") for record in records])


@asynccontextmanager
async def reading(kafka: Kafka, partition: TopicPartition) -> AsyncIterator[Reader]:
    """A reader outside any consumer group. It fetches nothing until it is told where to start."""
    consumer = Consumer(
        **client_options(kafka),
        isolation_level="read_committed",
        auto_offset_reset="none",
        enable_auto_commit=False,
        check_crcs=False,  # unpacking.py does that.
        fetch_max_wait_ms=_FETCH_WAIT_SECONDS * 1000,
        max_partition_fetch_bytes=_FETCH_BYTES,
        consumer_timeout_ms=10 * _FETCH_WAIT_SECONDS * 1000,
    )
    try:
        consumer.assign([partition])
        consumer.pause(partition)
        await consumer.start()
        consumer.seek(partition, 0)
        yield Reader(consumer, partition)
    finally:
        await close(consumer.drop())
