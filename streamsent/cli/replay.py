"""The `replay` command."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from streamsent.cli.app import Config, ModelFlag, app
from streamsent.cli.reading import Inputs, reads_files
from streamsent.errors import StreamsentError


@app.command()
@reads_files
def replay(
    inputs: Inputs,
    config: Config = None,
    model: ModelFlag = None,
    shifts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the shifts that would have fired.")
    ] = None,
) -> None:
    """Write the final windows of recorded posts, with no Kafka."""
    from streamsent.labelling import Labeller
    from streamsent.model import load_model
    from streamsent.records import encode_lines
    from streamsent.replay import replay
    from streamsent.settings import load_settings

    settings = load_settings(config, {"model.path": model})
    labeller = Labeller(load_model(settings.model.path), settings)
    batches = (batch.posts for batch in inputs.batches(settings.fields))
    result = replay(batches, labeller, settings, time.time())
    if result.undated and not result.posts:
        raise StreamsentError("no post has a time: name its column or field with --time-column")
    if shifts:
        shifts.write_bytes(encode_lines(result.aggregator.shifts))
    for windows in result.aggregator.publish(revision=1):
        sys.stdout.buffer.write(encode_lines(windows))
    left_out = f"; {result.undated:,} without a time were left out" if result.undated else ""
    print(f"{result.posts:,} posts replayed{left_out}", file=sys.stderr)
