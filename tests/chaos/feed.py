"""Numbered messages whose right outcome is known from how they were made."""

import random
import threading
import time
from array import array

import orjson

from tests.kit.posts import BLAME, NEWS, PRAISE, TOPICS, iso, tweet

BRANDS = list(TOPICS)
_HISTORY_SECONDS = 3 * 3600
_CRISIS_EVERY, _CRISIS_SECONDS = 3600, 600


def fate(number):
    return "reject" if number % 499 == 7 else "skip" if number % 997 == 11 else "post"


def brand(number):
    return BRANDS[number % len(BRANDS)]


class Feed:
    """Never quite stops, so that every fault strikes under load."""

    def __init__(self, client, topic, seed, rate):
        self._topic, self._rate = topic, rate
        self._chance = random.Random(seed)
        self._producer = client.producer(
            message_timeout_ms=0,
            linger_ms=20,
            queue_buffering_max_messages=5_000_000,
            topic_metadata_refresh_interval_ms=2000,
        )
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._flow, daemon=True)
        self._start = time.time()
        self.created = array("q")
        """Each message's own time, in whole seconds."""
        self.quota = 0
        """Up to this many messages it runs at the full rate."""

    def __len__(self):
        return len(self.created)

    def start(self, history):
        """`history` messages are back-dated, so that baselines exist and shifts come and go."""
        for left in range(history, 0, -1):
            self._send(self._start - _HISTORY_SECONDS * left / history)
        self._producer.flush()
        self._thread.start()

    def burst(self, count):
        with self._lock:
            for _ in range(count):
                self._send(time.time())

    def stop(self):
        self._done.set()
        if self._thread.is_alive():
            self._thread.join()

    def finish(self):
        self.stop()
        self.burst(self.quota - len(self))
        return self._producer.flush(120) == 0

    def _flow(self):
        while not self._done.wait(0.05):
            self.burst(self._rate // 20 if len(self) < self.quota else 20)
            self._producer.poll(0)

    def _send(self, arrival):
        number, chance = len(self), self._chance.random
        created = int(arrival - (120 * chance() if chance() < 0.01 else 0))
        self.created.append(created)
        in_crisis = (arrival - self._start) % _CRISIS_EVERY < _CRISIS_SECONDS
        angry = in_crisis and brand(number) == "zentro" and chance() < 0.8
        text = self._chance.choice(BLAME if angry else BLAME + NEWS + PRAISE).format(brand(number))
        message = tweet(number, "RT @user_a: " * (chance() < 0.2) + text, created)
        value = {
            "post": orjson.dumps(message),
            "reject": b'{"id":"%d","text":"cut o' % number,
            "skip": b'{"delete":{"status":{"id_str":"1"}}}',
        }[fate(number)]
        self._producer.produce(self._topic, value, timestamp=int(arrival * 1000))

    def is_right(self, post):
        number = int(post["id"])
        # The last brand comes and goes with the rolling changes of topics.
        topics = [[brand(number)]] + [[]] * (brand(number) == BRANDS[-1])
        return post["counted_at"] == iso(self.created[number]) and post["topics"] in topics
