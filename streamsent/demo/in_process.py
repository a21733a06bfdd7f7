"""The service's core with no Kafka round it, for when there is no broker to be had."""

import itertools
import time

import numpy as np

from streamsent.dashboard.board import Board
from streamsent.dashboard.history import History
from streamsent.demo.feeding import play
from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.settings import Settings
from streamsent.trends.aggregator import Aggregator
from streamsent.trends.evidence import Sampler
from streamsent.trends.partials import Partial


async def run_in_process(settings: Settings, board: Board[History]) -> None:
    """Until it is cancelled."""
    labeller = Labeller(load_model(settings.model.path), settings)
    sampler, aggregator = Sampler(settings.windows.step), Aggregator.create(settings)
    aggregator.add(Partial(0, 1, None, 0, clock=None, manifest=labeller.manifest))
    offsets = itertools.count()
    async for posts, until in play():
        labelled = labeller.label(posts, arrivals=np.full(len(posts), float(until)))
        live = time.time() - until < settings.windows.step
        counts, samples = labelled.counts(), sampler.take(labelled)
        aggregator.add(Partial(0, 1, 0, 0, until, live, counts=counts, samples=samples))
        if not live:
            continue
        for shift in aggregator.shifts:
            board.shifts.add(next(offsets), shift)
        for windows in aggregator.publish(revision=until):
            board.source.add(windows)
        aggregator.forget()
        topic = aggregator.tracked[until % len(aggregator.tracked)]
        if evidence := aggregator.watch.evidence(topic, aggregator.names):
            board.evidence.add(until, evidence)
