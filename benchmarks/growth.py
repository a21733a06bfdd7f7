"""How cost grows with each side of the job: python -m benchmarks.growth DATA [--only PART]."""

import random
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import orjson
import typer

from benchmarks import corpus
from benchmarks.meter import Bench, bench, row, run_chosen, whole_process
from streamsent import load_model
from streamsent.labelling import Labeller
from streamsent.posts import Decoder
from streamsent.settings import Settings
from streamsent.trends.aggregator import Aggregator
from streamsent.trends.evidence import Sampler
from streamsent.trends.packing import pack, unpack
from streamsent.trends.partials import Partial
from tests.kit.replica import COMMAND

POSTS = 1_500_000


def service(running: Bench, texts: list[str]) -> None:
    """The service on a backlog: CPU microseconds a message, and a replica's peak memory"""
    ten = corpus.topics(texts)

    def measure(name: str, source: str, count: int = POSTS, **options) -> None:
        usage = running.serve(source, count, **{"topics": ten} | options)
        row(name, f"{usage.seconds * 1e6:6.1f} µs {usage.megabytes:5.0f} MB")

    usual = running.backlog(corpus.short_messages(texts, POSTS))
    measure("usual: 6 partitions, 10 topics", usual)
    measure("1,000 topics", usual, topics=corpus.topics(texts, 1000))
    measure("two replicas", usual, replicas=2)
    running.drop(usual)

    long = [" ".join(texts[n : n + 10]) for n in range(0, len(texts), 10)]
    emoji = [" ".join(f"{word} 😂👍🏽" for word in text.split()[:10]) for text in texts]
    cyrillic = dict(zip(range(97, 123), range(0x430, 0x44A), strict=True))
    foreign = [text.lower().translate(cyrillic) for text in texts]
    cases = {
        "64 partitions": (texts, POSTS, {}, 64),
        "10% of posts up to six days late": (texts, POSTS, {"late": 0.1}, 6),
        "texts ten times as long": (long, POSTS // 4, {}, 6),
        "20 emoji a post": (emoji, POSTS // 2, {}, 6),
        "Cyrillic": (foreign, POSTS // 2, {}, 6),
    }
    for name, (some, count, options, partitions) in cases.items():
        source = running.backlog(corpus.short_messages(some, count, **options), partitions)
        measure(name, source, count)
        running.drop(source)

    whole = corpus.short_messages(texts, POSTS // 2)
    source = running.backlog(
        message[:-20] if n % 10 else message for n, message in enumerate(whole)
    )
    usage = running.serve(source, POSTS // 20, topics=ten)
    row("nine in ten rejected", f"{usage.seconds * 1e5:6.1f} µs {usage.megabytes:5.0f} MB")
    running.drop(source)


def ten_million(running: Bench, texts: list[str]) -> None:
    """One replica on a backlog of ten million posts"""
    source = running.backlog(corpus.short_messages(texts, 10_000_000))
    usage = running.serve(source, 10_000_000, topics=corpus.topics(texts))
    row("CPU a post, peak memory", f"{usage.seconds * 1e6:6.1f} µs {usage.megabytes:5.0f} MB")
    running.drop(source)


def aggregator(_: Bench, texts: list[str]) -> None:
    """The aggregator's core: partials of 2,000 posts merged a CPU second, publishing included"""
    for count in (10, 100, 1000):
        settings = Settings.model_validate({"topics": corpus.topics(texts, count)})
        labeller, decode = Labeller(load_model(), settings), Decoder(settings.fields).decode
        now, partials, samplers = time.time(), [], [Sampler(60) for _ in range(64)]
        posts = [decode(message)[0] for message in corpus.short_messages(texts, 100_000)]
        for number, start in zip(range(1920), cycle(range(0, len(posts), 2000))):
            # 64 partitions commit ten times a second, for three seconds.
            turn, partition = divmod(number, 64)
            batch = posts[start : start + 2000]
            for post in batch:
                post.id, post.created_at = f"{number}-{post.id[-19:]}", None
            labelled = labeller.label(batch, np.full(2000, now + turn / 10))
            partial = Partial(partition, 64, turn or None, turn + 1, now + turn / 10, True)
            partial.counts, partial.samples = labelled.counts(), samplers[partition].take(labelled)
            partial.manifest = None if turn else labeller.manifest
            partials.append(pack(partial))
        state = Aggregator.create(settings)
        for number, packed in enumerate(partials):
            if number == 640:
                start = time.process_time()
            state.add(unpack(packed, Partial, "a partial"))
            if number % 1280 == 639:
                list(state.publish(number))
        rate, size = 1280 / (time.process_time() - start), np.mean(list(map(len, partials[640:])))
        row(f"{count} topics", f"{rate:8,.0f} a second, {size:6,.0f} bytes each")


def commands(running: Bench, texts: list[str]) -> None:
    """Commands, whole process, on 100 and on 1,000,000 rows"""
    with running.pipeline(topics=corpus.topics(texts)) as pipeline:
        for count in (100, 1_000_000):
            file = running.folder / "posts.jsonl"
            labels = cycle(["negative", "neutral", "positive"])
            with file.open("wb") as out:
                for message in islice(corpus.short_messages(texts, count, late=1), count):
                    fields = orjson.loads(message)["data"] | {"label": next(labels)}
                    out.write(orjson.dumps(fields) + b"\n")
            for arguments in (
                ["label", file],
                ["replay", file],
                ["replay", file, "--report", running.folder / "report.html"],
                ["evaluate", file],
                ["publish", file],
                ["check"],
                ["explain", " ".join(texts[: 1 if count == 100 else 200])],
            ):
                usage = whole_process([*COMMAND, *arguments, "--config", pipeline.config()])
                name = f"{arguments[0]} {'--report ' * ('--report' in arguments)}({count:,})"
                row(name, f"{usage.seconds:6.1f} s {usage.megabytes:5.0f} MB")


def training(running: Bench, texts: list[str]) -> None:
    """train, whole process, on a million different tweets, each spliced from two real ones"""
    chance, halves = random.Random(0), [text.split() for text in texts]
    pairs = (chance.sample(halves, 2) for _ in range(1_000_000))
    spliced = [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in pairs]
    rows = zip(spliced, load_model().predict(spliced), strict=True)
    file = running.folder / "labelled.jsonl"
    file.write_bytes(b"\n".join(orjson.dumps({"text": t, "label": label}) for t, label in rows))
    for algorithm in ("maxent", "naive-bayes"):
        out = ["--algorithm", algorithm, "--out", running.folder / algorithm]
        usage = whole_process([*COMMAND, "train", file, *out])
        row(algorithm, f"{usage.seconds:6.1f} s {usage.megabytes:5.0f} MB")


def main(data: Path, only: list[str] | None = None) -> None:
    with bench() as running:
        parts = [service, ten_million, aggregator, commands, training]
        run_chosen(parts, only, running, corpus.tweet_texts(data))


if __name__ == "__main__":
    typer.run(main)
