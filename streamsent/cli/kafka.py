"""Commands that talk to Kafka."""

import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from streamsent.cli.app import Config, ModelFlag, Servers, app
from streamsent.cli.reading import Inputs, reads_files
from streamsent.errors import StreamsentError


@app.command()
def run(config: Config = None, bootstrap_servers: Servers = None, model: ModelFlag = None) -> None:
    """Run the service: posts in; labelled posts, windows and shifts out."""
    from streamsent.settings import load_settings

    flags = {"kafka.bootstrap_servers": bootstrap_servers, "model.path": model}
    settings = load_settings(config, flags)

    from streamsent.service.app import serve
    from streamsent.service.loop import run_until_signal

    run_until_signal(partial(serve, settings))


@app.command()
def check(
    config: Config = None, bootstrap_servers: Servers = None, model: ModelFlag = None
) -> None:
    """Test the settings, connection and permissions, and sample the input. Writes nothing."""
    from streamsent.service import check, loop
    from streamsent.settings import load_settings

    flags = {"kafka.bootstrap_servers": bootstrap_servers, "model.path": model}
    loop.run(check.check(load_settings(config, flags), print))


@app.command()
@reads_files
def publish(
    inputs: Inputs,
    config: Config = None,
    bootstrap_servers: Servers = None,
    retime: Annotated[bool, typer.Option("--retime", help="Date the posts now.")] = False,
    rate: Annotated[
        float | None, typer.Option(metavar="N", min=0.001, help="Messages a second.")
    ] = None,
) -> None:
    """Send files of posts to the input Kafka topic, creating it if need be."""
    from streamsent.service import loop
    from streamsent.service.publish import publish_batches
    from streamsent.settings import load_settings

    settings = load_settings(config, {"kafka.bootstrap_servers": bootstrap_servers})
    batches = inputs.batches(settings.fields)
    sent = loop.run(publish_batches(settings.kafka, batches, retime, rate))
    print(f"{sent:,} messages sent to {settings.kafka.input}", file=sys.stderr)


@app.command()
def broker(
    config: Config = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65_535)] = 9092,
    data_dir: Annotated[
        Path | None, typer.Option(metavar="D", help="Keep the data here. Default: discard it.")
    ] = None,
) -> None:
    """Run a local Apache Kafka on loopback until stopped. It is for trials, not for production."""
    from streamsent.demo.broker import Broker

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        folder = data_dir or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kafka = stack.enter_context(Broker(folder, port))
        print(f"Kafka is listening on {kafka.address}. Ctrl-C stops it.", file=sys.stderr)
        raise StreamsentError(f"Kafka stopped with status {kafka.process.wait()}")
