"""What would corrupt the counts stops the service; what only loses input is reported."""

import asyncio
import sys
import time

import orjson
import pytest
from aiokafka import TopicPartition

from streamsent.demo.broker import Broker, free_port
from streamsent.service.bookmark import Bookmark
from streamsent.service.cluster import connect
from streamsent.service.writer import writing
from streamsent.settings import load_settings
from tests.kit.client import eventually
from tests.kit.posts import tweet, tweets
from tests.kit.recount import Recount, last_records
from tests.kit.replica import Pipeline

STUCK_ONCE = """
import asyncio
from streamsent.cli import main
from streamsent.service import lifecycle, writer

async def hang(self):
    if "posts" in self.most_bytes:
        writer.Writer.flush = flush
        await asyncio.Event().wait()
    await flush(self)

flush, writer.Writer.flush = writer.Writer.flush, hang
lifecycle.TRANSACTION_SECONDS = 4
main()
"""


@pytest.fixture
def stopped(new_pipeline):
    """A pipeline that has counted 50 posts."""
    pipeline = new_pipeline(partitions=1)
    pipeline.send(tweets(50))
    replica = pipeline.start()
    pipeline.await_records("windows", 1)
    replica.stop()
    return pipeline


async def point_at_snapshot(pipeline, offset):
    """Through aiokafka, since confluent-kafka garbles an offset's metadata."""
    kafka = load_settings(pipeline.config()).kafka
    partition = TopicPartition(pipeline.topic("partials"), 0)
    async with connect(kafka) as admin:
        bookmark = Bookmark.load(*await admin.committed(kafka.group, partition))
        bookmark.snapshot = (offset, offset + 1)
        async with writing(kafka, admin, partition, ["snapshots"]) as writer:
            await writer.begin()
            await writer.commit(partition, bookmark.offset, bookmark.dump())


def test_moved_offsets_and_another_step_are_refused_until_put_back(stopped):
    client, group = stopped.client, stopped.group
    stopped.send(tweets(10, first_id=50))
    line = stopped.start(windows={"step": "5s", "sizes": ["5s"]}).refusal()
    assert "windows.step is 5s" in line and "kafka.group" in line

    client.set_offset(group, stopped.input, 0, 20)
    assert "--to-offset 50" in stopped.start().refusal()
    assert len(stopped.records("posts")) == 50

    client.set_offset(group, stopped.input, 0, 50)
    stopped.start()
    recount = Recount(1, [1, 5], stopped.await_records("posts", 60))
    eventually(lambda: not recount.wrong(last_records(stopped.records("windows"))))
    assert len(stopped.records("posts")) == 60


def test_a_newer_or_missing_snapshot_and_expired_offsets_are_refused(stopped):
    client, group = stopped.client, stopped.group
    stopped.client.send(stopped.topic("snapshots"), [b"\x02 from a later release"])
    ((_, end),) = client.bounds(stopped.topic("snapshots"))
    asyncio.run(point_at_snapshot(stopped, end - 1))
    assert "the snapshot has format version 2" in stopped.start().refusal()

    client.delete_records(stopped.topic("snapshots"), 0)
    assert "the snapshot is missing" in stopped.start().refusal()

    client.admin.delete_consumer_groups([group])[group].result()
    assert "expired" in stopped.start().refusal()
    assert len(stopped.records("posts")) == 50


def test_deleted_input_is_reported_and_internal_topics_are_trimmed(stopped):
    client = stopped.client
    stopped.send(tweets(30, first_id=50))
    client.delete_records(stopped.input, 0, before=70)
    snapshots_before = client.bounds(stopped.topic("snapshots"))[0][1]
    replica = stopped.start()
    assert replica.await_event("input was deleted")["records"] == 20
    assert replica.metric("streamsent_missed_records_total") == 20
    assert len(stopped.records("posts")) == 60
    eventually(lambda: client.bounds(stopped.topic("snapshots"))[0][0] >= snapshots_before)
    eventually(lambda: client.bounds(stopped.topic("partials"))[0][0] > 0)


def test_latest_skips_the_past_but_not_the_start_of_a_partition_added_later(new_pipeline):
    pipeline = new_pipeline(partitions=1, kafka={"start": "latest"})
    pipeline.send([tweet("past", "good")])
    replica = pipeline.start()
    eventually(lambda: replica.port and pipeline.caught_up())
    replica.stop()
    pipeline.client.add_partitions(pipeline.input, 2)
    eventually(lambda: pipeline.client.partitions(pipeline.input) == 2)
    pipeline.send([tweet("new", "good", time.time())], partition=1)
    pipeline.start()
    assert [post["id"] for post in pipeline.await_records("posts", 1)] == ["new"]


def test_an_internal_topic_that_could_expire_is_refused(pipeline):
    pipeline.client.create(pipeline.topic("partials"))
    assert "retention.ms=-1" in pipeline.start().refusal()


def test_an_unreachable_broker_is_one_line(pipeline):
    nowhere = {"bootstrap_servers": f"127.0.0.1:{free_port()}"}
    assert "the broker is unreachable" in pipeline.start(kafka=nowhere).refusal()


def test_a_compacted_input_that_was_written_in_transactions(real_kafka, tmp_path):
    eager_cleaner = {"log.cleaner.backoff.ms": 100}
    with (
        Broker(tmp_path / "kafka", properties=eager_cleaner) as broker,
        Pipeline(broker.address, tmp_path, partitions=0) as pipeline,
    ):
        client = pipeline.client
        eager = {"segment_ms": 1, "min_cleanable_dirty_ratio": 0, "delete_retention_ms": 0}
        client.create(pipeline.input, cleanup_policy="compact", **eager)
        producer = client.producer(transactional_id=pipeline.group)
        producer.init_transactions()
        for _ in range(2):
            producer.begin_transaction()
            producer.produce(pipeline.input, orjson.dumps(tweet("replaced", "good")), "a")
            producer.commit_transaction()

        # The cleaner removes the replaced posts, and on later rounds empties their last marker.
        plain = client.producer()
        for number in range(30):
            key = str(number) if number else "a"
            plain.produce(pipeline.input, orjson.dumps(tweet(number, "good")), key)
            plain.flush()
            time.sleep(0.1)
        eventually(lambda: len(client.records(pipeline.input)) == 30)

        replica = pipeline.start()
        assert [post["id"] for post in pipeline.await_records("posts", 30)] == [
            *map(str, range(30))
        ]
        assert not replica.events("partition restarting")
        assert replica.metric("streamsent_missed_records_total") == 0


def test_a_stuck_turn_is_restarted_and_loses_nothing(new_pipeline, tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK_ONCE)
    pipeline = new_pipeline(partitions=1)
    pipeline.send(tweets(50))
    replica = pipeline.start([sys.executable, tmp_path / "stuck.py"])
    assert replica.await_event("partition restarting")["cause"] == "TimeoutError"
    assert replica.get("/healthz")[0] == 200
    assert sorted(int(post["id"]) for post in pipeline.await_records("posts", 50)) == [*range(50)]
