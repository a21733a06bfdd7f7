"""The command that scores models on labelled posts."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from streamsent.cli.app import Config, app
from streamsent.cli.reading import LabelledInputs, reads_files
from streamsent.cli.train import Training
from streamsent.errors import UsageError

if TYPE_CHECKING:
    from streamsent.training.evaluation import Predictions, Result
    from streamsent.training.evaluation_methods import Exam, Trainer


@app.command()
@reads_files
def evaluate(
    inputs: LabelledInputs,
    training: Training,
    models: Annotated[
        list[str] | None,
        Option(
            "--model", metavar="DIR", help="A folder, maxent or naive-bayes. Repeat to compare."
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also write an HTML page with plots and mistakes.")
    ] = None,
    vader: Annotated[bool, Option("--vader", help="Score VADER beside it.")] = False,
    textblob: Annotated[bool, Option("--textblob", help="Score TextBlob beside it.")] = False,
    folds: Annotated[
        int | None, Option(min=2, metavar="K", help="Cross-validate training on these posts.")
    ] = None,
    config: Config = None,
) -> None:
    """Score models on labelled posts. With --folds, it takes the flags of train."""
    from streamsent.model import Model, load_model
    from streamsent.settings import load_settings
    from streamsent.text import Topics
    from streamsent.training import without_repeats
    from streamsent.training.evaluation import measure
    from streamsent.training.evaluation_methods import Exam
    from streamsent.training.evaluation_tables import notes

    settings = load_settings(config)
    if not folds and training != Training(classes=training.classes):
        raise UsageError(
            "flags that say what to train, such as --algorithm and --from, need --folds"
        )
    if report:
        _check_target(report, inputs.paths)
    paths: list[str | None] = [*models] if models else [] if folds else [settings.model.path]
    loaded = {path: load_model(path) for path in paths}
    topics = Topics(settings.topics)
    fitter = training.fitter(topics)

    def fit(texts: list[str], labels: list[str], held_out: list[str]) -> Model:
        return fitter(*without_repeats(texts, labels, held_out, training.keep_repeats))

    exam = Exam.of(*inputs.labelled(settings.fields), polar=training.classes == 2, topics=topics)
    methods = [_cross_validate(exam, fit, folds)] if folds else []
    methods += [exam.by_model(model, path) for path, model in loaded.items()]
    methods += [exam.by_vader()] if vader else []
    methods += [exam.by_textblob()] if textblob else []
    entries = [(each, measure(exam.truth, each)) for each in methods]

    first, *others = results = [result for _, result in entries]
    if as_json:
        print(json.dumps(asdict(first) | {"others": list(map(asdict, others))}, allow_nan=False))
    else:
        _show(results)
    for note in notes(exam, entries):
        print(note, file=sys.stderr)
    if report:
        from streamsent.training.evaluation_report import render

        sources = [path.name if str(path) != "-" else "stdin" for path in inputs.paths]
        page = render(exam, entries, sources, settings.privacy.omit_text)
        report.write_text(page, "utf-8", errors="replace")
        print(f"Wrote {report}", file=sys.stderr)


def _check_target(report: Path, sources: list[Path]) -> None:
    if report.is_dir() or not report.parent.is_dir():
        raise UsageError(f"--report: {report} must name a file in a folder that exists")
    if report.exists() and any(path.exists() and report.samefile(path) for path in sources):
        raise UsageError(f"--report would overwrite the posts in {report}")


def _cross_validate(exam: "Exam", trainer: "Trainer", folds: int) -> "Predictions":
    from rich.console import Console
    from rich.progress import Progress

    hidden = not sys.stderr.isatty()
    with Progress(console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task(f"Training on {folds} folds", total=folds)
        return exam.by_cross_validation(trainer, folds, lambda: bar.advance(task))


def _show(results: "list[Result]") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from streamsent.training import evaluation_tables as tables

    # In a pipe nothing is wrapped, so that a row stays a line.
    width = None if sys.stdout.isatty() else 10_000
    console = Console(markup=False, emoji=False, highlight=False, width=width)

    def show(content: tables.Table) -> None:
        name, *others = content.header
        numbers = (Column(heading, justify="right", overflow="fold") for heading in others)
        table = Table(Column(name, overflow="fold"), *numbers, box=None, pad_edge=False)
        for row in content.rows:
            table.add_row(*row)
        console.print(table)

    show(tables.summary(results))
    for result in results:
        alias = f" ({result.model})" if result.model not in (None, result.name) else ""
        console.print(f"\n{result.name}{alias}", style="bold underline")
        show(tables.by_class(result))
        console.print()
        show(tables.confusion(result))
