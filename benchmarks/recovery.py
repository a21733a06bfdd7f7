"""Recovery and endurance, with default settings: python -m benchmarks.recovery [--only PART]."""

import random
import threading
import time
from contextlib import contextmanager

import confluent_kafka
import orjson
import typer

from benchmarks.meter import Bench, bench, megabytes, row, run_chosen
from tests.kit.client import eventually
from tests.kit.posts import BLAME, NEWS, PRAISE, TOPICS, tweet
from tests.kit.recount import seconds

_TEXTS = BLAME + NEWS + PRAISE
_HUNDRED = {f"brand{n}": [f"brand{n}"] for n in range(100)}


@contextmanager
def feeding(pipeline, rate: int):
    done, producer, brands = (
        threading.Event(),
        pipeline.client.producer(),
        [*pipeline.settings["topics"]],
    )

    def feed() -> None:
        while not done.wait(0.05):
            for _ in range(rate // 20):
                text = random.choice(_TEXTS).format(random.choice(brands))
                producer.produce(pipeline.input, orjson.dumps(tweet(random.getrandbits(60), text)))
            producer.poll(0)

    threading.Thread(target=feed).start()
    try:
        yield
    finally:
        done.set()


def handover(running: Bench) -> None:
    """From a signal to the aggregating one of two replicas until every output flows again"""
    with running.pipeline(topics=TOPICS) as pipeline, feeding(pipeline, 1000):
        replicas = [pipeline.start(), pipeline.start()]
        for name in ("kill", "terminate"):
            pauses = []
            for _ in range(3):
                for replica in replicas:
                    replica.await_event("partition started")
                time.sleep(3)
                (victim,) = eventually(
                    lambda: [
                        r for r in replicas if r.metric("streamsent_watermark_timestamp_seconds")
                    ]
                )
                (heir,) = set(replicas) - {victim}
                windows = running.client.consumer(
                    pipeline.topic("windows"), confluent_kafka.OFFSET_END
                )
                signalled = time.time()
                getattr(victim.process, name)()
                victim.process.wait()
                before, gone = pipeline.offsets(), time.time()
                while not (message := windows.poll(0.05)) or message.timestamp()[1] < gone * 1000:
                    pass
                while any(o <= before[p] for p, o in pipeline.offsets().items()):
                    time.sleep(0.05)
                pauses.append(time.time() - signalled)
                replicas[:] = [heir, pipeline.start()]
            row(f"{name}, slowest of {len(pauses)}", f"{max(pauses):.1f} s")


def restore(running: Bench) -> None:
    """Restoring seven days of 100 topics that have posts in every step"""
    with running.pipeline(topics=_HUNDRED) as pipeline:
        producer, now, brands = running.client.producer(linger_ms=50), time.time(), list(_HUNDRED)
        for minute in range(7 * 24 * 60, 0, -1):
            at = now - 60 * minute
            # Five brands a post, and about ten posts a brand in each minute.
            for number in range(200):
                named = {brands[number % 100], *random.sample(brands, 4)}
                message = tweet(
                    f"{minute}-{number}", random.choice(_TEXTS).format(" ".join(named)), at
                )
                producer.produce(pipeline.input, orjson.dumps(message), timestamp=int(at * 1000))
            while len(producer) > 50_000:
                producer.poll(0.05)
        producer.flush()
        for _ in ("count", "snapshot", "restore"):
            replica = pipeline.start()
            eventually(
                lambda r=replica: r.metric("streamsent_watermark_timestamp_seconds") > now, 900, 1
            )
            memory = megabytes(replica.process)
            time.sleep(5)
            replica.stop()
        assigned = replica.events("partitions assigned")[0]
        (started,) = [e for e in replica.events("partition started") if e["stage"] == "aggregator"]
        took = seconds(started["time"]) - seconds(assigned["time"])
        row("from assignment until it aggregates", f"{took:.1f} s, {memory:.0f} MB")


def soak(running: Bench) -> None:
    """A replica's memory over 30 minutes at 2,000 posts a second"""
    with running.pipeline(topics=TOPICS) as pipeline, feeding(pipeline, 2000):
        replica = pipeline.start()
        for minute in range(5, 35, 5):
            time.sleep(300)
            posts = replica.metric("streamsent_posts_total")
            row(f"minute {minute}", f"{megabytes(replica.process):.0f} MB, {posts:,.0f} posts")


def main(only: list[str] | None = None) -> None:
    with bench() as running:
        run_chosen([handover, restore, soak], only, running)


if __name__ == "__main__":
    typer.run(main)
