"""`streamsent run` as a real process."""

import subprocess
import sys
import urllib.error
import urllib.request
import uuid

import orjson
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.kit.client import Client, eventually

COMMAND = [sys.executable, "-m", "streamsent"]


def merged(base, changes):
    sections = {name: base.get(name, {}) | values for name, values in changes.items()}
    return base | sections | {key: changes[key] for key in changes.keys() & {"topics"}}


class Replica:
    def __init__(self, config, command=COMMAND, env=None):
        self.log = config.with_suffix(".log")
        with self.log.open("wb") as log:
            arguments = [*command, "run", "--config", config]
            self.process = subprocess.Popen(arguments, stdout=log, stderr=log, env=env)

    @property
    def running(self):
        return self.process.poll() is None

    def events(self, name=""):
        """The log lines whose event starts with `name`."""
        lines = self.log.read_bytes().split(b"\n")[:-1]
        events = [orjson.loads(line) for line in lines if line.startswith(b"{")]
        return [event for event in events if event["event"].startswith(name)]

    def await_event(self, name, seconds=120):
        eventually(lambda: self.events(name) or not self.running, seconds, every=0.05)
        assert self.events(name), self.log.read_text()
        return self.events(name)[-1]

    @property
    def port(self):
        return self.await_event("started")["http_port"]

    def get(self, path):
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=20) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as reply:
            return reply.code, reply.read().decode()

    def samples(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        found = (sample for family in families for sample in family.samples)
        return [s.value for s in found if s.name == name and labels.items() <= s.labels.items()]

    def metric(self, name, **labels):
        return sum(self.samples(name, **labels))

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0, self.log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def refusal(self):
        """The one line with which it gave up."""
        assert self.process.wait(120) == 1, self.log.read_text()
        (line,) = [line for line in self.log.read_text().splitlines() if not line.startswith("{")]
        return line


class Pipeline:
    """An input topic and a group of its own, with any number of replicas."""

    def __init__(self, address, folder, partitions=3, copies=1, client=None, **settings):
        self.client = client or Client(address)
        self.group = f"s{uuid.uuid4().hex[:8]}"
        self.input = f"{self.group}-in"
        self.folder = folder
        kafka = {"bootstrap_servers": address, "input": self.input, "group": self.group}
        self.settings = merged({"kafka": kafka, "http": {"port": 0}}, settings)
        self.replicas = []
        if partitions:
            self.client.create(self.input, partitions, copies)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for replica in self.replicas:
            replica.kill()

    def config(self, **changes):
        path = self.folder / f"{self.group}-{len(self.replicas)}.yaml"
        path.write_text(yaml.safe_dump(merged(self.settings, changes)))
        return path

    def start(self, command=COMMAND, env=None, **changes):
        self.replicas.append(Replica(self.config(**changes), command, env))
        return self.replicas[-1]

    def command(self, *arguments, **changes):
        """Runs another command with the same settings."""
        arguments = [*COMMAND, *arguments, "--config", self.config(**changes)]
        return subprocess.run(arguments, capture_output=True, text=True, timeout=300)

    def topic(self, output):
        return f"{self.group}.{output}"

    def send(self, values, **options):
        self.client.send(self.input, values, **options)

    def records(self, output):
        return self.client.records(self.topic(output))

    def await_records(self, output, count):
        eventually(lambda: len(self.records(output)) >= count)
        return self.records(output)

    def offsets(self):
        return self.client.offsets(self.group, self.input, self.topic("partials"))

    def caught_up(self):
        """Whether every input record has been committed."""
        committed = self.offsets()
        return all(
            committed.get((self.input, partition)) == end
            for partition, (_, end) in enumerate(self.client.bounds(self.input))
        )
