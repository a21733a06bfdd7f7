"""Writes in transactions. This is where the delivery guarantee is kept."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from itertools import repeat
from typing import Any

import numpy as np
from aiokafka import TopicPartition

from streamsent.service.cluster import Admin, Producer, client_options, close
from streamsent.service.layout import MOST_MESSAGE_BYTES, most_record_bytes
from streamsent.service.partitioner import partitions_of
from streamsent.settings import Kafka, Output

TRANSACTION_SECONDS = 30

_MOST_RECORDS = 2**30
"""aiokafka's sequence numbers go wrong at 2**31, so a producer is replaced before that."""

Headers = list[tuple[str, bytes]]
Record = tuple[bytes | None, bytes, Headers]


class Writer:
    def __init__(self, producer: Producer, kafka: Kafka, most_bytes: dict[Output, int]) -> None:
        self._producer = producer
        self._kafka = kafka
        self.most_bytes = most_bytes
        self._sends: list[asyncio.Future[Any]] = []
        self._records = 0

    async def begin(self) -> None:
        if self._records > _MOST_RECORDS:
            raise ConnectionAbortedError("the producer has used up its sequence numbers")
        await self._producer.begin_transaction()

    async def commit(self, source: TopicPartition, offset: int, metadata: str) -> None:
        """Makes all that was sent since begin() visible together with the offset, or none of it.

        After any error the outcome is unknown. Drop the writer: the next one with this id settles
        the transaction, and the committed offset then tells which way it went.
        """
        # aiokafka would commit even though a send had failed.
        await self.flush()
        offsets = {source: (offset, metadata)}
        await self._producer.send_offsets_to_transaction(offsets, self._kafka.group)
        await self._producer.commit_transaction()

    async def flush(self) -> None:
        sends, self._sends = self._sends, []
        await asyncio.gather(*sends)

    async def send_keyed(
        self,
        output: Output,
        keys: Sequence[Any],
        values: Sequence[bytes],
        headers: Sequence[Headers] = (),
    ) -> None:
        """Sends each record to the partition that any Kafka client would choose for its key."""
        if not keys:
            return
        topic = self._kafka.name_of(output)
        partitions = len(await self._producer.partitions_for(topic))
        # Never a post's own time: Kafka refuses future timestamps and deletes old ones early.
        now = time.time()
        chosen = partitions_of(keys if all(keys) else [key or b"" for key in keys], partitions)
        for partition in range(partitions):
            places = np.flatnonzero(chosen == partition).tolist()
            records = zip(
                map(keys.__getitem__, places),
                map(values.__getitem__, places),
                map(headers.__getitem__, places) if headers else repeat([]),
                strict=False,
            )
            self._sends += await send_batches(self._producer, topic, partition, records, now)
        self._records += len(keys)

    async def send(self, output: Output, key: bytes | None, value: bytes) -> asyncio.Future[Any]:
        """For a few records at a time. The future gives the record's offset."""
        sent: asyncio.Future[Any] = await self._producer.send(
            self._kafka.name_of(output), value, key
        )
        self._sends.append(sent)
        self._records += 1
        return sent


async def send_batches(
    producer: Producer,
    topic: str,
    partition: int,
    records: Iterable[Record],
    now: float,
) -> list[asyncio.Future[Any]]:
    """Many times quicker than a send() for each record. Await every future that it returns."""
    timestamp = int(now * 1000)
    sends = []
    batch = producer.create_batch()
    for key, value, headers in records:
        # batch.append() is only this, and takes twice as long.
        while batch._builder.append(batch._relative_offset, timestamp, key, value, headers) is None:
            sends.append(await producer.send_batch(batch, topic, partition=partition))
            batch = producer.create_batch()
        batch._relative_offset += 1
    if batch.record_count():
        sends.append(await producer.send_batch(batch, topic, partition=partition))
    return sends


def transactional_id(kafka: Kafka, source: TopicPartition) -> str:
    """aiokafka sends no group generation with offsets, so this id is the only fence."""
    return f"{kafka.group}:{source.topic}:{source.partition}"


@asynccontextmanager
async def writing(
    kafka: Kafka, admin: Admin, source: TopicPartition, outputs: Sequence[Output]
) -> AsyncIterator[Writer]:
    """Becomes the only writer for a source partition: any earlier one is fenced from here on."""
    most_bytes = {out: await most_record_bytes(admin, kafka.name_of(out)) for out in outputs}
    producer = Producer(
        **client_options(kafka),
        transactional_id=transactional_id(kafka, source),
        transaction_timeout_ms=TRANSACTION_SECONDS * 1000,
        compression_type=None if kafka.compression == "none" else kafka.compression,
        max_batch_size=min(most_bytes.values()),
        max_request_size=MOST_MESSAGE_BYTES,
        retry_backoff_ms=50,
    )
    try:
        await producer.start()
        yield Writer(producer, kafka, most_bytes)
    finally:
        await close(producer.drop())
