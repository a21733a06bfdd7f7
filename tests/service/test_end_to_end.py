import time
from collections import Counter

import orjson
from aiokafka.partitioner import murmur2

from tests.kit.client import eventually
from tests.kit.posts import tweet, tweets
from tests.kit.recount import LABELS, Recount, last_records, seconds


def headers(message):
    return {name: value.decode() for name, value in message.headers()}


def test_posts_windows_rejects_metrics_and_replay_all_agree(pipeline):
    messages = list(tweets(3000))
    pipeline.send([*messages[:2000], b'{"text":"secret cut o', b'{"delete":{}}', None])
    replica = pipeline.start()
    pipeline.await_records("posts", 2000)
    pipeline.send(messages[2000:])  # These are late: their windows are complete already.
    posts = pipeline.await_records("posts", 3000)
    assert sorted(int(post["id"]) for post in posts) == list(range(3000))
    for post in posts:
        sent = messages[int(post["id"])]["data"]
        assert seconds(post["counted_at"]) == seconds(sent["created_at"])
        assert post["topics"] == [
            t for t in sorted(pipeline.settings["topics"]) if t in sent["text"]
        ]
        assert (post["label"] == "unscored") == (sent["lang"] == "de") == (post["score"] is None)
    for message in pipeline.client.messages(pipeline.topic("posts")):
        assert message.partition() == (murmur2(message.key()) & 0x7FFFFFFF) % 3

    recount = Recount(1, [1, 5], posts)
    until = recount.last_end + 6
    eventually(lambda: not recount.wrong(last_records(pipeline.records("windows")), until))
    published = last_records(pipeline.records("windows"))
    for message in pipeline.client.messages(pipeline.topic("windows")):
        key = "{topic}|{window_seconds}|{window_end}".format(**orjson.loads(message.value()))
        assert message.key().decode() == key

    file = pipeline.folder / "posts.jsonl"
    file.write_bytes(b"\n".join(map(orjson.dumps, messages)))
    replayed = last_records(map(orjson.loads, pipeline.command("replay", file).stdout.splitlines()))
    assert replayed.keys() == recount.windows(recount.last_end).keys()
    assert all(w | {"revision": 0} == published[k] | {"revision": 0} for k, w in replayed.items())

    (reject,) = pipeline.client.messages(pipeline.topic("rejects"))
    assert reject.value() == b'{"text":"secret cut o'
    assert headers(reject).keys() == {"reason", "detail", "topic", "partition", "offset"}
    assert headers(reject)["reason"] == "broken_json"

    for outcome, count in {"labelled": 3000, "rejected": 1, "skipped": 2}.items():
        assert replica.metric("streamsent_messages_total", outcome=outcome) == count
    labels = Counter((post["label"], str(post["repost"]).lower()) for post in posts)
    assert {label for label, _ in labels} == set(LABELS)
    for (label, repost), count in labels.items():
        assert replica.metric("streamsent_posts_total", label=label, repost=repost) == count
    zentro = sum("zentro" in post["topics"] for post in posts)
    assert replica.metric("streamsent_topic_posts_total", topic="zentro") == zentro
    assert replica.metric("streamsent_latency_seconds_count") == 3003
    assert replica.samples("streamsent_consumer_lag_records", stage="labeller") == [0, 0, 0]
    assert replica.get("/healthz")[0] == replica.get("/readyz")[0] == 200

    # Heartbeats keep the clock running, so live figures fall to zero when posts stop.
    eventually(lambda: replica.samples("streamsent_window_posts", window="5s") == [0] * 16)
    assert replica.samples("streamsent_net_sentiment") == []
    assert any(end > recount.last_end + 1 and size == 1 for _, size, end in published)

    replica.stop()
    assert pipeline.caught_up()
    assert [event["level"] for event in replica.events()].count("info") == len(replica.events())
    assert len(replica.log.read_text().splitlines()) == len(replica.events())
    assert "secret" not in replica.log.read_text()


