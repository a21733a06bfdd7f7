"""The Kafka topics that the service writes: their settings, their creation and their vetting."""

import asyncio
from dataclasses import dataclass

from aiokafka import errors
from aiokafka.admin import NewTopic

from streamsent.errors import StreamsentError
from streamsent.service.cluster import Admin
from streamsent.settings import Kafka, Output, Settings

MOST_MESSAGE_BYTES = 1 << 20
INTERNAL: tuple[Output, ...] = ("partials", "snapshots")

_FRAMING_BYTES = 1024
"""Room for a batch's header, and for the worst that compression can add."""
_LEAST_BYTES = 8 << 10
"""A max.message.bytes below this is a mistake: wait for its repair rather than reject posts."""
_DAY = 86_400
_MOST_POST_PARTITIONS = 6
"""Each transaction writes to all of them, so more would cost small batches and many markers."""
_NEVER_EXPIRE = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}


@dataclass(frozen=True)
class Wanted:
    name: str
    partitions: int
    configs: dict[str, str]

    def __str__(self) -> str:
        configs = ", ".join(f"{key}={value}" for key, value in self.configs.items())
        return f"{self.name} (partitions={self.partitions}, {configs})"


async def input_partitions(admin: Admin, kafka: Kafka) -> int:
    counts = await admin.partition_counts([kafka.input])
    if not counts:
        raise StreamsentError(
            f"the input Kafka topic {kafka.input} does not exist: create it, or set kafka.input"
        )
    return counts[kafka.input]


async def most_record_bytes(admin: Admin, topic: str) -> int:
    """The largest record that a topic takes: key, value and headers together."""
    limit = int((await admin.configs([topic]))[topic]["max.message.bytes"])
    return min(max(limit, _LEAST_BYTES), MOST_MESSAGE_BYTES) - _FRAMING_BYTES


async def missing_outputs(admin: Admin, settings: Settings) -> list[Wanted]:
    """Also refuses internal topics that exist with unsafe settings."""
    kafka = settings.kafka
    wanted = _outputs(settings, await input_partitions(admin, kafka))
    counts = await admin.partition_counts(topic.name for topic in wanted)
    if internal := [name for name in map(kafka.name_of, INTERNAL) if name in counts]:
        for name, configs in (await admin.configs(internal)).items():
            if counts[name] != 1 or not _NEVER_EXPIRE.items() <= configs.items():
                raise StreamsentError(
                    "an internal Kafka topic could lose counts as it is set up: an administrator "
                    f"must make it {Wanted(name, 1, _NEVER_EXPIRE)}"
                )
    return [topic for topic in wanted if topic.name not in counts]


async def create(admin: Admin, kafka: Kafka, topics: list[Wanted], dry_run: bool = False) -> None:
    if not topics:
        return
    copies = kafka.replication_factor or min(3, admin.broker_count())
    durable = {"min.insync.replicas": "2" if copies > 2 else "1"}
    requests = [NewTopic(t.name, t.partitions, copies, None, t.configs | durable) for t in topics]
    reply = await admin.create_topics(requests, validate_only=dry_run)
    # Replicas that start together race to create the same topics.
    harmless = (0, errors.TopicAlreadyExistsError.errno)
    if failed := {name: why for name, code, why in reply.topic_errors if code not in harmless}:
        raise StreamsentError(
            f"cannot create Kafka topics ({next(iter(failed.values()))}); an administrator must "
            f"create: {'; '.join(str(topic) for topic in topics if topic.name in failed)}"
        )
    names = [topic.name for topic in topics]
    while not dry_run and len(await admin.partition_counts(names)) < len(names):  # noqa: ASYNC110
        await asyncio.sleep(0.05)


def _outputs(settings: Settings, inputs: int) -> list[Wanted]:
    def kept_for(seconds: int) -> dict[str, str]:
        return {"retention.ms": str(seconds * 1000)}

    internal = _NEVER_EXPIRE | {"segment.bytes": str(64 << 20)}
    outputs: dict[Output, tuple[int, dict[str, str]]] = {
        "posts": (min(inputs, _MOST_POST_PARTITIONS), {}),
        "rejects": (1, {}),
        "windows": (1, kept_for(8 * _DAY)),
        "shifts": (1, kept_for(90 * _DAY)),
        "evidence": (1, kept_for(_DAY)),
        "partials": (1, internal),
        "snapshots": (1, internal),
    }
    common = {"cleanup.policy": "delete", "max.message.bytes": str(MOST_MESSAGE_BYTES)}
    return [
        Wanted(settings.kafka.name_of(output), partitions, common | configs)
        for output, (partitions, configs) in outputs.items()
    ]
