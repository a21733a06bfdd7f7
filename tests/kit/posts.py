"""Invented posts about invented brands."""

import random
import time
from datetime import UTC, datetime

TOPICS = {"zentro": ["zentro"], "norvia": ["norvia"], "quillo": ["quillo"]}
PRAISE = ["I love {}, wonderful service", "{} is amazing, thank you so much", "{} made my day 😍"]
NEWS = ["{} opens a depot on Friday", "The {} results come out at noon", "{} is at gate 4"]
BLAME = ["{} is awful, I hate it", "Terrible day, {} lost my bag 😡", "{} is the worst, so rude"]


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def tweet(id, text, created=None, lang="en"):
    """An X v2 message."""
    data = {"id": str(id), "text": text, "lang": lang}
    return {"data": data | {"created_at": iso(created or time.time())}}


def tweets(count, first_id=0, span=30, seed=0):
    """Out of order over the last `span` seconds, with reposts and another language among them."""
    chance, now = random.Random(seed), time.time()
    for id in range(first_id, first_id + count):
        brands = " and ".join(chance.sample([*TOPICS, "somebody"], chance.choice([1, 1, 2])))
        text = chance.choice(["", "", "RT @user_a: "]) + chance.choice(PRAISE + NEWS + BLAME)
        lang = "de" if chance.random() < 0.05 else "en"
        yield tweet(id, text.format(brands), now - chance.random() * span, lang)
