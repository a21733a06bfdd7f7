"""Replicas, brokers and a feed, and the comparison of what came out with what went in."""

import os
import random
import re
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import orjson
from confluent_kafka import KafkaException

from streamsent.records import encode
from streamsent.settings import Settings
from streamsent.trends.aggregator import Aggregator
from streamsent.trends.packing import unpack
from streamsent.trends.partials import Partial
from tests.chaos.feed import BRANDS, Feed, fate
from tests.chaos.rigged import read_journals, trap_file
from tests.kit.client import eventually
from tests.kit.posts import TOPICS
from tests.kit.recount import Recount, last_records
from tests.kit.replica import Pipeline

STEP, SIZES = 5, (5, 30)
_PATIENCE = 90


def _comparable(shifts):
    """The last brand comes and goes, and its evidence depends on whether it was then set up."""
    blank = {"terms": [], "examples": []}
    return [shift | blank if shift["topic"] == BRANDS[-1] else shift for shift in shifts]


class Rig:
    session_seconds = 3

    def __init__(self, brokers, folder, seed, share=2000, rate=2000, sabotage=""):
        """`share` is the number of messages for each fault, which are sent at `rate` a second."""
        self.brokers, self.share = brokers, share
        self.chance = random.Random(seed)
        self.pipeline = Pipeline(
            ",".join(broker.address for broker in brokers),
            folder,
            partitions=4,
            copies=len(brokers),
            kafka={"session_timeout": f"{self.session_seconds}s"},
            windows={"step": f"{STEP}s", "sizes": [f"{s}s" for s in SIZES], "refresh": "300ms"}
            | {"grace": "0s"},
            topics=TOPICS,
        )
        self.client = self.pipeline.client
        self.feed = Feed(self.client, self.pipeline.input, seed, rate)
        self.replicas = []
        root = str(Path(__file__).parents[2])
        self._env = os.environ | {"CHAOS_FOLDER": str(folder), "SABOTAGE": sabotage}
        self._env["PYTHONPATH"] = root

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.pipeline.__exit__()
        self.feed.stop()

    def start(self, history):
        self.feed.start(history)
        self.scale(2)

    def strike(self, fault, **options):
        self.feed.quota += self.share
        fault(self, **options)
        self.await_progress()

    def scale(self, count):
        while len(self.replicas) > count:
            self.replicas.pop(self.chance.randrange(len(self.replicas))).stop()
        while len(self.replicas) < count:
            command = [sys.executable, "-m", "tests.chaos.rigged"]
            self.replicas.append(self.pipeline.start(command, self._env))
        for replica in self.replicas:
            replica.await_event("partitions assigned")

    def replace(self, replica):
        replica.kill()
        self.replicas.remove(replica)
        self.scale(len(self.replicas) + 1)

    def trap(self, stage, point, signal):
        """Has a replica that runs the stage send itself the signal at that point, and gives it."""
        folder = self.pipeline.folder
        traps = {r: trap_file(folder, r.process.pid) for r in self.replicas}
        armed = list(traps) if stage == "aggregator" else [self.chance.choice(self.replicas)]
        for replica in armed:
            (folder / "trap").write_text(f"{stage},{point},{int(signal)}")
            (folder / "trap").rename(traps[replica])
        sprung = eventually(lambda: [r for r in armed if not traps[r].exists()], _PATIENCE, 0.02)
        for trap in traps.values():
            trap.unlink(missing_ok=True)
        return sprung[0]

    def restart(self, brokers):
        for broker in brokers:
            broker.launch()
        for broker in brokers:
            broker.wait_until_ready()

        def in_sync():
            topics = self.client.admin.list_topics(timeout=_PATIENCE).topics.values()
            partitions = [p for topic in topics for p in topic.partitions.values()]
            return all(len(p.isrs) == len(p.replicas) for p in partitions)

        eventually(in_sync, _PATIENCE, 0.5)

    def await_progress(self, aggregator=True):
        """Until every partition has committed again."""
        inputs = range(self.client.partitions(self.pipeline.input))
        places = [(self.pipeline.input, partition) for partition in inputs]
        places += [(self.pipeline.topic("partials"), 0)] * aggregator
        before = eventually(self._offsets, _PATIENCE)

        def advanced():
            now = self._offsets()
            return all(now.get(place, 0) > before.get(place, 0) for place in places)

        eventually(lambda: self.refusals() or advanced(), _PATIENCE, 0.2)

    def refusals(self):
        return [replica.log.read_text()[-600:] for replica in self.replicas if not replica.running]

    def verdict(self):
        """Counts of what was checked, and counts of what was wrong."""
        assert self.feed.finish()
        end = (int(time.time()) // STEP + 1) * STEP

        def settled():
            with suppress(OSError):  # A replica may be in the middle of giving up.
                marks = [r.metric("streamsent_watermark_timestamp_seconds") for r in self.replicas]
                return self.pipeline.caught_up() and max(marks) >= end

        eventually(lambda: self.refusals() or settled(), _PATIENCE, 0.3)
        for replica in self.replicas:
            replica.process.terminate()
        statuses = [replica.process.wait(30) for replica in self.replicas]
        wrong = Counter({"replicas that gave up": sum(map(bool, statuses))})

        seen, recount = np.zeros(len(self.feed), np.int64), Recount(STEP, SIZES)
        for message in self.client.messages(self.pipeline.topic("posts")):
            post = orjson.loads(message.value())
            seen[int(post["id"])] += 1
            wrong["wrong posts"] += not self.feed.is_right(post)
            recount.add(post)
        posts = int(seen.sum())
        for message in self.client.messages(self.pipeline.topic("rejects")):
            seen[int(re.search(rb"\d+", message.value())[0])] += 1
        due = np.fromiter((fate(number) != "skip" for number in range(len(seen))), np.int64)
        windows = last_records(self.pipeline.records("windows"))
        shifts = self.pipeline.records("shifts")
        wrong["lost"], wrong["twice"] = int((seen < due).sum()), int((seen > due).sum())
        wrong["wrong windows"] = len(recount.wrong(windows, until=end))
        if not wrong["replicas that gave up"]:
            wrong["wrong shifts"] = int(
                _comparable(shifts) != _comparable(self._shifts_without_crashes())
            )
        rejects = int(seen.sum()) - posts
        checked = {"posts": posts, "rejects": rejects, "windows": len(windows)}
        return checked | {"shift records": len(shifts)}, dict(wrong)

    def _shifts_without_crashes(self):
        """What one aggregator that never stopped makes of the same partials."""
        aggregator = Aggregator.create(Settings.model_validate(self.pipeline.settings))
        committed = self._offsets()[self.pipeline.topic("partials"), 0]
        for offset, value in read_journals(self.pipeline.folder).items():
            if offset < committed:
                aggregator.add(unpack(value, Partial, "a partial"))
        return orjson.loads(encode(aggregator.shifts))

    def _offsets(self):
        try:
            return self.pipeline.offsets()
        except KafkaException:  # The coordinator is among the brokers that are down.
            return {}
