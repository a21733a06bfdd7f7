"""The label command."""

import gc
import sys
from enum import StrEnum
from typing import Annotated

import typer

from streamsent.cli.app import Config, ModelFlag, app
from streamsent.cli.reading import Inputs, reads_files


class OutputFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


@app.command()
@reads_files
def label(
    inputs: Inputs,
    output_format: Annotated[
        OutputFormat, typer.Option("--format", help="JSON Lines, or CSV for a spreadsheet.")
    ] = OutputFormat.JSONL,
    model: ModelFlag = None,
    config: Config = None,
) -> None:
    """Label the posts in files or on stdin: one record a line, in input order."""
    from streamsent.labelling import Labeller
    from streamsent.model import load_model
    from streamsent.posts import spreadsheet
    from streamsent.settings import load_settings

    settings = load_settings(config, {"model.path": model})
    labeller = Labeller(load_model(settings.model.path), settings)
    # A batch makes thousands of lists and no cycles: looking for some would only cost time.
    gc.freeze()
    gc.set_threshold(100_000)
    out, as_csv = sys.stdout.buffer, output_format is OutputFormat.CSV
    if as_csv:
        out.write(spreadsheet.HEADER)
    for batch in inputs.batches(settings.fields):
        if batch.posts:
            labelled = labeller.label(batch.posts)
            out.write(spreadsheet.csv_rows(labelled.records) if as_csv else labelled.lines())
            out.flush()
    print(
        f"labelled {inputs.posts:,}, skipped {inputs.skipped:,}, rejected {inputs.rejected:,}",
        file=sys.stderr,
    )
