"""Membership of the consumer group, which only decides who owns which partition."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any

from aiokafka import ConsumerRebalanceListener, TopicPartition

from streamsent.service.cluster import KAFKA_FAILURES, Consumer, client_options, close
from streamsent.service.lifecycle import GROUP_HEARTBEAT_SECONDS, RESTORE_SECONDS, Job, Owner
from streamsent.service.logs import describe, log
from streamsent.service.metrics import Metrics
from streamsent.service.security import DENIALS
from streamsent.settings import Kafka

_STUCK_SECONDS = 2 * RESTORE_SECONDS
_NEW_PARTITIONS_SECONDS = 5


class Group(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, kafka: Kafka, jobs: Mapping[str, Job], metrics: Metrics) -> None:
        """`jobs` are by Kafka topic, in the order in which they are drained."""
        self._kafka, self._jobs, self._metrics = kafka, jobs, metrics
        self._owners: list[Owner] = []
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._leaving = False
        self.ready = False

    @property
    def alive(self) -> bool:
        """Every wait has a deadline, so an owner makes progress even while Kafka is away."""
        return all(time.monotonic() - o.progressed_at < _STUCK_SECONDS for o in self._owners)

    async def run(self, stop: asyncio.Event) -> None:
        """Works until `stop` is set or an error calls for a person, then drains and leaves."""
        membership = asyncio.create_task(self._stay_member())
        membership.add_done_callback(self._notice_failure)
        stopped = asyncio.create_task(stop.wait())
        try:
            endings: list[asyncio.Future[Any]] = [stopped, self._failure]
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self.ready, self._leaving = False, True
            stopped.cancel()
            await self._drain()
            while membership.cancel():
                await asyncio.wait([membership], timeout=2)
        if self._failure.done():
            self._failure.result()

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        if self._leaving:
            return
        log.info("partitions assigned", partitions=sorted(f"{t}-{p}" for t, p in assigned))
        for partition in sorted(assigned):
            owner = Owner(self._kafka, partition, self._jobs[partition.topic], self._metrics)
            owner.task.add_done_callback(self._notice_failure)
            self._owners.append(owner)
        self.ready = True

    async def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        await self._drain()

    async def _drain(self) -> None:
        for job in self._jobs.values():
            await asyncio.gather(*(owner.stop() for owner in self._owners if owner.job is job))
        self._owners = [owner for owner in self._owners if not owner.task.done()]

    async def _stay_member(self) -> None:
        while True:
            self._consumer = Consumer(
                **client_options(self._kafka),
                group_id=self._kafka.group,
                enable_auto_commit=False,
                session_timeout_ms=self._kafka.session_timeout * 1000,
                heartbeat_interval_ms=int(GROUP_HEARTBEAT_SECONDS * 1000),
                rebalance_timeout_ms=30_000,
                metadata_max_age_ms=_NEW_PARTITIONS_SECONDS * 1000,
                consumer_timeout_ms=10_000,
            )
            try:
                self._consumer.subscribe(list(self._jobs), listener=self)
                await self._consumer.start()
                while True:
                    # Every partition is paused: polling only brings the group's errors to light.
                    await self._consumer.getmany(timeout_ms=1000)
            except DENIALS:
                raise
            except KAFKA_FAILURES as error:
                log.warning("rejoining the group", cause=describe(error))
            finally:
                await close(self._consumer.drop())
            await self._drain()
            await asyncio.sleep(1)

    def _notice_failure(self, task: asyncio.Task[None]) -> None:
        error: BaseException | None
        if task.cancelled():
            error = None if task.cancelling() else RuntimeError("a task was cancelled from within")
        else:
            error = task.exception()
        if error and not self._failure.done():
            self._failure.set_exception(error)
