"""Window records made the slow and plain way, from counts by minute."""

from datetime import UTC, datetime

from streamsent.records import Example, Shift, Window

NOON = int(datetime(2025, 3, 4, 12, tzinfo=UTC).timestamp())


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def window(topic, size, end, counts, revision=1):
    """`counts` are the negative, neutral, positive and unscored originals, and then reposts."""
    *originals, reposts = map(int, counts)
    times = at(end - size), at(end)
    return Window(topic, size, *times, *originals, reposts, 0, 0, 0, None, None, True, revision)


def rolling(topic, minutes, clock, sizes):
    """Every window of every size. `minutes` has a row of counts for each minute up to `clock`."""
    for last in range(len(minutes)):
        end = clock - 60 * (len(minutes) - 1 - last)
        for size in sizes:
            counts = minutes[max(0, last + 1 - size // 60) : last + 1].sum(axis=0)
            if counts.any():
                yield window(topic, size, end, counts)


def shift(topic, state, when, kind="negative", words="outage"):
    examples = [Example("1", words, -0.9)]
    return Shift(topic, kind, state, at(when), at(when - 120), 80, 0.6, 0.2, [words], examples)
