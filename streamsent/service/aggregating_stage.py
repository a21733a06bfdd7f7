"""The second stage: an offset commits only together with every window and shift that it changed."""

import asyncio
import time
from collections.abc import Sequence

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from streamsent.records import Evidence, Message, Shift, Window, encode
from streamsent.service.bookmark import Bookmark
from streamsent.service.cluster import connect
from streamsent.service.lifecycle import POLL_SECONDS, Session
from streamsent.service.logs import log
from streamsent.service.metrics import Metrics, Trends
from streamsent.service.reader import reading
from streamsent.settings import Output, Settings
from streamsent.trends.aggregator import Aggregator
from streamsent.trends.packing import Miscount, pack, unpack
from streamsent.trends.partials import Partial

OUTPUTS: tuple[Output, ...] = ("windows", "shifts", "evidence", "snapshots")

_SNAPSHOT_SECONDS = 600
_SNAPSHOT_PARTIALS = 20_000
"""With the above, this bounds what a new owner must apply again."""
_MOST_WINDOWS = 500_000
"""Roughly, in one transaction: reading pauses when so many are due, to stay within its time."""
_EVIDENCE_SECONDS = 60
_EVIDENCE_SHARE = 0.02
_GATHER_SECONDS = 0.1


class AggregatingStage:
    def __init__(self, settings: Settings, metrics: Metrics, session: Session) -> None:
        self._settings, self._metrics = settings, metrics
        self._session, self._reader, self._writer = session, session.reader, session.writer
        self._snapshots = TopicPartition(settings.kafka.name_of("snapshots"), 0)
        self._last_partials: dict[int, int] = {}
        self._partials_since_snapshot = 0
        self._evidence_queue: list[int] = []
        self._evidence_seconds = min(max(settings.windows.step, 5), _EVIDENCE_SECONDS)
        # The first commit takes a snapshot, which records this replica's settings.
        self._published_at = self._snapshot_at = self._evidence_at = -float("inf")

    async def restore(self) -> None:
        first, end = await self._reader.bounds()
        self._bookmark = self._session.bookmark or Bookmark(0, self._settings.windows.step)
        if self._session.bookmark:
            self._state = await self._load_snapshot()
        else:
            await self._check_never_ran(first)
            self._state = Aggregator.create(self._settings)
        start = self._bookmark.snapshot_at or 0
        if first > start or end < self._bookmark.offset:
            raise Miscount(f"records of {self._reader.partition.topic} have been lost")
        async for record in self._reader.scan(start, self._bookmark.offset):
            self._apply(record)
        self._state.mark_published()
        self._state.adopt(self._settings)
        self._show()

    async def turn(self) -> None:
        full = self._state.windows.due_estimate() >= _MOST_WINDOWS
        if not full:
            await self._read(POLL_SECONDS)
        if full or self._reader.position == self._reader.end:
            await asyncio.sleep(_GATHER_SECONDS)
        if stopping := self._session.stopping.is_set():
            # The labellers have drained by now: publish their last counts too.
            await self._read(_GATHER_SECONDS)
            await self._read(_GATHER_SECONDS)
        due = time.monotonic() - self._published_at >= self._settings.windows.refresh
        if (due or stopping) and self._reader.position > self._bookmark.offset:
            await self._publish()

    def close(self) -> None:
        self._metrics.trends = None

    async def _read(self, wait: float) -> None:
        for record in await self._reader.poll(wait, most=200):
            self._apply(record)

    def _apply(self, record: Message) -> None:
        partial = unpack(record.value or b"", Partial, f"the partial at offset {record.offset}")
        self._state.add(partial)
        self._last_partials[partial.partition] = record.offset
        self._partials_since_snapshot += 1

    async def _publish(self) -> None:
        state, now = self._state, time.monotonic()
        shifts, expired = state.shifts, state.expired
        old = self._bookmark
        new = Bookmark(self._reader.position, old.step, old.snapshot, old.snapshot_at)
        evidence = self._due_evidence(now, since_last=now - self._published_at)
        self._published_at = now

        await self._writer.begin()
        await self._send("shifts", shifts)
        # Offsets only rise, across owners too, which makes them revisions.
        for windows in state.publish(revision=new.offset):
            await self._send("windows", windows)
        await self._send("evidence", evidence)
        if snapshot := (
            now - self._snapshot_at >= _SNAPSHOT_SECONDS
            or self._partials_since_snapshot >= _SNAPSHOT_PARTIALS
        ):
            new.snapshot, new.snapshot_at = await self._send_snapshot(), new.offset
        await self._session.commit(new)

        self._bookmark = new
        self._show()
        self._metrics.count_expired(expired)
        for shift in shifts:
            log.info(f"shift {shift.state}", topic=shift.topic, kind=shift.kind, value=shift.value)
        if snapshot:
            await self._trim()

    async def _send(self, output: Output, records: Sequence[Window | Shift | Evidence]) -> None:
        keys = [record.key.encode() for record in records]
        await self._writer.send_keyed(output, keys, list(map(encode, records)))
        await asyncio.sleep(0)

    def _due_evidence(self, now: float, since_last: float) -> list[Evidence]:
        """Topics take turns under a budget of time, so many topics only make the round long."""
        state, found = self._state, []
        if not self._evidence_queue and now - self._evidence_at >= self._evidence_seconds:
            self._evidence_queue, self._evidence_at = state.tracked[::-1], now
        deadline = time.monotonic() + min(since_last, _EVIDENCE_SECONDS / 10) * _EVIDENCE_SHARE
        while self._evidence_queue and time.monotonic() < deadline:
            found.append(state.watch.evidence(self._evidence_queue.pop(), state.names))
        return list(filter(None, found))

    async def _send_snapshot(self) -> tuple[int, int]:
        self._state.forget()
        data = await asyncio.to_thread(pack, self._state)
        size = self._writer.most_bytes["snapshots"]
        chunks = (data[start : start + size] for start in range(0, len(data), size))
        sends = [await self._writer.send("snapshots", None, chunk) for chunk in chunks]
        self._snapshot_at, self._partials_since_snapshot = time.monotonic(), 0
        return (await sends[0]).offset, (await sends[-1]).offset + 1

    async def _load_snapshot(self) -> Aggregator:
        start, stop = self._bookmark.snapshot or (0, 0)
        async with reading(self._settings.kafka, self._snapshots) as reader:
            first, end = await reader.bounds()
            if not first <= start < stop <= end:
                raise Miscount(f"the snapshot is missing from {self._snapshots.topic}")
            data = b"".join([record.value or b"" async for record in reader.scan(start, stop)])
        return await asyncio.to_thread(unpack, data, Aggregator, "the snapshot")

    async def _check_never_ran(self, first_partial: int) -> None:
        async with reading(self._settings.kafka, self._snapshots) as reader:
            snapshots = [record.offset async for record in reader.scan(*await reader.bounds())]
        if first_partial or snapshots or self._session.committed:
            raise Miscount(
                f"the group {self._settings.kafka.group} has counted before, but its offset for "
                f"{self._reader.partition.topic} has expired or was reset"
            )

    async def _trim(self) -> None:
        """Internal topics never expire by time: drop what the committed snapshot has replaced."""
        start, _ = self._bookmark.snapshot or (0, 0)
        cuts = {self._snapshots: RecordsToDelete(start)}
        # Each partition's last partial stays, as the record of how far it has been counted.
        if self._last_partials and len(self._last_partials) == len(self._state.sources):
            cuts[self._reader.partition] = RecordsToDelete(min(self._last_partials.values()))
        async with connect(self._settings.kafka) as admin:
            await admin.delete_records(cuts)

    def _show(self) -> None:
        state = self._state
        self._metrics.trends = Trends(
            topics=[state.names[topic] for topic in state.tracked],
            windows=state.newest_complete(),
            shifts=state.watch.active(),
            watermark=state.watermark,
        )
