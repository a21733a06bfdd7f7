"""A stream of invented posts, in which one brand has a good hour and another a very bad one."""

import math
import random
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

import numpy as np

from streamsent.demo import phrases
from streamsent.demo.phrases import BRANDS, Brand
from streamsent.posts import Post

TOPICS = {brand.name.lower(): [brand.name.lower()] for brand in BRANDS}
HISTORY_SECONDS = 3_600
CRISIS_AFTER_SECONDS = 15

_NEGATIVE, _NEUTRAL, _POSITIVE = range(3)
_CYCLE_SECONDS = 3_600
_OPENING_SHARE, _ENDING_SHARE, _REPOST_SHARE = 0.08, 0.35, 0.12


@dataclass(frozen=True)
class Event:
    """Extra posts, which come all at once, go on for a while and die away. It recurs each hour."""

    brand: str
    tone: int
    sentences: str
    start: int
    """In seconds after the feed goes live."""
    lasts: int
    per_second: float

    def rate(self, elapsed: float) -> float:
        if elapsed < self.start:
            return 0
        age = (elapsed - self.start) % _CYCLE_SECONDS
        return self.per_second * min(1, math.exp((self.lasts - age) / 90))


_EVENTS = (
    Event("Quillo", _POSITIVE, phrases.LAUNCH, start=-2_250, lasts=240, per_second=3.5),
    Event("Zentro", _NEGATIVE, phrases.OUTAGE, CRISIS_AFTER_SECONDS, lasts=300, per_second=9),
)


class SampleFeed:
    def __init__(self, live_at: int, seed: int | None = None) -> None:
        self.live_at = live_at
        self._random = random.Random(seed)
        self._arrivals = np.random.default_rng(seed)
        self._run = uuid.uuid4().hex[:6]
        self._made = 0

    def posts(self, start: int, stop: int) -> list[Post]:
        """Those written from one second until another."""
        return [post for second in range(start, stop) for post in self._second(second)]

    def _second(self, second: int) -> list[Post]:
        time = datetime.fromtimestamp(second, UTC)
        posts = []
        for place, brand in enumerate(BRANDS):
            tide = 1 + 0.15 * math.sin(second / 400 + 2 * place)
            count = self._arrivals.poisson(brand.per_second * tide)
            for tone in self._random.choices(range(3), brand.mix, k=count):
                sentences = f"{brand.sentences[tone]}|{phrases.SENTENCES[tone]}"
                posts.append(self._post(brand, tone, sentences, time))
            for event in (event for event in _EVENTS if event.brand == brand.name):
                count = self._arrivals.poisson(event.rate(second - self.live_at))
                posts += [
                    self._post(brand, event.tone, event.sentences, time) for _ in range(count)
                ]
        return posts

    def _post(self, brand: Brand, tone: int, sentences: str, time: datetime) -> Post:
        def pick(alternatives: str) -> str:
            return self._random.choice(_split(alternatives))

        text = pick(sentences).format(
            brand=brand.name,
            thing=pick(brand.things),
            city=pick(phrases.CITIES),
            day=pick(phrases.DAYS),
            n=self._random.randrange(12, 58),
        )
        if self._random.random() < _OPENING_SHARE:
            text = pick(phrases.OPENINGS[tone]) + text
        if text[-1].isalpha() and "#" not in text and self._random.random() < _ENDING_SHARE:
            text += pick(phrases.ENDINGS[tone])
        self._made += 1
        repost = self._random.random() < _REPOST_SHARE
        text = text[0].upper() + text[1:]
        return Post(f"{self._run}-{self._made}", text, time, "en", repost=repost)


@cache
def _split(alternatives: str) -> list[str]:
    return alternatives.split("|")
