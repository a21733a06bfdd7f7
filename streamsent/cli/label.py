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
    from concurrent.futures import ThreadPoolExecutor

    from streamsent.labelling import Labeller
    from streamsent.model import load_model
    from streamsent.posts import Post, spreadsheet
    from streamsent.records import encode_lines
    from streamsent.settings import load_settings

    settings = load_settings(config, {"model.path": model})
    labeller = Labeller(load_model(settings.model.path), settings)
    # A batch makes thousands of lists and no cycles: looking for some would only cost time.
    gc.freeze()
    gc.set_threshold(100_000)
    out, as_csv = sys.stdout.buffer, output_format is OutputFormat.CSV
    if as_csv:
        out.write(spreadsheet.HEADER)

    def write(posts: list[Post]) -> None:
        records = labeller.label(posts).records
        out.write(spreadsheet.csv_rows(records) if as_csv else encode_lines(records))
        out.flush()

    # Scoring releases the GIL, so the next batch is read meanwhile. At the usual switch interval
    # the reader would finish that batch before the writer had begun.
    sys.setswitchinterval(0.0002)
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(out.flush)
        for batch in inputs.batches(settings.fields, with_bar=not out.isatty()):
            if batch.posts:
                written.result()
                written = writer.submit(write, batch.posts)
        written.result()
    print(
        f"labelled {inputs.posts:,}, skipped {inputs.skipped:,}, rejected {inputs.rejected:,}",
        file=sys.stderr,
    )
