"""The life of a partition while this replica owns it, the same for labeller and aggregator.

1. Start a writer, which fences every earlier owner and settles its last transaction.
2. Only then read the committed offset, and have the stage restore its state from it.
3. Let the stage turn: read, compute, commit.
4. On any Kafka error or missed deadline drop the writer, the reader and the state, and go to 1.

Nothing but the committed offset survives an error, so a crash is no different from one.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Protocol

from aiokafka import TopicPartition

from streamsent.service.bookmark import Bookmark
from streamsent.service.cluster import KAFKA_FAILURES, Unreachable, connect
from streamsent.service.logs import describe, log
from streamsent.service.metrics import Metrics
from streamsent.service.reader import Reader, reading
from streamsent.service.security import DENIALS
from streamsent.service.writer import TRANSACTION_SECONDS, Writer, writing
from streamsent.settings import Kafka, Output

GROUP_HEARTBEAT_SECONDS = 0.5
POLL_SECONDS = 0.25
"""The longest that a stage waits for input before it looks whether it should stop."""
RESTORE_SECONDS = 120

_RETRY_SECONDS = 4 * GROUP_HEARTBEAT_SECONDS
"""A fenced zombie must learn that the partition is gone before it can fence the new owner."""
_DRAIN_SECONDS = 3


@dataclass(frozen=True)
class Session:
    """One try at a partition."""

    reader: Reader
    writer: Writer
    partitions: int
    committed: int | None
    bookmark: Bookmark | None
    stopping: asyncio.Event

    async def commit(self, bookmark: Bookmark) -> None:
        await self.writer.commit(self.reader.partition, bookmark.offset, bookmark.dump())


class Stage(Protocol):
    async def restore(self) -> None: ...

    async def turn(self) -> None:
        """Reads for a moment, and commits what is due."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Job:
    name: str
    outputs: Sequence[Output]
    stage: Callable[[Session], Stage]


class Owner:
    """Runs a job on a partition until told to stop."""

    def __init__(self, kafka: Kafka, partition: TopicPartition, job: Job, metrics: Metrics) -> None:
        self.job = job
        self.progressed_at = time.monotonic()
        self._kafka, self._partition, self._metrics = kafka, partition, metrics
        self._log = log.bind(stage=job.name, partition=partition.partition)
        self._stopping = asyncio.Event()
        self.task = asyncio.create_task(self._run())

    async def stop(self) -> None:
        """Lets the transaction in hand finish, or leaves it for the next owner to abort."""
        self._stopping.set()
        await asyncio.wait([self.task], timeout=_DRAIN_SECONDS)
        # Some of aiokafka's routines swallow a cancellation.
        while self.task.cancel():
            await asyncio.wait([self.task], timeout=_DRAIN_SECONDS)
        self._metrics.lags.pop((self.job.name, self._partition.partition), None)

    async def _run(self) -> None:
        while not self._stopping.is_set():
            self.progressed_at = time.monotonic()
            try:
                await self._session()
            except DENIALS:
                raise
            except (*KAFKA_FAILURES, Unreachable) as error:
                self._log.warning("partition restarting", cause=describe(error))
                self._metrics.restarts[self.job.name] += 1
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), _RETRY_SECONDS)

    async def _session(self) -> None:
        async with AsyncExitStack() as stack:
            async with asyncio.timeout(TRANSACTION_SECONDS):
                session = await self._open(stack)
            stage = self.job.stage(session)
            stack.callback(stage.close)
            async with asyncio.timeout(RESTORE_SECONDS):
                await stage.restore()
            reader = session.reader
            self._log.info("partition started", offset=reader.position)
            while not self._stopping.is_set():
                async with asyncio.timeout(TRANSACTION_SECONDS):
                    await stage.turn()
                self.progressed_at = time.monotonic()
                if reader.end is not None:
                    lag = max(0, reader.end - reader.position)
                    self._metrics.lags[self.job.name, self._partition.partition] = lag

    async def _open(self, stack: AsyncExitStack) -> Session:
        kafka, partition = self._kafka, self._partition
        async with connect(kafka) as admin:
            counts = await admin.partition_counts([partition.topic])
            if not counts:
                raise Unreachable(f"the Kafka topic {partition.topic} does not exist")
            fence = writing(kafka, admin, partition, self.job.outputs)
            writer = await stack.enter_async_context(fence)
            committed, metadata = await admin.committed(kafka.group, partition)
        reader = await stack.enter_async_context(reading(kafka, partition))
        bookmark = Bookmark.load(committed, metadata)
        return Session(reader, writer, counts[partition.topic], committed, bookmark, self._stopping)
