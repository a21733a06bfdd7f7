"""streamsent beside its rivals: python -m benchmarks.speed DATA CAPTURES... [--only PART].

DATA holds the public tweet sets (docs/benchmarks.md). CAPTURES are gzipped files of v1.1 tweets.
"""

import csv
import statistics
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

import confluent_kafka
import numpy as np
import orjson
import typer

import streamsent
from benchmarks import corpus, rivals
from benchmarks.meter import (
    Bench,
    bench,
    best_seconds,
    cpu_seconds,
    drain,
    row,
    run_chosen,
    whole_process,
)
from tests.kit.replica import COMMAND

RIVAL = [sys.executable, "-m", "benchmarks.rivals"]
OURS = "streamsent"
ROUNDS = 3


@dataclass
class Race:
    bench: Bench
    texts: list[str]
    captures: list[Path]
    results: dict[str, dict[str, float]] = field(default_factory=dict)

    def report(self, title: str, rates: dict[str, float]) -> None:
        self.results[title] = rates
        for name, rate in rates.items():
            ratio = "" if name == OURS else f"  streamsent is {rates[OURS] / rate:.1f}x"
            row(name, f"{rate:>12,.0f}{ratio}")

    def services(self, title: str, messages, count: int) -> None:
        bench, topics = self.bench, corpus.topics(self.texts)
        source = bench.backlog(messages)
        costs: dict[str, list[float]] = {OURS: []}
        for round in range(ROUNDS):
            costs[OURS].append(bench.serve(source, count, topics=topics).seconds)
            for name, label in rivals.SERVICES.items():
                sink = f"{source}-{name}-{round}"
                bench.client.create(sink, 6)
                command = [*RIVAL, name, bench.folder, bench.address, source, sink]
                with subprocess.Popen(command) as process:
                    try:
                        usage = drain(bench.client, sink, count // 3, process)
                    finally:
                        process.kill()
                costs.setdefault(label, []).append(usage.seconds)
                bench.drop(sink)
        bench.drop(source)
        self.report(title, {name: 1 / statistics.median(cost) for name, cost in costs.items()})


def service(race: Race) -> None:
    """Kafka to Kafka, short X v2 messages: posts a CPU second"""
    count = 1_000_000
    race.services("Kafka to Kafka, X v2", corpus.short_messages(race.texts, count), count)


def full_tweets(race: Race) -> None:
    """Kafka to Kafka, v1.1 tweets of 5-10 kB: posts a CPU second"""
    count = 300_000
    race.services("Kafka to Kafka, full v1.1", corpus.full_messages(race.captures, count), count)


def batch(race: Race) -> None:
    """predict_proba on a batch: texts a CPU second"""
    texts, folder = race.texts[:50_000], race.bench.folder
    model, vader = streamsent.load_model(), rivals.load_vader()
    fasttext, sklearn = rivals.load_fasttext(folder), rivals.load_sklearn(folder)
    jobs = {
        OURS: lambda: model.predict_proba(texts),
        "fastText": lambda: fasttext.multilinePredict(
            list(map(rivals.one_line, texts)), 3, 0.0, "strict"
        ),
        "scikit-learn": lambda: sklearn.predict_proba(texts),
        "VADER": lambda: list(map(vader, texts)),
    }
    race.report("A batch", {name: len(texts) / best_seconds(job) for name, job in jobs.items()})


def single(race: Race) -> None:
    """predict on one text: calls a CPU second"""
    texts, model, vader = race.texts[:20_000], streamsent.load_model(), rivals.load_vader()
    jobs = {
        OURS: lambda: [model.predict([text]) for text in texts],
        "VADER": lambda: [vader(text) for text in texts],
    }
    race.report("One text", {name: len(texts) / best_seconds(job) for name, job in jobs.items()})


def files(race: Race) -> None:
    """label on a million rows, JSON Lines and then CSV, whole process: rows a second"""
    folder, count = race.bench.folder, 1_000_000
    rows = [orjson.loads(message)["data"] for message in corpus.short_messages(race.texts, count)]
    (folder / "posts.jsonl").write_bytes(b"\n".join(map(orjson.dumps, rows)))
    with (folder / "posts.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)
    for title, name in {"JSON Lines file": "posts.jsonl", "CSV file": "posts.csv"}.items():
        ours = whole_process([*COMMAND, "label", folder / name])
        theirs = whole_process([*RIVAL, "pandas", folder, folder / name])
        rates = {OURS: count / ours.seconds, "pandas + scikit-learn": count / theirs.seconds}
        race.report(title, rates)
        row("streamsent's peak memory", f"{ours.megabytes:>9,.0f} MB")


def latency(race: Race) -> None:
    """From arrival to a read_committed reader, at 10,000 posts a second on 6 partitions"""
    rate, seconds, client = 10_000, 30, race.bench.client
    messages = cycle(corpus.short_messages(race.texts, 50_000))
    sent_at = np.zeros(rate * seconds)

    def feed(producer, topic: str) -> None:
        start = time.time()
        for first in range(0, len(sent_at), 100):
            time.sleep(max(0, start + first / rate - time.time()))
            sent_at[first : first + 100] = time.time()
            for number, message in enumerate(islice(messages, 100), first):
                numbered = b'{"data":{"id":"%d%s' % (number, message[message.index(b'","') :])
                producer.produce(topic, numbered)
            producer.poll(0)
        producer.flush()

    with race.bench.pipeline(topics=corpus.topics(race.texts)) as pipeline:
        pipeline.start().await_event("partition started")
        consumer = client.consumer(pipeline.topic("posts"), confluent_kafka.OFFSET_BEGINNING)
        threading.Thread(target=feed, args=(client.producer(), pipeline.input)).start()
        delays = []
        while len(delays) < len(sent_at):
            found = consumer.consume(10_000, 0.005)
            now = time.time()
            delays += [now - sent_at[int(message.key())] for message in found]
    steady = np.array(delays[5 * rate :]) * 1000
    row("median, p99", f"{np.median(steady):.0f} ms, {np.percentile(steady, 99):.0f} ms")


def idle(race: Race) -> None:
    """An idle replica with 12 partitions"""
    with race.bench.pipeline(12, topics=corpus.topics(race.texts)) as pipeline:
        replica = pipeline.start()
        replica.await_event("partition started")
        time.sleep(3)
        before = cpu_seconds(replica.process)
        time.sleep(20)
        row("share of a core", f"{(cpu_seconds(replica.process) - before) / 20:.1%}")


def start_up(race: Race) -> None:
    """Start-up, after the first run: median seconds"""
    for arguments in (["--help"], ["label"]):
        runs = [whole_process([*COMMAND, *arguments], b"not bad\n").seconds for _ in range(7)]
        row(arguments[0], f"{statistics.median(runs):.2f}")


def draw(results: dict[str, dict[str, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    heights = [len(rates) + 1 for rates in results.values()]
    figure = Figure((8, sum(heights) * 0.3), layout="constrained")
    panels = figure.subplots(len(results), squeeze=False, height_ratios=heights)[:, 0]
    for panel, (title, rates) in zip(panels, results.items(), strict=True):
        colours = ["#2563eb" if name == OURS else "#b6bcc6" for name in rates]
        bars = panel.barh(list(rates), list(rates.values()), color=colours)
        panel.bar_label(bars, fmt="{:,.0f}", padding=3, fontsize=9)
        panel.set_title(f"{title}: posts a second", loc="left", fontsize=10, fontweight="bold")
        panel.set(xticks=[], frame_on=False)
        panel.tick_params(length=0)
        panel.margins(x=0.14)
        panel.invert_yaxis()
    figure.savefig(path, dpi=110)


def main(
    data: Path, captures: list[Path], only: list[str] | None = None, chart: Path | None = None
) -> None:
    with bench() as running:
        rivals.train_models(corpus.read_rows(data / "train/semeval.jsonl.gz"), running.folder)
        race = Race(running, corpus.tweet_texts(data), captures)
        parts = [service, full_tweets, batch, single, files, latency, idle, start_up]
        run_chosen(parts, only, race)
    if chart:
        draw(race.results, chart)


if __name__ == "__main__":
    typer.run(main)
