"""Plays the sample feed in real time, into Kafka or into anything else."""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from aiokafka import TopicPartition

from streamsent.demo.sample import HISTORY_SECONDS, SampleFeed
from streamsent.posts import Post, flat_message
from streamsent.service.publish import publishing
from streamsent.service.reader import reading
from streamsent.settings import Kafka

_MOST_SECONDS = 60


async def play(with_history: bool = True) -> AsyncIterator[tuple[list[Post], int]]:
    """Batches of posts, each with the time by which it was written: the past, then the present."""
    feed = SampleFeed(int(time.time()))
    played = feed.live_at - HISTORY_SECONDS * with_history
    while True:
        await asyncio.sleep(played + 1 - time.time())
        until = min(played + _MOST_SECONDS, int(time.time()))
        yield feed.posts(played, until), until
        played = until


async def feed_kafka(kafka: Kafka, started: asyncio.Event | None = None) -> None:
    """Until it is cancelled. `started` is set once the input Kafka topic exists."""
    async with publishing(kafka) as publisher:
        # Sending the past a second time would double its counts.
        async with reading(kafka, TopicPartition(kafka.input, 0)) as reader:
            _, end = await reader.bounds()
        if started:
            started.set()
        async for posts, until in play(with_history=end == 0):
            await publisher.send(list(map(flat_message, posts)), arrival=until)


async def until_stopped(
    job: Coroutine[Any, Any, None], stop: asyncio.Event, duration: float | None
) -> None:
    """Runs an endless job. Its failure is raised, unless that is part of being stopped."""
    work, stopping = asyncio.create_task(job), asyncio.create_task(stop.wait())
    done, _ = await asyncio.wait([work, stopping], timeout=duration, return_when="FIRST_COMPLETED")
    stopping.cancel()
    work.cancel()
    await asyncio.wait([work])
    if work in done and not stop.is_set():
        work.result()
