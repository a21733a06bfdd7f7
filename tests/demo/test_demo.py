import os
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from io import StringIO

import orjson
import psutil
from rich.console import Console

from streamsent.demo.sample import HISTORY_SECONDS, TOPICS, SampleFeed
from streamsent.demo.terminal import Row, table
from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.replay import replay
from streamsent.settings import Settings
from tests.kit.client import eventually
from tests.kit.replica import COMMAND

WITHOUT_JARS = """
from streamsent.demo import broker, jars
def unavailable():
    raise jars.KafkaUnavailable("cannot fetch Apache Kafka")
broker.kafka_jars = unavailable
from streamsent.cli import main
main()
"""


@contextmanager
def demo(folder, *arguments, command=COMMAND, **variables):
    """Afterwards it must have ended well, and have left no process and no file."""
    log, scratch = folder / "log", folder / "scratch"
    scratch.mkdir()
    env = os.environ | {"TMPDIR": str(scratch)} | variables
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "demo", *arguments], stdout=output, stderr=output, env=env, process_group=0
        )

    def said(pattern):
        eventually(lambda: re.search(pattern, log.read_text()) or process.poll() is not None, 180)
        found = re.search(pattern, log.read_text())
        assert found, log.read_text()
        return found[0]

    try:
        yield process, said
        assert process.wait(120) == 0, log.read_text()
        assert "Traceback" not in log.read_text()
        assert "\x1b" not in log.read_text()
        eventually(lambda: not group_members(process.pid), 1)
        assert not list(scratch.glob("streamsent*"))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def group_members(group):
    members = []
    for pid in psutil.pids():
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            if os.getpgid(pid) == group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                members.append(pid)
    return members


def hour_on_the_chart(said):
    url = said(r"(?<=Dashboard  )\S+")
    with urllib.request.urlopen(f"{url}/view?topic=zentro&span=3600", timeout=60) as reply:
        bars = orjson.loads(reply.read()).get("bars", [])
    return len(bars) == 60 and all(map(any, bars[:-1]))


def test_the_demo_runs_on_kafka_even_if_its_ports_are_busy(real_kafka, tmp_path):
    with ExitStack() as stack:
        for port in (8050, 9464):
            with suppress(OSError):
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
        # The user's own settings must not steer the demo's service.
        mine = {"STREAMSENT_KAFKA__INPUT": "real-posts"}
        process, said = stack.enter_context(demo(tmp_path, **mine))
        said(r"zentro [+-]\d\.\d\d")
        eventually(lambda: hour_on_the_chart(said))
        with urllib.request.urlopen(said(r"http\S+/metrics"), timeout=60) as reply:
            assert b"streamsent_topic_posts_total" in reply.read()
        os.killpg(process.pid, signal.SIGINT)


def test_sigterm_while_kafka_starts_leaves_nothing(real_kafka, tmp_path):
    with demo(tmp_path) as (process, _):
        eventually(psutil.Process(process.pid).children)
        process.terminate()


def test_without_jars_it_says_so_and_runs_in_process(tmp_path):
    command = [sys.executable, "-c", WITHOUT_JARS]
    with demo(tmp_path, command=command) as (process, said):
        said("cannot fetch Apache Kafka\n.*without Kafka")
        said(r"zentro [+-]\d\.\d\d")
        eventually(lambda: hour_on_the_chart(said))
        process.terminate()


def test_duration_stops_it(real_kafka, tmp_path):
    with demo(tmp_path, "--duration", "1") as (_, said):
        said("Dashboard")


def test_the_feed_sends_its_history_only_to_an_empty_input(new_pipeline):
    pipeline = new_pipeline(partitions=2)
    pipeline.send([{"text": "already here"}], partition=0)
    assert pipeline.command("feed", "--duration", "3").returncode == 0
    assert 1 < len(pipeline.client.records(pipeline.input)) < 500


def test_the_crisis_raises_a_shift_within_a_minute_and_calm_brands_raise_none():
    live_at = 1_741_089_600
    settings = Settings(topics=TOPICS, windows={"step": "15s", "sizes": ["15s"]})
    posts = SampleFeed(live_at, seed=7).posts(live_at - HISTORY_SECONDS, live_at + 45)
    shifts = replay([posts], Labeller(load_model(), settings), settings, live_at + 45)
    shifts = [shift for shift in shifts.aggregator.shifts if shift.topic != "_all"]
    assert [(shift.topic, shift.kind, shift.state) for shift in shifts] == [
        ("quillo", "positive", "started"),
        ("quillo", "positive", "ended"),
        ("zentro", "negative", "started"),
    ]
    assert shifts[-1].changed_at.timestamp() > live_at


def test_the_table_shows_net_sentiment_and_shifts():
    console = Console(file=StringIO(), width=100)
    console.print(table([Row("zentro", [6, 3, 3], ["negative ([b]x)"]), Row("idle", [0] * 3, [])]))
    _, zentro, idle = (line.split() for line in console.file.getvalue().splitlines())
    assert zentro == ["zentro", "-0.25", "12", "-" * 12 + "·" * 6 + "+" * 6, "negative", "([b]x)"]
    assert idle == ["idle", "n/a", "0"]
