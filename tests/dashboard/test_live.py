import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import numpy as np
import orjson
import pytest

from streamsent.dashboard.server import _is_local
from streamsent.demo.broker import free_port
from streamsent.records import Evidence, Example, Voices, encode
from tests.dashboard.kit import at, rolling, shift, window
from tests.kit.client import eventually
from tests.kit.replica import COMMAND


@contextmanager
def dashboard(*arguments, port=0):
    command = [*COMMAND, "dashboard", "--port", str(port), *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[-1]
            get(f"{url}/healthz")
            yield url
        finally:
            process.terminate()
        assert process.wait(30) == 0
        assert "Traceback" not in process.stderr.read()


def get(url, **headers):
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=60) as reply:
        return reply.read(), reply.headers


def view(url, query=""):
    return orjson.loads(get(f"{url}/view?{query}")[0])


def send(pipeline, output, records, commit=True):
    producer = pipeline.client.producer(transactional_id=pipeline.group)
    producer.init_transactions()
    producer.begin_transaction()
    for record in records:
        key, value = (None, record) if isinstance(record, bytes) else (record.key, encode(record))
        producer.produce(pipeline.topic(output), value, key)
    producer.flush()
    (producer.commit_transaction if commit else producer.abort_transaction)()


def test_the_page_follows_kafka_and_outlives_its_server(new_pipeline, page):
    pipeline, port = new_pipeline(partitions=0), free_port()
    config = "--config", pipeline.config()
    now = int(time.time()) // 60 * 60 + 60
    minutes = np.tile([1, 2, 5, 0, 3], (3000, 1))
    then = now - 600

    with dashboard(*config, port=port) as url:
        page.goto(url)
        page.wait_for_selector("#notices:has-text('does not exist yet')")
        for output, partitions in [("windows", 2), ("shifts", 1), ("evidence", 1)]:
            pipeline.client.create(pipeline.topic(output), partitions)
        send(pipeline, "windows", rolling("pear", minutes, then, [60, 900, 3600]))
        page.wait_for_selector(".tile:has-text('+0.50'):has-text('480 posts')")
        page.wait_for_selector("#notices:has-text('min old')")
        page.wait_for_selector("#chart .bars .point", state="attached")
    page.wait_for_selector("#state:has-text('Reconnecting')")

    # A new server has to find all this behind the end of the log.
    hour = then // 3600 * 3600 - 86_400
    late = window("pear", 3600, hour, [1060, 120, 300, 0, 180], revision=3)
    superseded = window("pear", 3600, hour, [0, 0, 0, 0, 0], revision=2)
    send(pipeline, "windows", [late, superseded, b"not a window"])
    send(pipeline, "windows", [window("aborted", 60, then, [9, 9, 9, 9, 9])], commit=False)
    edge = [window("pear", size, now + 120, [0] * 5) for size in (60, 900, 3600)]
    send(pipeline, "windows", edge)
    send(pipeline, "shifts", [shift("pear", "started", then)])
    sides = Voices(["crisp"], []), Voices([], [Example("1", "<i>bruised</i>", -0.5)])
    send(pipeline, "evidence", [Evidence("pear", at(then), at(now), ["mushy"], *sides)])

    with dashboard(*config, port=port) as url:
        page.wait_for_selector("#state:has-text('Live')")
        page.wait_for_selector("#alerts:has-text('from 20% to 60%')")
        page.wait_for_selector("#evidence:has-text('<i>bruised</i>'):has-text('mushy')")
        eventually(lambda: view(url)["status"]["loaded"] == 1)
        week = view(url, "span=604800")
        assert [tile["name"] for tile in week["tiles"]] == ["pear"]
        assert week["tiles"][0]["total"] == [3000 + 1000, 6000, 15_000, 0, 9000]
        assert week["status"]["unreadable"] == 1


def test_without_kafka_it_serves_says_why_and_guards_itself():
    servers = "--bootstrap-servers", f"127.0.0.1:{free_port()}"
    with dashboard(*servers, "--allow-host", "Brands.example.test") as url:
        assert get(url, Host="brands.example.test:443")
        assert url.startswith("http://127.0.0.1:")
        assert "cannot use Kafka" in eventually(lambda: view(url, "span=x")["status"]["problem"])
        assert "default-src 'none'" in get(url, Host="localhost:1")[1]["Content-Security-Policy"]
        for host in ("example.test", "127.0.0.1.example.test", "[:", "intranet"):
            with pytest.raises(urllib.error.HTTPError, match="403"):
                get(f"{url}/view", Host=host)


def test_on_all_addresses_it_answers_to_internal_names_only():
    for host in ("10.1.2.3", "::1", "localhost", "dashboard", "dashboard.brands.svc"):
        assert _is_local(host, private=False)
    assert not _is_local("example.test", private=False)


@pytest.mark.parametrize("command", ["dashboard", "demo"])
def test_a_busy_port_that_was_asked_for_gives_one_line(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = subprocess.run([*COMMAND, command, "--port", port], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"cannot listen on 127.0.0.1:{port}" in done.stderr
