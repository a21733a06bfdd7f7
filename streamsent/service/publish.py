"""Sends messages to the input Kafka topic."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from streamsent.errors import StreamsentError
from streamsent.posts import Batch, Post, flat_message
from streamsent.service import layout
from streamsent.service.cluster import Producer, client_options, close, connect
from streamsent.service.writer import Record, send_batches
from streamsent.settings import Kafka

_NEW_INPUT_PARTITIONS = 6
_SEND_SECONDS = 60
_PACE_SECONDS = 0.05
_MOST_AT_ONCE = 10_000


class Publisher:
    def __init__(self, producer: Producer, topic: str, partitions: int, most: int) -> None:
        self._producer, self._topic = producer, topic
        self._partitions = partitions
        self._turn = itertools.cycle(range(partitions))
        self.most_bytes = most

    async def send(self, messages: Sequence[bytes], arrival: float | None = None) -> None:
        """Deals the messages out to the partitions, and returns when Kafka has them all."""
        async with asyncio.timeout(_SEND_SECONDS):
            sends = []
            for start in range(min(self._partitions, len(messages))):
                share: list[Record] = [
                    (None, each, []) for each in messages[start :: self._partitions]
                ]
                sends += await send_batches(
                    self._producer, self._topic, next(self._turn), share, arrival or time.time()
                )
            await asyncio.gather(*sends)


@asynccontextmanager
async def publishing(kafka: Kafka) -> AsyncIterator[Publisher]:
    """Creates the input topic if there is none."""
    async with connect(kafka) as admin:
        if not await admin.partition_counts([kafka.input]):
            await layout.create(
                admin, kafka, [layout.Wanted(kafka.input, _NEW_INPUT_PARTITIONS, {})]
            )
        partitions = await layout.input_partitions(admin, kafka)
        most_bytes = await layout.most_record_bytes(admin, kafka.input)
    producer = Producer(**client_options(kafka), enable_idempotence=True, max_batch_size=most_bytes)
    try:
        await producer.start()
        yield Publisher(producer, kafka.input, partitions, most_bytes)
    finally:
        await close(producer.drop())


async def publish_batches(
    kafka: Kafka, batches: Iterator[Batch], retime: bool, rate: float | None
) -> int:
    """Gives the number of messages sent. `rate` is in messages a second."""
    sent, too_large = 0, []
    size = max(1, int(rate * _PACE_SECONDS)) if rate else _MOST_AT_ONCE
    async with publishing(kafka) as publisher:
        due = time.monotonic()
        for batch in batches:
            rows = zip(batch.lines, batch.messages(), batch.results, strict=True)
            while some := list(itertools.islice(rows, size)):
                await asyncio.sleep(due - time.monotonic())
                messages = []
                for line, message, result in some:
                    dated = retime and isinstance(result, list) and list(map(_dated_now, result))
                    for value in dated or filter(None, [message]):
                        if len(value) > publisher.most_bytes:
                            too_large.append(f"{batch.file}, line {line}")
                        else:
                            messages.append(value)
                await publisher.send(messages)
                sent += len(messages)
                if rate:
                    due = max(due, time.monotonic() - 1) + len(messages) / rate
    if too_large:
        raise StreamsentError(
            f"{sent:,} messages were sent, but {len(too_large):,} are over the "
            f"{publisher.most_bytes:,} bytes that {kafka.input} takes: {'; '.join(too_large[:10])}"
        )
    return sent


def _dated_now(post: Post) -> bytes:
    post.created_at = datetime.now(UTC)
    return flat_message(post)
