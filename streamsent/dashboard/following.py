"""Keeps a board up to date from the service's output Kafka topics.

A week of windows is too much to read before showing anything. So one reader follows each partition
from its end, while another goes back through what was there, newest stretch first. All records are
upserts, so the order does no harm, and late revisions and backfills are found wherever they lie.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import TypeVar

import msgspec
from aiokafka import TopicPartition

from streamsent.dashboard.board import Board
from streamsent.dashboard.grids import DAY, HOUR, WEEK
from streamsent.dashboard.history import History
from streamsent.errors import StreamsentError
from streamsent.records import Evidence, Message, Shift, Window
from streamsent.service.cluster import KAFKA_FAILURES, connect
from streamsent.service.logs import describe
from streamsent.service.reader import Reader, reading
from streamsent.settings import Kafka, Output

R = TypeVar("R", Window, Shift, Evidence)

_RETRY_SECONDS = 1
_FIRST_STRETCH, _LONGEST_STRETCH = 5_000, 200_000
"""In offsets. Short ones show the present sooner, and long ones waste fewer fetches."""


@dataclass
class Progress:
    """A partition has been read from `low` up to `high`."""

    low: int
    high: int
    first: int = 0
    """How far back there is still anything to read."""
    newest: float = 0
    """The latest record timestamp that was read, in seconds."""


@dataclass
class Feed:
    """One of the output Kafka topics."""

    output: Output
    take: Callable[[Sequence[Message]], None]
    clear: Callable[[], None]
    reach: float
    """Records this many seconds older than the newest are of no use."""
    problem: str | None = None
    partitions: dict[int, Progress] = field(default_factory=dict)


class Follower:
    def __init__(
        self, kafka: Kafka, board: Board[History], tell: Callable[[str], object] = lambda _: None
    ) -> None:
        """`tell` hears of each new problem."""
        self._kafka, self._board, self._tell = kafka, board, tell
        self.unreadable = 0
        self._windows = Feed("windows", self._take_windows, board.source.clear, WEEK + DAY)
        self._feeds = [
            self._windows,
            Feed("shifts", self._take_shifts, board.shifts.clear, float("inf")),
            Feed("evidence", self._take_evidence, board.evidence.clear, HOUR),
        ]

    async def run(self) -> None:
        """Until it is cancelled, whatever becomes of Kafka."""
        async with asyncio.TaskGroup() as tasks:
            for feed in self._feeds:
                tasks.create_task(self._persist(feed))

    @property
    def problem(self) -> str | None:
        return next((feed.problem for feed in self._feeds if feed.problem), None)

    @property
    def loaded(self) -> float:
        """The part of the windows' history that has been read, from 0 to 1."""
        partitions = self._windows.partitions.values()
        unread = sum(part.low - part.first for part in partitions)
        whole = sum(part.high - part.first for part in partitions)
        return 1 - unread / max(whole, 1) if partitions else 0

    async def _persist(self, feed: Feed) -> None:
        topic = self._kafka.name_of(feed.output)
        while True:
            try:
                async with connect(self._kafka) as admin:
                    count = (await admin.partition_counts([topic])).get(topic)
                if not count:
                    raise StreamsentError(
                        f"the Kafka topic {topic} does not exist yet: `streamsent run` creates it"
                    )
                async with asyncio.TaskGroup() as tasks:
                    for number in range(count):
                        tasks.create_task(self._follow(feed, TopicPartition(topic, number)))
            except* (StreamsentError, *KAFKA_FAILURES) as failures:
                error: BaseException = failures
                while isinstance(error, BaseExceptionGroup):
                    error = error.exceptions[0]
                problem = describe(error)
                if not isinstance(error, StreamsentError):
                    problem = f"cannot read the Kafka topic {topic}: {problem}"
                if all(problem != other.problem for other in self._feeds):
                    self._tell(problem)
                feed.problem = problem
            await asyncio.sleep(_RETRY_SECONDS)

    async def _follow(self, feed: Feed, partition: TopicPartition) -> None:
        async with reading(self._kafka, partition) as reader, asyncio.TaskGroup() as tasks:
            first, end = await reader.bounds()
            done = feed.partitions.setdefault(partition.partition, Progress(end, end))
            if done.high > end:
                feed.partitions.clear()
                feed.clear()
                raise StreamsentError(f"the Kafka topic {partition.topic} was made anew")
            done.first = max(done.first, first)
            done.low, done.high = max(done.low, first), max(done.high, first)
            feed.problem = None
            tasks.create_task(self._go_back(feed, partition, done))
            reader.seek(done.high)
            while True:
                feed.take(await reader.poll(1))
                done.high = reader.position
                await asyncio.sleep(0)

    async def _go_back(self, feed: Feed, partition: TopicPartition, done: Progress) -> None:
        stretch = _FIRST_STRETCH
        async with reading(self._kafka, partition) as reader:
            while done.low > done.first:
                start = max(done.first, done.low - stretch)
                newest = await _read(reader, start, done.low, feed)
                done.low, done.newest = start, max(done.newest, newest)
                if newest and newest < done.newest - feed.reach:
                    done.first = start
                stretch = min(2 * stretch, _LONGEST_STRETCH)

    def _take_windows(self, messages: Sequence[Message]) -> None:
        history = self._board.source

        @cache
        def wanted(size_and_end: bytes) -> bool:
            try:
                size, end = size_and_end.decode().split("|")
                return history.wants(int(size), int(datetime.fromisoformat(end).timestamp()))
            except (ValueError, ZeroDivisionError):
                return True

        # Newest first, so that superseded revisions are dropped at a glance.
        chosen = [m for m in reversed(messages) if wanted((m.key or b"").partition(b"|")[2])]
        history.add(w for _, w in self._decode(chosen, Window) if w.window_seconds > 0)

    def _take_shifts(self, messages: Sequence[Message]) -> None:
        for offset, shift in self._decode(messages, Shift):
            self._board.shifts.add(offset, shift)

    def _take_evidence(self, messages: Sequence[Message]) -> None:
        for offset, evidence in self._decode(messages, Evidence):
            self._board.evidence.add(offset, evidence)

    def _decode(self, messages: Sequence[Message], kind: type[R]) -> Iterator[tuple[int, R]]:
        decode = msgspec.json.Decoder(kind).decode
        for message in messages:
            try:
                yield message.offset, decode(message.value or b"")
            except (msgspec.DecodeError, UnicodeDecodeError):
                self.unreadable += 1


async def _read(reader: Reader, start: int, stop: int, feed: Feed) -> float:
    """Reads at least this range of offsets, and gives about its latest timestamp, in seconds."""
    newest = 0
    reader.seek(start)
    while reader.position < stop:
        if messages := await reader.poll(0.05):
            feed.take(messages)
            newest = max(newest, messages[-1].timestamp)
        await asyncio.sleep(0)
    return newest / 1000
