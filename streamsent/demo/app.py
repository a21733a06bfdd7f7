"""The demo, put together: Kafka, the sample feed, the service, the dashboard and the terminal."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Coroutine
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from rich.console import Console

from streamsent.dashboard.board import Board
from streamsent.dashboard.following import Follower
from streamsent.dashboard.history import History
from streamsent.dashboard.server import address, serving
from streamsent.demo import terminal
from streamsent.demo.broker import HOST, Broker, free_port
from streamsent.demo.feeding import feed_kafka, until_stopped
from streamsent.demo.jars import KafkaUnavailable
from streamsent.demo.sample import CRISIS_AFTER_SECONDS, TOPICS
from streamsent.errors import StreamsentError
from streamsent.service.loop import run_until_signal
from streamsent.settings import Settings

_WINDOWS = {"step": "15s", "sizes": ["15s", "1m", "15m"], "refresh": "1s", "grace": "2s"}
_say = partial(print, file=sys.stderr)


def run_demo(given: Settings, listener: socket.socket, duration: float | None) -> None:
    """Of the user's settings it takes only the model and the shifts': never their Kafka."""
    config = {"windows": _WINDOWS, "topics": TOPICS} | given.model_dump(include={"model", "shifts"})
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="streamsent-demo-")))
        try:
            broker = Broker(folder)
        except KafkaUnavailable as error:
            _say(f"streamsent: {error}\nShowing the same pipeline in this process, without Kafka.")
            work = partial(_without_kafka, Settings.model_validate(config), listener)
        else:
            _say("Starting Apache Kafka...")
            # Its data is thrown away, so there is nothing to be gentle for.
            stack.enter_context(broker)
            stack.callback(broker.stop, gently=False)
            port = _free_or_other(given.http.port)
            config |= {"kafka": {"bootstrap_servers": broker.address}, "http": {"port": port}}
            _say(f"Kafka      {broker.address}\nMetrics    http://{HOST}:{port}/metrics")
            work = partial(_with_kafka, config, folder, listener)
        _say(f"Dashboard  {address(listener)}")
        _say(f"The posts are invented. In {CRISIS_AFTER_SECONDS} s, watch zentro. Ctrl-C stops.")
        _say("A first run compiles for some 20 s before the figures come.\n")
        run_until_signal(lambda stop: until_stopped(work(), stop, duration))


async def _with_kafka(config: dict[str, Any], folder: Path, listener: socket.socket) -> None:
    kafka = Settings.model_validate(config).kafka
    board, fed = Board(History()), asyncio.Event()
    follower = Follower(kafka, board)

    async def service() -> None:
        await fed.wait()
        await _run_service(config, folder)

    async with serving(listener, board, follower):
        await _together(
            feed_kafka(kafka, fed), service(), follower.run(), terminal.show(board, Console())
        )


async def _without_kafka(settings: Settings, listener: socket.socket) -> None:
    from streamsent.demo.in_process import run_in_process

    board = Board(History())
    async with serving(listener, board):
        await _together(run_in_process(settings, board), terminal.show(board, Console()))


async def _run_service(config: dict[str, Any], folder: Path) -> None:
    """`streamsent run` itself, until this is cancelled."""
    settings, log = folder / "streamsent.yaml", folder / "streamsent.log"
    settings.write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "streamsent", "run", "--config", str(settings)]
    env = {name: value for name, value in os.environ.items() if not name.startswith("STREAMSENT_")}
    with log.open("wb") as output:
        service = subprocess.Popen(command, stdout=output, stderr=output, env=env)  # noqa: ASYNC220
    try:
        await asyncio.to_thread(service.wait)
        # Ctrl-C reaches the service too: give it time to be seen here.
        await asyncio.sleep(0.5)
        cause = log.read_text(errors="replace").strip().rpartition("\n")[2]
        raise StreamsentError(f"the service stopped: {cause.removeprefix('streamsent: ')}")
    finally:
        service.kill()
        service.wait()


async def _together(*jobs: Coroutine[Any, Any, None]) -> None:
    """The first failure ends them all, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as tasks:
            for job in jobs:
                tasks.create_task(job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _free_or_other(port: int) -> int:
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        return free_port()
