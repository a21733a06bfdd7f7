import random
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import orjson
import pytest

from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.posts import Post
from streamsent.records import encode
from streamsent.service.bookmark import Bookmark
from streamsent.settings import Settings
from streamsent.trends.aggregator import Aggregator
from streamsent.trends.evidence import Sampler
from streamsent.trends.packing import Miscount, pack, unpack
from streamsent.trends.partials import Partial, pack_within
from tests.kit.posts import BLAME, NEWS, PRAISE, TOPICS
from tests.kit.recount import Recount, last_records

START = 1_741_089_600
STORED = Path(__file__).parents[1] / "stored"
MODEL = load_model()


def settings_with(topics=TOPICS, **windows):
    rules = {"step": "10s", "sizes": ["10s", "50s"], "grace": "5s", "retention": "200s"}
    return Settings.model_validate({"windows": rules | windows, "topics": topics})


def as_json(records):
    return orjson.loads(encode(records))


def published(aggregator, revision=1):
    return [window for chunk in aggregator.publish(revision) for window in as_json(chunk)]


class Partition:
    """A labeller without Kafka."""

    def __init__(self, number=0, count=1, settings=None):
        self.number, self.count, self.offset = number, count, None
        self.labeller = Labeller(MODEL, settings or settings_with())
        self.sampler = Sampler(self.labeller.manifest.step)
        self.records = []

    def partial(self, arrival, posts=(), live=False):
        """`posts` are (seconds after START, text)."""
        since, self.offset = self.offset, (self.offset or 0) + len(posts)
        posts = [
            Post(f"{self.number}-{self.offset}-{n}", text, datetime.fromtimestamp(START + at, UTC))
            for n, (at, text) in enumerate(posts)
        ]
        for post in posts:
            post.repost = post.text.startswith("RT")
        labelled = self.labeller.label(posts, np.full(len(posts), float(START + arrival)))
        self.records += as_json(labelled.records)
        counts, samples = labelled.counts(), self.sampler.take(labelled)
        where = self.number, self.count, since, self.offset
        return Partial(
            *where, float(START + arrival), live, counts, samples, self.labeller.manifest
        )


def random_partials(chance, partitions):
    clocks = [0] * len(partitions)
    for _ in range(60):
        partition = chance.choice(partitions)
        clocks[partition.number] += chance.choice([0, 1, 7, 40, 300])
        now = clocks[partition.number]
        texts = [prefix + text for prefix in ("", "RT ") for text in (*BLAME, *NEWS, *PRAISE, "")]
        posts = [
            (now - chance.choice([-50, 0, 3, 60, 200, 201]), chance.choice(texts).format(brand))
            for brand in chance.choices([*TOPICS, "zentro norvia"], k=chance.choice([0, 1, 30]))
        ]
        yield partition.partial(now, posts, live=chance.random() < 0.3)
    for partition in partitions:
        yield partition.partial(max(clocks) + 100)


@pytest.mark.parametrize("seed", range(20))
def test_any_batching_order_and_restore_point_gives_the_same_windows(seed):
    chance = random.Random(seed)
    partitions = [Partition(number, 3) for number in range(3)]
    most_bytes = chance.choice([700, 1 << 20])
    log = [m for p in random_partials(chance, partitions) for m in pack_within(p, most_bytes)]
    assert max(map(len, log)) <= most_bytes

    state = Aggregator.create(settings_with())
    snapshot, snapshot_at, committed, position, windows = pack(state), 0, 0, 0, []
    while committed < len(log):
        if chance.random() < 0.05:  # A crash: what was not committed is gone.
            state, position = unpack(snapshot, Aggregator, "it"), committed
            for message in log[snapshot_at:committed]:
                state.add(unpack(message, Partial, "it"))
            state.mark_published()
        state.add(unpack(log[position], Partial, "it"))
        position += 1
        if chance.random() < 0.3 or position == len(log):
            assert state.expired == 0
            windows += published(state, revision=position)
            committed = position
            if chance.random() < 0.3:
                state.forget()
                snapshot, snapshot_at = pack(state), position

    recount = Recount(10, [10, 50], [post for each in partitions for post in each.records])
    assert recount.wrong(last_records(windows), until=int(state.watermark)) == []
    assert state.watermark > recount.last_end + 50


