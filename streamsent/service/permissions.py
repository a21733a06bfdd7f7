"""Asks the broker whether this user may do all that the service does, without doing any of it."""

from collections.abc import Collection
from contextlib import suppress

from aiokafka import TopicPartition, errors
from aiokafka.client import CoordinationType
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.group import HeartbeatRequest
from aiokafka.protocol.types import Array, Boolean, Int16, Int32, Schema, String

from streamsent.service.cluster import Admin
from streamsent.service.layout import INTERNAL
from streamsent.service.writer import transactional_id
from streamsent.settings import OUTPUTS, Kafka

_OPERATION_BITS = {"Read": 3, "Write": 4, "Delete": 6, "DescribeConfigs": 10}
_TEXT, _IDS = String("utf-8"), Array(Int32)


# Version 8 of Metadata is the first to list a user's permissions, and aiokafka stops at 5.
class _MetadataReply(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 3, 8
    SCHEMA = Schema(
        ("throttle_ms", Int32),
        ("brokers", Array(("id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT))),
        ("cluster", _TEXT),
        ("controller", Int32),
        ("topics", Array(
            ("error", Int16), ("name", _TEXT), ("internal", Boolean),
            ("partitions", Array(
                ("error", Int16), ("index", Int32), ("leader", Int32), ("epoch", Int32),
                ("replicas", _IDS), ("in_sync", _IDS), ("offline", _IDS),
            )),
            ("operations", Int32),
        )),
        ("cluster_operations", Int32),
    )  # fmt: skip


class _MetadataQuery(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, RESPONSE_TYPE = 3, 8, _MetadataReply
    SCHEMA = Schema(
        ("topics", Array(_TEXT)),
        ("create", Boolean),
        ("with_cluster_operations", Boolean),
        ("with_topic_operations", Boolean),
    )


class _TopicOperations(Request[_MetadataQuery]):  # type: ignore[misc]
    API_KEY = 3

    def __init__(self, topics: list[str]) -> None:
        self._topics = topics

    def build(self, struct: type[_MetadataQuery]) -> _MetadataQuery:
        return struct(self._topics, False, False, True)


async def check_permissions(admin: Admin, kafka: Kafka, absent: Collection[str] = ()) -> None:
    """`absent` are Kafka topics that do not exist yet, for which the broker cannot say."""
    needs = {kafka.input: ["Read"]}
    for output in OUTPUTS:
        trims = ["Read", "Delete"] if output in INTERNAL else []
        needs[kafka.name_of(output)] = ["Write", "DescribeConfigs", *trims]
    reply = await admin.ask(_TopicOperations([name for name in needs if name not in absent]))
    lacking = [
        f"{name} ({operation})"
        for error, name, *_, allowed in reply.topics
        for operation in needs[name]
        if not error and not allowed >> _OPERATION_BITS[operation] & 1
    ]
    if lacking:
        raise errors.TopicAuthorizationFailedError(lacking)

    # A heartbeat from no member needs the same permission as joining, and changes nothing.
    reply = await admin.ask(HeartbeatRequest(kafka.group, -1, ""))
    if reply.error_code == errors.GroupAuthorizationFailedError.errno:
        raise errors.GroupAuthorizationFailedError(f"{kafka.group} (Read)")

    # Starting a producer would fence a running replica, so only its coordinator is asked for.
    name = transactional_id(kafka, TopicPartition(kafka.input, 0))
    with suppress(errors.CoordinatorNotAvailableError):
        try:
            await admin.find_coordinator(name, CoordinationType.TRANSACTION)
        except errors.TransactionalIdAuthorizationFailed:
            raise errors.TransactionalIdAuthorizationFailed(name) from None
