"""Real tweets, wrapped as the messages and files that the speed benchmarks read."""

import gzip
import random
import re
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

import orjson

from tests.kit.posts import iso

_SETS = ("eval/airline", "eval/tweeteval_test", "studies/sentiment140", "unlabelled/stocknet")
_BRANDS = ("united", "jetblue", "southwestair", "usairways", "americanair")
_BRANDS += ("apple", "google", "facebook", "amazon", "twitter")
_FIRST_ID = 1_896_893_384_094_646_273
AIRLINES = {
    "American": ["@AmericanAir", "american airlines"],
    "JetBlue": ["jetblue"],
    "Southwest": ["@SouthwestAir", "southwest"],
    "United": ["@united", "united airlines"],
    "US Airways": ["usairways", "us airways"],
    "Virgin America": ["virgin america"],
}


def read_rows(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return [orjson.loads(line) for line in lines]


def tweet_texts(data: Path) -> list[str]:
    texts = [row["text"] for name in _SETS for row in read_rows(data / f"{name}.jsonl.gz")]
    random.Random(0).shuffle(texts)
    return texts


def topics(texts: list[str], count: int = 10) -> dict[str, list[str]]:
    """Ten brands, then the handles that the tweets mention most, so that every topic is hit."""
    handles = Counter(h.lower() for text in texts for h in re.findall(r"@([A-Za-z]\w{3,})", text))
    more = (handle for handle, _ in handles.most_common(count + 20) if handle != "user")
    return {name: [name] for name in list(dict.fromkeys([*_BRANDS, *more]))[:count]}


def short_messages(texts: list[str], count: int, late: float = 0):
    """X v2, dated over the last ten minutes; a share `late` is up to six days old."""
    chance, now = random.Random(0), int(time.time())
    for number, text in zip(range(count), cycle(texts)):
        age = (
            chance.randrange(6 * 86_400) if chance.random() < late else 600 - 600 * number // count
        )
        data = {"id": str(_FIRST_ID + number * 4099), "text": text, "lang": "en"}
        created = iso(now - age).replace("Z", ".000Z")
        yield orjson.dumps(
            {"data": data | {"created_at": created, "author_id": str(number % 9973)}}
        )


def full_messages(captures: list[Path], count: int):
    """Captured v1.1 tweets of 5 to 10 kB, with new ids and dates."""
    rows = [row for path in captures for row in read_rows(path) if "user" in row]
    tweets = [row for row in rows if 5000 <= len(orjson.dumps(row)) <= 10_000]
    now = int(time.time())
    for number, tweet in zip(range(count), cycle(tweets)):
        created = now - 600 + 600 * number // count
        stamp = time.strftime("%a %b %d %H:%M:%S +0000 %Y", time.gmtime(created))
        fresh = {"id": _FIRST_ID + number, "id_str": str(_FIRST_ID + number), "created_at": stamp}
        if "timestamp_ms" in tweet:
            fresh["timestamp_ms"] = str(created * 1000)
        yield orjson.dumps(tweet | fresh)
