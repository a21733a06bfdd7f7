"""The service's core run over recorded posts, each of which arrives when it was created."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from streamsent.labelling import Labeller
from streamsent.posts import Post
from streamsent.settings import Settings
from streamsent.trends.aggregator import Aggregator
from streamsent.trends.evidence import Sampler
from streamsent.trends.partials import Partial


@dataclass
class Replay:
    aggregator: Aggregator
    """Finished, with every window and shift still to be published."""
    posts: int = 0
    undated: int = 0


def replay(
    batches: Iterable[list[Post]], labeller: Labeller, settings: Settings, now: float
) -> Replay:
    result = Replay(Aggregator.create(settings))
    sampler = Sampler(settings.windows.step, thrifty=False)
    # The clock stands still until the end, since a file may be in any order.
    result.aggregator.add(Partial(0, 1, None, 0, clock=None, manifest=labeller.manifest))
    for batch in batches:
        dated = [post for post in batch if post.created_at]
        created = np.array([post.created_at.timestamp() for post in batch if post.created_at])
        labelled = labeller.label(dated, arrivals=np.minimum(created, now))
        counts, samples = labelled.counts(), sampler.take(labelled)
        result.aggregator.add(Partial(0, 1, 0, 0, clock=None, counts=counts, samples=samples))
        result.posts += len(dated)
        result.undated += len(batch) - len(dated)
    result.aggregator.finish()
    return result
