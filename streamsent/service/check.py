"""What the service would do with these settings, found without joining the group or writing."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable

import msgspec
from aiokafka import TopicPartition

from streamsent.errors import StreamsentError
from streamsent.intake import Intake
from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.posts import Decoder
from streamsent.records import Message, PostRecord
from streamsent.service import layout
from streamsent.service.bookmark import Bookmark
from streamsent.service.cluster import Admin, connect
from streamsent.service.permissions import check_permissions
from streamsent.service.reader import reading
from streamsent.settings import Kafka, Settings, format_duration
from streamsent.trends.aggregator import check_step

_SAMPLE = 3_000
_MOST_PARTITIONS = 12


async def check(settings: Settings, say: Callable[[str], None]) -> None:
    """Reports as it goes, and raises at the first thing that would stop the service."""

    def report(subject: str, finding: str) -> None:
        say(f"{subject:<12} {finding}")

    kafka = settings.kafka
    labeller = Labeller(load_model(settings.model.path), settings)
    report("settings", f"valid; {len(settings.topics)} topics; model {labeller.manifest.model}")
    async with connect(kafka) as admin, asyncio.timeout(60):
        brokers = admin.broker_count()
        report("connection", f"{kafka.security.protocol} to {brokers} broker(s)")
        partitions = await layout.input_partitions(admin, kafka)
        report("input", f"{kafka.input}, {partitions} partition(s)")
        missing = await layout.missing_outputs(admin, settings)
        await layout.create(admin, kafka, missing, dry_run=True)
        names = ", ".join(topic.name for topic in missing)
        report("outputs", f"would create {names}" if missing else "all exist")
        await check_permissions(admin, kafka, {topic.name for topic in missing})
        report("permissions", "the Kafka topics, the group and the transactional ids are open")
        report("group", await _group_state(admin, settings))
        messages = await _sample(kafka, partitions)
    report("sample", f"{len(messages):,} of the newest messages")
    if messages:
        for subject, finding in _findings(messages, labeller, settings):
            report(subject, finding)


async def _group_state(admin: Admin, settings: Settings) -> str:
    kafka = settings.kafka
    offset, metadata = await admin.committed(kafka.group, TopicPartition(kafka.input, 0))
    if bookmark := Bookmark.load(offset, metadata):
        check_step(bookmark.step, settings.windows.step)
        return f"{kafka.group} goes on where it stopped"
    if offset is not None:
        return f"{kafka.group} has offsets that streamsent did not commit"
    return f"{kafka.group} has no offsets; a new group starts at the {kafka.start} message"


async def _sample(kafka: Kafka, partitions: int) -> list[Message]:
    async def newest(partition: int, most: int) -> list[Message]:
        async with reading(kafka, TopicPartition(kafka.input, partition)) as reader:
            first, end = await reader.bounds()
            return [record async for record in reader.scan(max(first, end - most), end)]

    chosen = range(0, partitions, -(-partitions // _MOST_PARTITIONS))
    found = await asyncio.gather(*(newest(each, _SAMPLE // len(chosen)) for each in chosen))
    return [message for messages in found for message in messages]


def _findings(
    messages: list[Message], labeller: Labeller, settings: Settings
) -> Iterable[tuple[str, str]]:
    decoder = Decoder(settings.fields)
    intake = Intake(settings, labeller, "sample", layout.MOST_MESSAGE_BYTES)
    outcome = intake.new_outcome()
    intake.take(messages, time.time(), outcome)
    posts = [msgspec.json.decode(value, type=PostRecord) for value in outcome.values]
    yield "formats", _tallied(decoder.shape_of(message.value) for message in messages)
    yield "skipped", _tallied(outcome.skips.elements())
    yield "rejected", _tallied(f"{why.reason} ({why.detail})" for _, why in outcome.rejects)
    yield "languages", _tallied(post.lang or "not given" for post in posts)
    yield "labels", _tallied(post.label for post in posts)
    undated = sum(post.created_at is None for post in posts)
    yield "undated", f"{undated:,} of {len(posts):,} posts, which are counted on arrival"
    results = (decoder.decode(message.value) for message in messages)
    read = (post for result in results if isinstance(result, list) for post in result)
    if unread := [post.unread_time for post in read if post.unread_time]:
        yield "bad times", f"{len(unread):,} are unreadable or ambiguous, such as {unread[0]!r}"
    if expired := sum(post.counted_at is None for post in posts):
        retention = format_duration(settings.windows.retention)
        yield (
            "expired",
            f"{expired:,} posts are over {retention} old and would be in no window: "
            "raise windows.retention, or set windows.time to arrival",
        )
    else:
        yield "expired", "none"
    hits = Counter(topic for post in posts for topic in post.topics)
    for topic in settings.topics:
        yield "topic", f"{topic}: {hits[topic]:,} of {len(posts):,} posts"
    if outcome.rejects and not posts:
        raise StreamsentError("every sampled message would be rejected: see docs/inputs.md")


def _tallied(values: Iterable[str]) -> str:
    counts = Counter(values).most_common(12)
    return ", ".join(f"{value}: {count:,}" for value, count in counts) or "none"
