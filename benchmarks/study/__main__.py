"""Repeats the published experiments, and prints a Markdown table for each.

    python -m benchmarks.study DATA_DIR [--only EXPERIMENT ...] [--cache DIR]

docs/study.md lists the files that DATA_DIR must hold.
"""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.study.experiments import EXPERIMENTS, Trial
from benchmarks.study.running import Outcome, runner
from streamsent.errors import MissingExtra


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.2f}"


def cells(trial: Trial, outcome: Outcome) -> dict[str, str]:
    return {
        "data": trial.data,
        "method": trial.name,
        "published": f"{trial.published:g}" if trial.published else "",
        "accuracy": percent(outcome.accuracy),
        "macro recall": percent(outcome.macro_recall),
        "AUC": f"{outcome.auc:.3f}" if outcome.auc else "",
        "with a negator": percent(outcome.negated),
        "polar only": percent(outcome.polar),
        "terms": f"{outcome.terms:,}" if outcome.terms else "",
        "learnt from": f"{outcome.learnt_from:,}" if outcome.learnt_from else "",
        "tested on": f"{outcome.tested_on:,}",
        "note": outcome.note,
    }


def table(trials: Iterable[Trial], outcome_of: Callable[[Trial], Outcome]) -> str:
    rows = []
    for trial in trials:
        try:
            rows.append(cells(trial, outcome_of(trial)))
        except MissingExtra as error:
            rows.append({"data": trial.data, "method": trial.name, "note": f"NOT RUN: {error}"})
    columns = [name for name in max(rows, key=len) if any(row.get(name) for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description="Repeat the published experiments.")
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS)
    parser.add_argument(
        "--cache", type=Path, default=Path("build/study"), help="delete it to start afresh"
    )
    arguments = parser.parse_args()
    outcome_of = runner(arguments.data, arguments.cache)
    try:
        for name in arguments.only:
            print(f"## {name}\n\n{table(EXPERIMENTS[name], outcome_of)}\n", flush=True)
    except FileNotFoundError as error:
        sys.exit(f"{error.filename} is missing: docs/study.md lists the data that the study needs")


if __name__ == "__main__":
    main()
