"""Paths, and ways to run the programs that these tests need."""

import json
import socket
import subprocess
import urllib.parse
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "chart"
RULE_FILES = sorted(CHART.glob("rules/*.yaml"))
DASHBOARDS = sorted(CHART.glob("dashboards/*.json"))
EVERYTHING = yaml.safe_load(Path(__file__).with_name("everything.yaml").read_text())


def load(path):
    return yaml.safe_load(path.read_text())


def rules_in(document):
    return [rule for group in document["groups"] for rule in group["rules"]]


RULES = [rule for path in RULE_FILES for rule in rules_in(load(path))]
ALERTS = {rule["alert"]: rule for rule in RULES if "alert" in rule}


class Failed(Exception):
    pass


def run(*command, **options):
    """Gives the standard output."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    if done.returncode:
        raise Failed(done.stdout + done.stderr)
    return done.stdout


@contextmanager
def daemon(log, *command, **options):
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        print(log.read_text()[-3000:])  # pytest shows it if the test has failed


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def call(url, body=None, headers=(), context=None, **query):
    """The reply's text. A failure is an AssertionError, so that `eventually` tries again."""
    request = urllib.request.Request(
        f"{url}?{urllib.parse.urlencode(query)}",
        None if body is None else json.dumps(body).encode(),
        {"Content-Type": "application/json", **dict(headers)},
    )
    try:
        with urllib.request.urlopen(request, timeout=30, context=context) as reply:
            return reply.read().decode()
    except OSError as error:
        detail = error.read().decode() if hasattr(error, "read") else ""
        raise AssertionError(f"{url}: {error} {detail}") from None
