"""Runs the compiled code once before it is needed. As a program, it fills Numba's cache."""

from datetime import UTC, datetime, timedelta

from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.posts import Post
from streamsent.replay import replay
from streamsent.service.partitioner import partitions_of
from streamsent.settings import Settings


def warm_up(labeller: Labeller, settings: Settings) -> None:
    """Compiling on first use would block the event loop for longer than the group waits."""
    now = datetime.now(UTC)
    times = [now - timedelta(seconds=settings.windows.step * n) for n in range(3)]
    posts = [Post(str(n), "not a bad start", time) for n, time in enumerate(times)]
    aggregator = replay([posts], labeller, settings, now.timestamp()).aggregator
    aggregator.watch.evidence(0, aggregator.names)
    aggregator.newest_complete()
    partitions_of([b"key"], 1)


if __name__ == "__main__":
    with_topic = Settings.model_validate({"topics": {"zentro": ["zentro"]}})
    warm_up(Labeller(load_model(), with_topic), with_topic)
