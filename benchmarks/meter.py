"""Measures processes from outside, the same way for streamsent and its rivals."""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from streamsent.demo.broker import Broker
from tests.kit.client import Client, eventually
from tests.kit.replica import Pipeline


@dataclass
class Usage:
    seconds: float
    megabytes: float


def cpu_seconds(*processes) -> float:
    return sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes)


def megabytes(process) -> float:
    return psutil.Process(process.pid).memory_info().rss / 1e6


def best_seconds(job, repeats: int = 5) -> float:
    """CPU time in this process."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def whole_process(command: list, stdin: bytes = b"") -> Usage:
    """Wall time and peak memory, with the output thrown away."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start, peak = time.perf_counter(), 0.0
    with subprocess.Popen(command, stdin=subprocess.PIPE, **quiet) as process:
        process.stdin.write(stdin)
        process.stdin.close()
        while process.poll() is None:
            peak = max(peak, megabytes(process))
            time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(time.perf_counter() - start, peak)


def written(client: Client, topic: str) -> int:
    return sum(end for _, end in client.bounds(topic))


def drain(client: Client, sink: str, count: int, *processes) -> Usage:
    """CPU seconds a post and peak memory, from a tenth of a backlog until its end."""
    peak = 0.0

    def reach(posts: float) -> tuple[int, float]:
        nonlocal peak
        while (done := written(client, sink)) < posts:
            if any(process.poll() is not None for process in processes):
                raise RuntimeError("a process under test has exited")
            peak = max(peak, *map(megabytes, processes))
            time.sleep(0.1)
        return min(done, count), cpu_seconds(*processes)

    eventually(lambda: client.partitions(sink))
    (first, start), (last, end) = reach(count / 10), reach(count)
    return Usage((end - start) / (last - first), peak)


class Bench:
    """A broker, and pipelines on it with default settings."""

    def __init__(self, broker: Broker, folder: Path) -> None:
        self.address, self.folder = broker.address, folder
        self.client = Client(broker.address)

    def pipeline(self, partitions: int = 6, **settings) -> Pipeline:
        return Pipeline(self.address, self.folder, partitions, client=self.client, **settings)

    def backlog(self, messages, partitions: int = 6) -> str:
        pipeline = self.pipeline(partitions)
        pipeline.send(messages, linger_ms=100)
        os.sync()
        return pipeline.input

    def serve(self, source: str, count: int, replicas: int = 1, **settings) -> Usage:
        with self.pipeline(partitions=0, kafka={"input": source}, **settings) as pipeline:
            processes = [pipeline.start().process for _ in range(replicas)]
            usage = drain(self.client, pipeline.topic("posts"), count, *processes)
            for replica in pipeline.replicas:
                replica.stop()
        self.drop(pipeline.topic("posts"))
        return usage

    def drop(self, topic: str) -> None:
        self.client.admin.delete_topics([topic])[topic].result()


@contextmanager
def bench():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = Broker(folder / "kafka", properties={"log.segment.delete.delay.ms": 0})
        yield Bench(stack.enter_context(broker), folder)


def run_chosen(parts: list, only: list[str] | None, *arguments) -> None:
    for part in parts:
        if not only or part.__name__ in only:
            print(f"\n{part.__doc__}", flush=True)
            part(*arguments)


def row(name: str, figure: str) -> None:
    print(f"  {name:<44} {figure}", flush=True)
