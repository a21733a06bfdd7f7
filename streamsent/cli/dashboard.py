"""The `dashboard` command."""

import sys
from functools import partial
from typing import Annotated

import typer

from streamsent.cli.app import Config, Servers, app

HOST, PORT = "127.0.0.1", 8050


@app.command()
def dashboard(
    config: Config = None,
    bootstrap_servers: Servers = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65_535)] = PORT,
    host: Annotated[
        str, typer.Option(metavar="H", help="Whoever can reach this address can read the posts.")
    ] = HOST,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A public host name that leads here. May be repeated."),
    ] = None,
) -> None:
    """Serve a live page, fed only by the service's output Kafka topics."""
    from streamsent.dashboard.document import chart_library
    from streamsent.dashboard.server import address, listen, serve
    from streamsent.service.loop import run_until_signal
    from streamsent.settings import load_settings

    settings = load_settings(config, {"kafka.bootstrap_servers": bootstrap_servers})
    chart_library()
    with listen(host, port) as listener:
        print(f"The dashboard is at {address(listener)}", file=sys.stderr)
        run_until_signal(partial(serve, settings.kafka, listener, [host, *(allow_host or [])]))
