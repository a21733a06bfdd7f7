"""The Typer application, and the options that commands share."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Live brand sentiment: labelled posts, exact rolling windows and shift alerts.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Typer's tracebacks show local variables, which hold secrets and post text.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Config = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", envvar="STREAMSENT_CONFIG", help="YAML settings."),
]
ModelFlag = Annotated[
    str | None,
    typer.Option("--model", metavar="DIR", help="A model folder, or maxent or naive-bayes."),
]
Servers = Annotated[
    str | None,
    typer.Option("--bootstrap-servers", metavar="HOST:PORT", help="The Kafka brokers."),
]