def test_awkward_records_never_stop_the_stream(pipeline):
    client, now = pipeline.client, time.time()
    for output in ("posts", "rejects", "partials", "snapshots"):
        client.create(pipeline.topic(output), max_message_bytes=10_000, retention_ms=-1)
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        pipeline.send([tweet(codec, "lovely " * 50)], compression_type=codec)
    transactional = client.producer(transactional_id=pipeline.group)
    transactional.init_transactions()
    ends = {
        "aborted": transactional.abort_transaction,
        "committed": transactional.commit_transaction,
    }
    for name, end in ends.items():
        transactional.begin_transaction()
        transactional.produce(pipeline.input, orjson.dumps(tweet(name, "fine")), partition=0)
        transactional.flush()
        end()
    spread = [tweet(n, "zentro is good", now - n) for n in range(4000)]
    dated = [tweet("future", "good", 4_100_000_000), tweet("old", "good", 1_300_000_000)]
    pipeline.send([tweet("long", "word " * 5000), b"\xff\x00" * 200_000, *spread, *dated])
    pipeline.send([b"plain text, no id"], partition=2)

    replica = pipeline.start()
    posts = {post["id"]: post for post in pipeline.await_records("posts", 4008)}
    nameless = f"{pipeline.input}-2-{client.bounds(pipeline.input)[2][1] - 1}-0"
    names = {"gzip", "snappy", "lz4", "zstd", "committed", "future", "old", nameless}
    assert posts.keys() == names | set(map(str, range(4000)))
    assert now < seconds(posts["future"]["counted_at"]) < time.time()
    assert posts["old"]["counted_at"] is None
    rejects = {headers(m)["reason"]: m for m in client.messages(pipeline.topic("rejects"))}
    assert rejects.keys() == {"too_large", "binary"}
    assert all(headers(reject)["cut"] == "true" for reject in rejects.values())
    assert replica.metric("streamsent_expired_posts_total") == 1
    assert "windows.retention" in replica.await_event("posts are expired")["event"]

    recount = Recount(1, [1, 5], posts.values())
    eventually(lambda: not recount.wrong(last_records(pipeline.records("windows"))))
    assert not replica.events("partition restarting")


def test_omit_text_keeps_text_and_authors_out_of_every_output(new_pipeline):
    pipeline = new_pipeline(privacy={"omit_text": True})
    posts = [{"id": n, "text": "zentro, wretchedly awful", "author": "wretch"} for n in range(300)]
    pipeline.send([*posts, b'{"text": "wretch'])
    replica = pipeline.start()
    eventually(lambda: replica.metric("streamsent_window_posts", window="5s"))
    replica.stop()
    assert {post["label"] for post in pipeline.records("posts")} == {"negative"}
    for output in ("posts", "rejects", "windows", "shifts", "evidence", "partials", "snapshots"):
        for message in pipeline.client.messages(pipeline.topic(output)):
            assert b"wretch" not in (message.value() or b"") + repr(message.headers()).encode()


def test_publish_creates_the_input_and_check_reports_on_it(new_pipeline, tmp_path):
    pipeline = new_pipeline(partitions=0)
    assert "does not exist" in pipeline.start().refusal()
    file = tmp_path / "export.csv"
    file.write_text("text,created_at,lang\nI love Zentro,2015-02-20 10:00,en\nGut,2015-02-20,de\n")
    assert pipeline.command("publish", file).returncode == 0
    assert pipeline.command("publish", file, "--retime", "--rate", "100").returncode == 0

    report = pipeline.command("check")
    assert report.returncode == 0
    for finding in ("would create", "flat JSON: 4", "de: 2", "2 posts are over 7d", "zentro: 2 of"):
        assert finding in report.stdout
    assert pipeline.client.partitions(pipeline.topic("posts")) == 0
    assert pipeline.offsets() == {}
