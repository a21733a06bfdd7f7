"""The catalogue of metrics. Counts are plain numbers, added a batch at a time after its commit."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from streamsent.intake import Outcome
from streamsent.posts import RejectReason, SkipReason
from streamsent.records import LABELS, SHIFT_KINDS, Shift, Window
from streamsent.service.logs import log
from streamsent.settings import format_duration
from streamsent.trends.partials import Manifest
from streamsent.trends.tally import COLUMNS

_LATENCY_BOUNDS = np.array([0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2.5, 5, 15, 60, 300, 3600, np.inf])
_COLUMN_LABELS = [(label, repost) for repost in ("false", "true") for label in LABELS]
_EXPIRY_LOG_SECONDS = 60


@dataclass(frozen=True)
class Trends:
    """The aggregator's state as of its last commit."""

    topics: list[str]
    windows: list[Window]
    shifts: list[Shift]
    watermark: float


class Metrics(Collector):
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._messages: Counter[tuple[str, str]] = Counter({("labelled", ""): 0})
        self._messages.update({("skipped", reason): 0 for reason in SkipReason})
        self._messages.update({("rejected", reason): 0 for reason in RejectReason})
        self._posts = np.zeros((len(manifest.topics), COLUMNS), np.int64)
        self._latencies = np.zeros(len(_LATENCY_BOUNDS), np.int64)
        self._latency_sum = 0.0
        self._expired = 0
        self._expiry_logged_at = -np.inf
        self.missed_records = 0
        self.restarts = {"labeller": 0, "aggregator": 0}
        self.lags: dict[tuple[str, int], int] = {}
        self.trends: Trends | None = None

    def count(self, outcome: Outcome, now: float) -> None:
        if not len(outcome.arrivals):
            return
        self._messages["labelled", ""] += outcome.labelled_messages
        self._messages.update({("skipped", reason): n for reason, n in outcome.skips.items()})
        self._messages.update(("rejected", reject.reason) for _, reject in outcome.rejects)
        self._posts += outcome.totals
        self.count_expired(outcome.expired)
        latencies = now - outcome.arrivals
        buckets = np.searchsorted(_LATENCY_BOUNDS, latencies)
        self._latencies += np.bincount(buckets, minlength=len(_LATENCY_BOUNDS))
        self._latency_sum += float(latencies.sum())

    def count_expired(self, posts: int) -> None:
        self._expired += posts
        if posts and time.monotonic() - self._expiry_logged_at > _EXPIRY_LOG_SECONDS:
            self._expiry_logged_at = time.monotonic()
            log.warning(
                "posts are expired, so they are in no window: raise windows.retention, set "
                "windows.time to arrival, or send them with publish --retime",
                expired_so_far=self._expired,
            )

    def collect(self) -> Iterator[Metric]:
        yield from self._throughput()
        yield from self._health()
        if self.trends:
            yield from _trend_gauges(self.trends)

    def _throughput(self) -> Iterator[Metric]:
        messages = _counter("messages", "Input records, by their fate.", "outcome", "reason")
        for labels, count in self._messages.items():
            messages.add_metric([str(label) for label in labels], count)
        posts = _counter("posts", "Posts labelled, each once.", "label", "repost")
        by_topic = _counter("topic_posts", "Posts of each topic.", "topic", "label", "repost")
        everything, *topics = self._posts.tolist()
        for column, labels in enumerate(_COLUMN_LABELS):
            posts.add_metric(labels, everything[column])
            for topic, counts in zip(self._manifest.topics[1:], topics, strict=True):
                by_topic.add_metric((topic, *labels), counts[column])
        expired = _counter("expired_posts", "Posts too old for any window; see windows.retention.")
        expired.add_metric((), self._expired)
        yield from (messages, posts, by_topic, expired)

    def _health(self) -> Iterator[Metric]:
        missed = _counter("missed_records", "Input offsets deleted or skipped before being read.")
        missed.add_metric((), self.missed_records)
        restarts = _counter("partition_restarts", "Fresh starts after a Kafka error.", "stage")
        for stage, count in self.restarts.items():
            restarts.add_metric([stage], count)
        lags = _gauge("consumer_lag_records", "Records not yet read.", "stage", "partition")
        for (stage, partition), lag in self.lags.items():
            lags.add_metric([stage, str(partition)], lag)
        model = _gauge("model_info", "The model in use.", "model")
        model.add_metric([self._manifest.model], 1)
        yield from (missed, restarts, lags, model)
        bounds = [floatToGoString(bound) for bound in _LATENCY_BOUNDS]  # type: ignore[no-untyped-call]
        yield HistogramMetricFamily(
            "streamsent_latency_seconds",
            "From a record's arrival to its commit.",
            buckets=list(zip(bounds, self._latencies.cumsum().tolist(), strict=True)),
            sum_value=self._latency_sum,
        )


def _trend_gauges(trends: Trends) -> Iterator[Metric]:
    posts = _gauge(
        "window_posts", "Original posts in the newest complete window.", "topic", "window", "label"
    )
    net = _gauge("net_sentiment", "Of the newest complete window, -1 to 1.", "topic", "window")
    for window in trends.windows:
        labels = (window.topic, format_duration(window.window_seconds))
        for label in LABELS:
            posts.add_metric((*labels, label), getattr(window, label))
        if window.net_sentiment is not None:
            net.add_metric(labels, window.net_sentiment)
    active = _gauge("shift_active", "1 during a shift.", "topic", "kind")
    value = _gauge("shift_value", "The share or rate with which a shift began.", "topic", "kind")
    baseline = _gauge("shift_baseline", "What was usual before the shift.", "topic", "kind")
    shifts = {(shift.topic, shift.kind): shift for shift in trends.shifts}
    for key in product(trends.topics, SHIFT_KINDS):
        active.add_metric(key, key in shifts)
    for key, shift in shifts.items():
        value.add_metric(key, shift.value)
        baseline.add_metric(key, shift.baseline)
    watermark = _gauge("watermark_timestamp_seconds", "Windows up to this time are complete.")
    watermark.add_metric((), trends.watermark)
    yield from (posts, net, active, value, baseline, watermark)


def _counter(name: str, meaning: str, *labels: str) -> CounterMetricFamily:
    return CounterMetricFamily(f"streamsent_{name}", meaning, labels=labels)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"streamsent_{name}", meaning, labels=labels)