def ends(windows, size=10):
    """The end, after START, and the completeness of each _all window."""
    last = last_records(windows)
    return {key[2] - START: w["complete"] for key, w in last.items() if key[:2] == ("_all", size)}


def test_a_silent_partition_holds_back_the_watermark_but_not_the_windows():
    state, busy, silent = Aggregator.create(settings_with()), Partition(0, 2), Partition(1, 2)
    state.add(busy.partial(100, [(9.999, "good"), (10, "good")]))
    assert ends(published(state)) == {10: False, 20: False}
    state.add(silent.partial(24.9))
    assert ends(published(state)) == {10: True}
    assert published(state) == []


def test_empty_windows_are_published_only_at_the_live_edge():
    state, partition = Aggregator.create(settings_with()), Partition()
    state.add(partition.partial(31))
    assert published(state) == []
    state.add(partition.partial(75, live=True))
    assert ends(published(state)) == {80: False}
    state.add(partition.partial(500, live=True))
    assert ends(published(state)) == {80: True, 510: False}


def test_a_late_post_revises_every_window_that_covers_it():
    state, partition = Aggregator.create(settings_with()), Partition()
    state.add(partition.partial(150, [(150, "good")]))
    published(state)
    state.add(partition.partial(151, [(15, "good")]))
    assert ends(published(state), size=50) == dict.fromkeys([20, 30, 40, 50, 60], True)


def test_steps_past_retention_are_forgotten_and_posts_for_them_expire():
    state, partition = Aggregator.create(settings_with()), Partition()
    for now in range(3000, 5000, 10):
        state.add(partition.partial(now, [(now, "zentro")], live=True))
        published(state)
        state.forget()
    assert len(state.windows.tally.total()) < 60
    state.add(partition.partial(100, [(100, "zentro")]))
    assert state.expired == 1
    assert published(state) == []

    # A size that is added later would reach into what was forgotten: it waits.
    state.adopt(settings_with(sizes=["10s", "1000s"]))
    state.add(partition.partial(5000, [(5000, "zentro")]))
    assert {window["window_seconds"] for window in published(state)} == {10}


def test_partitions_with_different_topics_are_summed_by_name():
    state = Aggregator.create(settings_with())
    renumbered = settings_with(topics={"other": ["other"], "quillo": ["quillo"]})
    for partition in (Partition(0, 2), Partition(1, 2, renumbered)):
        state.add(partition.partial(0, [(0, "I love quillo")]))
    assert {w["topic"]: w["positive"] for w in published(state)} == {"_all": 2, "quillo": 2}


def test_a_repeated_missing_or_foreign_partial_is_refused():
    state, partition = Aggregator.create(settings_with()), Partition()
    first, second, third = (partition.partial(now, [(now, "good")]) for now in range(3))
    with pytest.raises(Miscount, match="counted up to offset None"):
        state.add(second)
    state.add(first)
    for wrong in (first, third):
        with pytest.raises(Miscount, match="counted up to offset 1"):
            state.add(wrong)
    with pytest.raises(Miscount, match=r"windows\.step is 5s"):
        state.add(Partition(1, 2, settings_with(step="5s")).partial(0))
    with pytest.raises(Miscount, match="damaged"):
        unpack(pack(first)[:-9], Partial, "it")


def test_version_1_of_each_stored_format_opens_whole():
    state = unpack((STORED / "snapshot-v1.bin").read_bytes(), Aggregator, "it")
    partial = unpack((STORED / "partial-v1.bin").read_bytes(), Partial, "it")
    state.add(partial)
    (window,) = [w for w in published(state) if (w["topic"], w["window_seconds"]) == ("zentro", 50)]
    assert (window["negative"], window["positive"], window["complete"]) == (1, 1, False)
    assert state.watch.evidence(1, state.names).blamed.examples[0].text == "zentro is awful"
    metadata = (STORED / "offset-metadata-v1.json").read_text()
    assert Bookmark.load(42, metadata) == Bookmark(42, 60, snapshot=(3, 5), snapshot_at=40)
