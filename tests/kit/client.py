"""Kafka through librdkafka, so that nothing is checked by the client that wrote it."""

import time
from contextlib import closing

import confluent_kafka as kafka
import orjson
from confluent_kafka import admin


def eventually(check, seconds=60, every=0.1):
    """Waits until `check` gives something true without failing an assertion, and returns that."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
            assert result, f"still not so after {seconds} s"
            return result
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(every)


class Client:
    def __init__(self, address, **options):
        self.options = {"bootstrap.servers": address, "log_level": 0, **options}
        self.options["metadata.recovery.strategy"] = "none"
        self.admin = admin.AdminClient(self.options)

    def create(self, topic, partitions=1, copies=1, **configs):
        configs = {key.replace("_", "."): str(value) for key, value in configs.items()}
        new = admin.NewTopic(topic, partitions, copies, config=configs)
        self.admin.create_topics([new])[topic].result()
        eventually(lambda: self.partitions(topic) == partitions, every=0.02)

    def partitions(self, topic):
        found = self.admin.list_topics(timeout=30).topics.get(topic)
        return len(found.partitions) if found else 0

    def add_partitions(self, topic, total):
        self.admin.create_partitions([admin.NewPartitions(topic, total)])[topic].result()

    def configure(self, topic, key, value):
        entry = admin.ConfigEntry(
            key, str(value), incremental_operation=admin.AlterConfigOpType.SET
        )
        resource = admin.ConfigResource("topic", topic, incremental_configs=[entry])
        self.admin.incremental_alter_configs([resource])[resource].result()

    def delete_records(self, topic, partition, before=kafka.OFFSET_END):
        place = kafka.TopicPartition(topic, partition, before)
        next(iter(self.admin.delete_records([place]).values())).result()

    def offsets(self, group, *topics):
        """Committed offsets, by topic and partition."""
        places = [kafka.TopicPartition(t, p) for t in topics for p in range(self.partitions(t))]
        # The admin client's own call for this can hang or crash after a broker's restart.
        options = {"group.id": group, "isolation.level": "read_uncommitted"}
        with closing(kafka.Consumer(self.options | options)) as consumer:
            found = consumer.committed(places, timeout=5)
        return {
            (place.topic, place.partition): place.offset for place in found if place.offset >= 0
        }

    def set_offset(self, group, topic, partition, offset):
        place = kafka.TopicPartition(topic, partition, offset)
        asked = kafka.ConsumerGroupTopicPartitions(group, [place])
        (done,) = self.admin.alter_consumer_group_offsets([asked])[group].result().topic_partitions
        assert not done.error

    def bounds(self, topic):
        """Each partition's first and last offset."""

        def ask(spec):
            places = [kafka.TopicPartition(topic, p) for p in range(self.partitions(topic))]
            answers = self.admin.list_offsets(dict.fromkeys(places, spec))
            # A new partition is listed a moment before its leader answers for it.
            assert not any(answer.exception() for answer in answers.values())
            return [answers[place].result().offset for place in places]

        ends = admin.OffsetSpec.earliest(), admin.OffsetSpec.latest()
        return eventually(lambda: list(zip(*map(ask, ends), strict=True)))

    def producer(self, **options):
        options = {key.replace("_", "."): value for key, value in options.items()}
        spread = {"enable.idempotence": True, "sticky.partitioning.linger.ms": 0}
        return kafka.Producer(self.options | spread | options)

    def send(self, topic, values, partition=-1, **options):
        producer = self.producer(**options)
        for value in values:
            value = orjson.dumps(value) if isinstance(value, dict) else value
            while True:
                try:
                    producer.produce(topic, value, partition=partition)
                    break
                except BufferError:
                    producer.poll(0.05)
        assert producer.flush(120) == 0

    def consumer(self, topic, offset=kafka.OFFSET_BEGINNING, **options):
        options = {key.replace("_", "."): value for key, value in options.items()}
        reader = {
            "group.id": "reader",
            "enable.auto.commit": False,
            "isolation.level": "read_committed",
            "fetch.wait.max.ms": 20,
            "fetch.queue.backoff.ms": 10,
        }
        consumer = kafka.Consumer(self.options | reader | options)
        partitions = range(self.partitions(topic))
        consumer.assign([kafka.TopicPartition(topic, p, offset) for p in partitions])
        return consumer

    def messages(self, topic):
        """Every committed message that is there now."""
        consumer = self.consumer(topic, enable_partition_eof=True)
        unread = {place.partition for place in consumer.assignment()}
        try:
            while unread:
                for message in consumer.consume(10_000, 0.02):
                    if not message.error():
                        yield message
                    elif message.error().code() == kafka.KafkaError._PARTITION_EOF:
                        unread.discard(message.partition())
        finally:
            consumer.close()

    def records(self, topic):
        return [orjson.loads(message.value()) for message in self.messages(topic)]
