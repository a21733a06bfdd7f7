"""Samples of posts, from which terms and examples are drawn."""

from msgspec import Struct

from streamsent.trends.batch import Labelled


class Sample(Struct):
    id: str


class Sampler:
    """One labeller's choice of the posts worth sending to the aggregator."""

    def __init__(self, step: int) -> None:
        self.step = step

    def take(self, labelled: Labelled) -> list[Sample]:
        return []
