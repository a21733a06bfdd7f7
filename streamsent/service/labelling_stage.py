"""The first stage: one transaction holds posts, rejects, their partial and the offset."""

import asyncio
import time
from itertools import starmap

from streamsent.intake import Intake, Outcome
from streamsent.labelling import Labeller
from streamsent.posts import Reject
from streamsent.records import Message
from streamsent.service.bookmark import Bookmark
from streamsent.service.lifecycle import POLL_SECONDS, Session
from streamsent.service.logs import log
from streamsent.service.metrics import Metrics
from streamsent.service.resume import find_start
from streamsent.service.writer import Record
from streamsent.settings import Output, Settings
from streamsent.trends.partials import Manifest, Partial, pack_within

OUTPUTS: tuple[Output, ...] = ("posts", "rejects", "partials")
TRANSACTIONS_AT_ONCE = 6
"""Across partitions. It bounds memory, and how long the event loop is kept from heartbeats."""

_MOST_BATCHES, _MOST_BYTES = 16, 3 << 20
"""In one transaction."""
_COMMIT_SECONDS = 0.1
_CLOCK_SECONDS = 2
_HEADER_BYTES = 1024


class LabellingStage:
    def __init__(
        self,
        settings: Settings,
        labeller: Labeller,
        metrics: Metrics,
        turns: asyncio.Semaphore,
        session: Session,
    ) -> None:
        self._settings, self._metrics, self._turns = settings, metrics, turns
        self._session, self._reader, self._writer = session, session.reader, session.writer
        topic, self._partition = session.reader.partition
        source = f"{topic}-{self._partition}"
        most_bytes = session.writer.most_bytes["posts"]
        self._intake = Intake(settings, labeller, source, most_bytes)
        self._unsent_manifest: Manifest | None = labeller.manifest
        self._batched_at = -float("inf")
        self._behind = False

    async def restore(self) -> None:
        self._since, start = await find_start(self._settings, self._session)
        self._missed = 0 if self._since is None else start - self._since
        self._reader.seek(start)

    async def turn(self) -> None:
        if not self._behind:
            await asyncio.sleep(self._batched_at + _COMMIT_SECONDS - time.monotonic())
        batch = await self._reader.poll(POLL_SECONDS, most=1)
        if batch or time.monotonic() - self._batched_at > _CLOCK_SECONDS:
            async with self._turns:
                self._batched_at = time.monotonic()
                await self._commit(await self._label(batch))

    def close(self) -> None:
        """It shows nothing that would outlive its session."""

    async def _label(self, batch: list[Message]) -> Outcome:
        """Reads on in a backlog, since a transaction costs as much as hundreds of posts."""
        outcome = self._intake.new_outcome()
        self._behind = bool(batch)
        for _ in range(_MOST_BATCHES):
            if not self._behind or outcome.size > _MOST_BYTES:
                break
            self._behind = await self._reader.fill(batch)
            if batch:
                self._intake.take(batch, time.time(), outcome)
                batch.clear()
        return outcome

    async def _commit(self, outcome: Outcome) -> None:
        reader, writer = self._reader, self._writer
        live = reader.position == reader.end
        partial = Partial(
            partition=self._partition,
            partitions=self._session.partitions,
            since=self._since,
            until=reader.position,
            clock=float(outcome.arrivals.max(initial=reader.fetched_at if live else 0)),
            live=live,
            counts=outcome.counts.total(),
            samples=outcome.samples,
            manifest=self._unsent_manifest,
        )

        await writer.begin()
        await writer.send_keyed("posts", outcome.keys, outcome.values)
        outcome.keys, outcome.values = [], []  # The producer has its own copy, and a commit waits.
        if outcome.rejects:
            await writer.send_keyed(
                "rejects", *zip(*starmap(self._reject, outcome.rejects), strict=True)
            )
        for packed in pack_within(partial, writer.most_bytes["partials"]):
            await writer.send("partials", b"%d" % self._partition, packed)
        await self._session.commit(Bookmark(partial.until, self._settings.windows.step))

        self._since, self._unsent_manifest = partial.until, None
        self._report(outcome)

    def _reject(self, message: Message, reject: Reject) -> Record:
        room = self._writer.most_bytes["rejects"] - _HEADER_BYTES
        if self._settings.privacy.omit_text:
            room = 0
        key = message.key and message.key[: room // 2]
        value = (message.value or b"")[: room - len(key or b"")]
        headers = [
            ("reason", reject.reason.encode()),
            ("detail", reject.detail[:200].encode()),
            ("topic", self._settings.kafka.input.encode()),
            ("partition", b"%d" % self._partition),
            ("offset", b"%d" % message.offset),
        ]
        if (key, value) != (message.key, message.value or b""):
            headers.append(("cut", b"true"))
        return key, value, headers

    def _report(self, outcome: Outcome) -> None:
        self._metrics.count(outcome, time.time())
        if self._missed:
            self._metrics.missed_records += self._missed
            log.error(
                "input was deleted or skipped before it was read: raise the input's retention, "
                "or add replicas",
                partition=self._partition,
                records=self._missed,
            )
            self._missed = 0
