"""Real tweets through real Kafka, checked with another client: python -m benchmarks.airline FILE.

FILE is the "Twitter US Airline Sentiment" set as gzipped JSON Lines, in its published order.
"""

from collections import Counter
from pathlib import Path

import orjson
import typer

from benchmarks.corpus import AIRLINES, read_rows
from benchmarks.meter import bench, row
from tests.kit.client import eventually
from tests.kit.recount import Recount, last_records


def main(file: Path) -> None:
    count = len(read_rows(file))
    settings = {"topics": AIRLINES, "windows": {"retention": "10000d"}}
    with bench() as running, running.pipeline(**settings) as pipeline:
        pipeline.command("publish", file).check_returncode()
        replica = pipeline.start()
        posts = pipeline.await_records("posts", count)
        recount = Recount(60, [60, 900, 3600], posts)
        eventually(lambda: replica.metric("streamsent_watermark_timestamp_seconds"))
        eventually(lambda: not recount.wrong(last_records(pipeline.records("windows"))), every=2)
        published = last_records(pipeline.records("windows"))
        labels = Counter(post["label"] for post in posts)
        counted = {name: replica.metric("streamsent_posts_total", label=name) for name in labels}
        lines = pipeline.command("replay", file).stdout.splitlines()
    replayed = last_records(map(orjson.loads, lines))
    unlike = [
        k for k, w in replayed.items() if w | {"revision": 0} != published[k] | {"revision": 0}
    ]
    row("posts in, out, distinct ids", f"{count, len(posts), len({p['id'] for p in posts})}")
    row("windows equal to the recount", f"{len(recount.windows(recount.last_end)):,}")
    row("windows of replay, and those that differ", f"{len(replayed):,}, {len(unlike)}")
    row("the metrics agree", f"{counted == labels}")


if __name__ == "__main__":
    typer.run(main)
