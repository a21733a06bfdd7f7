"""The `replay` command."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from streamsent.cli.app import Config, ModelFlag, app
from streamsent.cli.reading import Inputs, reads_files
from streamsent.errors import StreamsentError, UsageError


@app.command()
@reads_files
def replay(
    inputs: Inputs,
    config: Config = None,
    model: ModelFlag = None,
    shifts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the shifts that would have fired.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="F.html", help="Write the dashboard as one file.")
    ] = None,
) -> None:
    """Write the final windows of recorded posts, with no Kafka."""
    from streamsent.labelling import Labeller
    from streamsent.model import load_model
    from streamsent.records import encode_lines
    from streamsent.replay import replay
    from streamsent.settings import load_settings
    from streamsent.trends.summary import summarise

    settings = load_settings(config, {"model.path": model})
    _check_outputs([path for path in (shifts, report) if path], inputs.paths)
    if report:
        from streamsent.dashboard.document import chart_library
        from streamsent.dashboard.report import report_on

        chart_library()
    labeller = Labeller(load_model(settings.model.path), settings)
    batches = (batch.posts for batch in inputs.batches(settings.fields))
    result = replay(batches, labeller, settings, time.time())
    if result.undated and not result.posts:
        raise StreamsentError("no post has a time: name its column or field with --time-column")
    if shifts:
        shifts.write_bytes(encode_lines(result.aggregator.shifts))
        print(summarise(result.aggregator.shifts), end="\n\n", file=sys.stderr)
    if report:
        names = ["standard input" if path.name == "-" else path.name for path in inputs.paths]
        report.write_bytes(report_on(result.aggregator, names).encode())
    for windows in result.aggregator.publish(revision=1):
        sys.stdout.buffer.write(encode_lines(windows))
    left_out = f"; {result.undated:,} without a time were left out" if result.undated else ""
    print(f"{result.posts:,} posts replayed{left_out}", file=sys.stderr)


def _check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    """Fails before the long work, and leaves the files as they were."""
    used = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in used:
            raise UsageError(f"{path} is given twice, and would be overwritten")
        used.add(path.resolve())
        try:
            is_new = not path.exists()
            if not path.is_fifo():
                path.open("ab").close()
            if is_new:
                path.resolve().unlink()
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from None
