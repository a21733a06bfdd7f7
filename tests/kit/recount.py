"""Windows counted again from post records, the slow and obvious way, with none of the product."""

import math
from collections import Counter, defaultdict
from datetime import datetime

LABELS = ("negative", "neutral", "positive", "unscored")
FIELDS = (*LABELS, *(f"{label}_reposts" for label in LABELS))


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def last_records(windows):
    """The last record of each key. A key whose revision fell, or that reopened, gets None."""
    last, disordered = {}, set()
    for window in windows:
        key = window["topic"], window["window_seconds"], int(seconds(window["window_end"]))
        if (before := last.get(key)) and (
            before["revision"] >= window["revision"] or before["complete"] > window["complete"]
        ):
            disordered.add(key)
        last[key] = window
    return last | dict.fromkeys(disordered)


class Recount:
    def __init__(self, step, sizes, posts=()):
        self.step, self.sizes = step, sizes
        self.steps = defaultdict(Counter)
        for post in posts:
            self.add(post)

    def add(self, post):
        if post["counted_at"] is None:
            return
        end = (math.floor(seconds(post["counted_at"])) // self.step + 1) * self.step
        for topic in ("_all", *post["topics"]):
            counts = self.steps[topic, end]
            counts[post["label"] + "_reposts" * post["repost"]] += 1
            if not post["repost"]:
                counts["score"] += post["score"] or 0

    @property
    def last_end(self):
        return max(end for _, end in self.steps)

    def windows(self, until):
        windows = defaultdict(Counter)
        for (topic, first_end), counts in self.steps.items():
            for size in self.sizes:
                for end in range(first_end, min(first_end + size, until + 1), self.step):
                    windows[topic, size, end].update(counts)
        return windows

    def wrong(self, published, until=None):
        """The keys, up to a window end, whose last record is absent, open or miscounted."""
        until = until or self.last_end
        expected = self.windows(until)
        keys = expected.keys() | {key for key in published if key[2] <= until}
        return sorted(key for key in keys if not _agrees(published.get(key), expected[key], key))


def _agrees(window, counts, key):
    if window is None or not window["complete"]:
        return False
    scored = counts["negative"] + counts["neutral"] + counts["positive"]
    sums = {"net_sentiment": counts["positive"] - counts["negative"], "mean_score": counts["score"]}
    return (
        seconds(window["window_start"]) == key[2] - key[1]
        and all(window[field] == counts[field] for field in FIELDS)
        and all(
            abs(window[name] - total / scored) < 1e-6 if scored else window[name] is None
            for name, total in sums.items()
        )
    )
