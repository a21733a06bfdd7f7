"""What `train --from` gains from a few labelled posts of a new subject, and what it forgets.

    python -m benchmarks.adaptation DATA_DIR [--model DIR]

The model learns from airline tweets of the earlier days and is scored on the later ones, as a
user's would be. DATA_DIR is laid out as for the study (docs/study.md).
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.study.data import Examples, apart, read, read_rows
from streamsent.model import Model, load_model
from streamsent.training import adapt, train
from streamsent.training.evaluation import measure
from streamsent.training.evaluation_methods import Exam

SIZES = (100, 300, 1_000, 3_000)
DRAWS = 5
HEADER = (
    "model",
    "macro recall",
    "range",
    "accuracy",
    "net sentiment error",
    "TweetEval validation",
    "TweetEval test",
)


def split_by_time(folder: Path) -> tuple[Examples, Examples]:
    examples = read(folder, "eval/airline")
    order = np.argsort(
        [row["created_at"] for row in read_rows(folder, "eval/airline")], stable=True
    )
    split = apart(*map(examples.take, np.array_split(order, 2)))
    return split.train, split.test


def row(name: str, models: list[Model], exams: list[Exam]) -> list[str]:
    """Means over the models: all measures on the first exam, and macro recall on the others."""
    own, *others = ([measure(e.truth, e.by_model(model)) for model in models] for e in exams)
    recalls = [100 * result.macro_recall for result in own]
    return [
        name,
        f"{np.mean(recalls):.1f}",
        f"{min(recalls):.1f}-{max(recalls):.1f}" if len(models) > 1 else "",
        f"{100 * np.mean([result.accuracy for result in own]):.1f}",
        f"{100 * np.mean([result.net_sentiment_error for result in own]):+.1f}",
        *(f"{100 * np.mean([result.macro_recall for result in other]):.1f}" for other in others),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure what train --from gains and costs.")
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--model", help="the model to adapt; default: the bundled one")
    arguments = parser.parse_args()
    base = load_model(arguments.model)
    earlier, later = split_by_time(arguments.data)
    general = (read(arguments.data, f"eval/tweeteval_{part}") for part in ("val", "test"))
    exams = [examples.exam() for examples in (later, *general)]

    def show(cells: list[str] | tuple[str, ...]) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    print(f"Drawing from {len(earlier):,} earlier tweets, scoring on {len(later):,} later ones.\n")
    show(HEADER)
    show(["---"] * len(HEADER))
    show(row(base.name, [base], exams))
    random = np.random.default_rng(0)
    for size in SIZES:
        draws = [earlier.take(random.choice(len(earlier), size, False)) for _ in range(DRAWS)]
        show(row(f"adapted to {size:,}", [adapt(base, d.texts, d.labels) for d in draws], exams))
        show(row(f"trained on {size:,} alone", [train(d.texts, d.labels) for d in draws], exams))


if __name__ == "__main__":
    main()
