"""Where a labeller goes on in its partition, or why it must not."""

from aiokafka import TopicPartition

from streamsent.service.lifecycle import Session
from streamsent.service.reader import reading
from streamsent.settings import Kafka, Settings
from streamsent.trends.aggregator import check_step
from streamsent.trends.packing import Miscount, unpack
from streamsent.trends.partials import Partial


async def find_start(settings: Settings, session: Session) -> tuple[int | None, int]:
    """The offset up to which the partition has been counted, if ever, and the one to read next."""
    kafka, committed = settings.kafka, session.committed
    first, end = await session.reader.bounds()
    topic, partition = session.reader.partition
    if committed and committed > end:
        raise Miscount(
            f"{topic}-{partition} ends at offset {end}, before the group's offset {committed}; "
            "it was cut short or created anew"
        )
    if session.bookmark:
        check_step(session.bookmark.step, settings.windows.step)
        return session.bookmark.offset, max(first, session.bookmark.offset)

    # Offsets expire and can be reset; the partials are the record of what was counted.
    history = await _last_partials(kafka)
    if partition not in history:
        added_later = any(last.partitions <= partition for last in history.values())
        default = first if kafka.start == "earliest" or added_later else end
        return None, default if committed is None else max(first, committed)

    counted = history[partition].until
    if committed is None:
        raise Miscount(
            f"the group {kafka.group} has run before, but has no offset for {topic}-{partition} "
            "(its offsets expired or were deleted, or the input is another Kafka topic)"
        )
    if committed < counted:
        raise Miscount(
            f"the offset of {topic}-{partition} was rewound from {counted} to {committed}, which "
            "would count posts twice",
            f"put it back (kafka-consumer-groups.sh --group {kafka.group} --reset-offsets "
            f"--topic {topic}:{partition} --to-offset {counted} --execute)",
        )
    return counted, max(first, committed)


async def _last_partials(kafka: Kafka) -> dict[int, Partial]:
    """The aggregator never trims a partition's last partial."""
    async with reading(kafka, TopicPartition(kafka.name_of("partials"), 0)) as reader:
        last = {record.key: record.value async for record in reader.scan(*await reader.bounds())}
    partials = (unpack(value or b"", Partial, "a partial") for value in last.values())
    return {partial.partition: partial for partial in partials}
