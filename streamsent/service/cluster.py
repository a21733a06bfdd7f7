"""The way into the Kafka cluster: client options, and what the service asks of an administrator."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from streamsent.errors import StreamsentError
from streamsent.service.logs import quiet
from streamsent.service.security import connection_options, explain_refusal
from streamsent.settings import Kafka

# aiokafka logs each retry, some with record contents. The service logs each outcome itself.
quiet("aiokafka")

KAFKA_FAILURES = (
    errors.KafkaError,
    errors.ConsumerStoppedError,
    OSError,  # TimeoutError is one.
    # Being fenced in the middle of a transaction can show as any of these.
    errors.IllegalOperation,
    AssertionError,
    asyncio.InvalidStateError,
)

_CONNECT_SECONDS = 8
_CLOSE_SECONDS = 1


class Unreachable(StreamsentError):
    """No connection could be made; a later try may succeed."""


class Consumer(AIOKafkaConsumer):  # type: ignore[misc]
    async def drop(self) -> None:
        """A plain stop() leaves its connections open if it meets a fetch that has yet to start."""
        try:
            await self.stop()
        finally:
            await self._client.close()


class Producer(AIOKafkaProducer):  # type: ignore[misc]
    async def drop(self) -> None:
        """Stops at once. A plain stop() goes on retrying what was sent, for ever if need be."""
        sender = self._sender.sender_task
        while sender and sender.cancel():
            await asyncio.wait([sender], timeout=0.01)
        await self.stop()


class Admin(AIOKafkaAdminClient):  # type: ignore[misc]
    async def ask(self, request: object) -> Any:
        return await self._send_request(request)

    async def partition_counts(self, topics: Iterable[str]) -> dict[str, int]:
        """Leaves out topics that do not exist, which describe_topics would create."""
        reply = await self.ask(MetadataRequest(list(topics), False))
        found = reply.to_object()["topics"]
        denied = errors.TopicAuthorizationFailedError
        if names := [topic["topic"] for topic in found if topic["error_code"] == denied.errno]:
            raise denied(names)
        return {topic["topic"]: len(topic["partitions"]) for topic in found if topic["partitions"]}

    async def configs(self, topics: Iterable[str]) -> dict[str, dict[str, str]]:
        wanted = [ConfigResource(ConfigResourceType.TOPIC, topic) for topic in topics]
        (reply,) = await self.describe_configs(wanted)
        configs = {}
        for code, _, _, topic, entries in reply.resources:
            if code:
                raise errors.for_code(code)(topic)
            configs[topic] = {name: value for name, value, *_ in entries}
        return configs

    async def committed(self, group: str, partition: TopicPartition) -> tuple[int | None, str]:
        """The offset and its metadata. A consumer would read a coordinator's error as no offset."""
        while True:
            try:
                offsets = await self.list_consumer_group_offsets(group, partitions=[partition])
                if found := offsets.get(partition):
                    return (found.offset if found.offset >= 0 else None), found.metadata or ""
            except errors.GroupAuthorizationFailedError:
                raise errors.GroupAuthorizationFailedError(group) from None
            except errors.KafkaError as error:
                if not error.retriable:
                    raise
            await asyncio.sleep(0.1)

    def broker_count(self) -> int:
        return len(self._client.cluster.brokers())


def client_options(kafka: Kafka) -> dict[str, Any]:
    return {
        "bootstrap_servers": kafka.bootstrap_servers,
        "client_id": "streamsent",
        **connection_options(kafka.security),
    }


@asynccontextmanager
async def connect(kafka: Kafka) -> AsyncIterator[Admin]:
    admin = Admin(**client_options(kafka), request_timeout_ms=_CONNECT_SECONDS * 1000)
    try:
        with suppress(errors.KafkaConnectionError):
            await admin.start()
        if not admin.broker_count():
            cause = await _diagnose(kafka)
            raise Unreachable(f"cannot use Kafka at {kafka.bootstrap_servers}: {cause}")
        yield admin
    finally:
        await close(admin.close())


async def close(closing: Coroutine[None, None, None]) -> None:
    """Closing a client can wait for ever while the broker is down, or end in a cancellation."""
    task = asyncio.create_task(closing)
    try:
        await asyncio.wait([task], timeout=_CLOSE_SECONDS)
    finally:
        task.cancel()


async def _diagnose(kafka: Kafka) -> str:
    async def attempt(host: str, port: int) -> Exception | None:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS / 2):
                connection = await create_conn(host, port, **connection_options(kafka.security))
                try:
                    # aiokafka misses the refusal of a token, and reads it as an empty cluster.
                    if not (await connection.send(MetadataRequest([]))).brokers:
                        raise errors.AuthenticationFailedError("the token was refused")
                finally:
                    connection.close()
        except (OSError, errors.KafkaError) as error:
            return error
        return None

    hosts = collect_hosts(kafka.bootstrap_servers)
    failures = await asyncio.gather(*(attempt(host, port) for host, port, _ in hosts))
    causes = {explain_refusal(error, kafka.security) for error in failures if error}
    return "; ".join(sorted(causes)) or "the first connection failed, so try again"
