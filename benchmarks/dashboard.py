"""Times the dashboard's opening on a week of windows in real Kafka, and `replay --report`.

    python -m benchmarks.dashboard [--topics 100] [--days 7] [--live-minutes 60]

The log holds every 1m, 15m and 1h window once, and those of the last minutes 30 times, as a live
service revises them every 2 s. It needs the dev extra, and chromium on PATH.
"""

import argparse
import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, sync_playwright

from streamsent.demo.broker import Broker
from streamsent.demo.sample import SampleFeed
from streamsent.posts import flat_message
from streamsent.records import Window, encode
from streamsent.service import layout
from streamsent.service.cluster import client_options, connect
from streamsent.service.writer import Producer, send_batches
from streamsent.settings import Kafka

COMMAND = [sys.executable, "-m", "streamsent"]
SIZES = (60, 900, 3_600)
REVISIONS_A_MINUTE = 30
REPORT_POSTS = 200_000


async def fill(kafka: Kafka, topics: int, minutes: int, live_minutes: int) -> int:
    """Gives the number of records."""
    async with connect(kafka) as admin:
        names = [kafka.name_of(output) for output in ("windows", "shifts", "evidence")]
        await layout.create(admin, kafka, [layout.Wanted(name, 1, {}) for name in names])
    producer = Producer(**client_options(kafka), max_batch_size=100_000)
    await producer.start()
    totals = np.random.default_rng(1).poisson(15, (minutes + 60, topics, 3)).cumsum(axis=0)
    now, sent = int(time.time()) // 60 * 60, 0
    for minute in range(60, minutes + 60):
        end = now - 60 * (minutes + 58 - minute)
        records = []
        for size in SIZES:
            times = [datetime.fromtimestamp(second, UTC) for second in (end - size, end)]
            for topic, counts in enumerate((totals[minute] - totals[minute - size // 60]).tolist()):
                window = Window(f"brand-{topic}", size, *times, *counts, *[0] * 7, True, minute)
                records.append((window.key.encode(), encode(window), []))
        records *= REVISIONS_A_MINUTE if minute >= minutes + 60 - live_minutes else 1
        await asyncio.gather(*await send_batches(producer, names[0], 0, records, end - 60))
        sent += len(records)
    await producer.stop()
    return sent


def time_opening(browser: Browser, kafka: Kafka, topics: int) -> None:
    page = browser.new_page()
    command = [*COMMAND, "dashboard", "--port", "0", "--bootstrap-servers", kafka.bootstrap_servers]
    start = time.monotonic()
    with ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        url = server.stderr.readline().split()[-1]

        def ask(span: int) -> tuple[dict, int]:
            with urllib.request.urlopen(f"{url}/view?span={span}") as reply:
                body = reply.read()
            return json.loads(body), len(body)

        def reached(event: str) -> None:
            print(f"  {time.monotonic() - start:6.2f} s  {event}")

        page.goto(url, wait_until="commit")
        page.wait_for_function(f"() => document.querySelectorAll('.tile').length >= {topics}")
        reached("from the command's start: every tile")
        page.wait_for_selector("#chart .bars", state="attached")
        reached("the chart")
        page.close()
        while (view := ask(3_600)[0])["span"] != 3_600 or not any(view["bars"][0]):
            time.sleep(0.1)
        reached("the whole last hour")
        while ask(3_600)[0]["status"]["loaded"] < 1:
            time.sleep(0.5)
        reached("the whole history")
        process = psutil.Process(server.pid)
        print(f"  server: {sum(process.cpu_times()[:2]):.1f} s of CPU,", end=" ")
        print(f"{process.memory_info().rss / 1e6:.0f} MB; a view: {ask(604_800)[1] / 1e3:.0f} kB")

        page, start = browser.new_page(), time.monotonic()
        page.goto(f"{url}/#span=604800", wait_until="commit")
        page.wait_for_selector("#chart .bars", state="attached")
        reached("a new page on the running server: the week's chart")
        page.close()


def time_report(browser: Browser, folder: Path, topics: int, minutes: int) -> None:
    now = int(time.time())
    posts = SampleFeed(now, seed=1).posts(now - REPORT_POSTS // 15, now)[:REPORT_POSTS]
    for number, post in enumerate(posts):
        post.text += f" #brand{number % topics}x"
        post.created_at = datetime.fromtimestamp(
            now - minutes * 60 * (1 - number / len(posts)), UTC
        )
    recording, config, report = (folder / name for name in ("posts.jsonl", "a.yaml", "a.html"))
    recording.write_bytes(b"\n".join(map(flat_message, posts)))
    config.write_text(json.dumps({"topics": {f"b{n}": [f"brand{n}x"] for n in range(topics)}}))
    print(f"replay of {len(posts):,} posts")
    for flags, what in ([], "without a report"), (["--report", report], "with a report"):
        start = time.monotonic()
        command = [*COMMAND, "replay", recording, "--config", config, *flags]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        print(f"  {time.monotonic() - start:6.2f} s  {what}")
    page, start = browser.new_page(), time.monotonic()
    page.goto(report.as_uri())
    page.wait_for_selector("#chart .bars", state="attached")
    print(f"  {time.monotonic() - start:6.2f} s  to open its {report.stat().st_size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--topics", type=int, default=100)
    parser.add_argument("--days", type=float, default=7)
    parser.add_argument("--live-minutes", type=int, default=60)
    given = parser.parse_args()
    minutes = round(given.days * 1_440)
    with tempfile.TemporaryDirectory() as scratch, Broker(Path(scratch)) as broker:
        kafka = Kafka(bootstrap_servers=broker.address)
        records = asyncio.run(fill(kafka, given.topics, minutes, given.live_minutes))
        print(f"dashboard on {records:,} window records of {given.topics:,} topics")
        with sync_playwright() as playwright:
            path = shutil.which("chromium")
            browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
            time_opening(browser, kafka, min(given.topics, 100))
            time_report(browser, Path(scratch), given.topics, minutes)


if __name__ == "__main__":
    main()
