"""The `demo` and `feed` commands."""

import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from streamsent.cli.app import Config, ModelFlag, Servers, app
from streamsent.cli.dashboard import HOST, PORT
from streamsent.errors import StreamsentError

Duration = Annotated[float | None, typer.Option(metavar="S", min=0, help="Stop after S seconds.")]


@app.command()
def demo(
    config: Config = None,
    model: ModelFlag = None,
    duration: Duration = None,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, max=65_535, help=f"The dashboard's. Default: {PORT} if it is free."
        ),
    ] = None,
) -> None:
    """Try it all: a local Kafka, invented posts with a crisis, the service and the dashboard."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        from streamsent.dashboard.document import chart_library
        from streamsent.dashboard.server import listen
        from streamsent.demo.app import run_demo
        from streamsent.settings import load_settings

        settings = load_settings(config, {"model.path": model})
        chart_library()
        try:
            listener = listen(HOST, PORT if port is None else port)
        except StreamsentError:
            if port is not None:
                raise
            listener = listen(HOST, 0)
        with listener:
            run_demo(settings, listener, duration)


@app.command()
def feed(
    config: Config = None, bootstrap_servers: Servers = None, duration: Duration = None
) -> None:
    """Send the demo's invented posts to the input Kafka topic, creating it if need be."""
    from streamsent.demo.feeding import feed_kafka, until_stopped
    from streamsent.demo.sample import TOPICS
    from streamsent.service.loop import run_until_signal
    from streamsent.settings import load_settings

    kafka = load_settings(config, {"kafka.bootstrap_servers": bootstrap_servers}).kafka
    print(f"Sending invented posts about {', '.join(TOPICS)} to {kafka.input}", file=sys.stderr)
    run_until_signal(lambda stop: until_stopped(feed_kafka(kafka), stop, duration))
