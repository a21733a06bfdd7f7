"""Results as tables and notes, which the terminal and the report both show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from streamsent.model import CLASSES
from streamsent.training.evaluation import LABELS, Predictions, Result
from streamsent.training.evaluation_methods import Exam


class Table(NamedTuple):
    """The first cell of each row names it."""

    header: list[str]
    rows: list[list[str]]


def _percent(share: float | None, sign: str = "") -> str:
    return "-" if share is None else f"{100 * share:{sign}z.1f}"


def _ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _headlines(result: Result) -> dict[str, str]:
    margin = _percent(result.macro_recall_margin)
    return {
        "macro recall %": f"{_percent(result.macro_recall)} ±{margin}",
        "macro F1 %": _percent(result.macro_f1),
        "accuracy %": _percent(result.accuracy),
        "AUC": _ratio(result.auc),
        "calibration error": _ratio(result.ece),
        "worst share error, points": _percent(result.share_error),
        f"net sentiment (truly {_percent(result.true_net_sentiment, '+')})": _percent(
            result.net_sentiment, "+"
        ),
        "its error, points": _percent(result.net_sentiment_error, "+"),
        "unscored posts": f"{result.unscored:,}",
    }


def summary(results: Sequence[Result]) -> Table:
    columns = [_headlines(result) for result in results]
    return Table(
        [f"{results[0].posts:,} posts", *(result.name for result in results)],
        [[measure, *(column[measure] for column in columns)] for measure in columns[0]],
    )


def by_class(result: Result) -> Table:
    header = ["class", "posts", "precision", "recall", "F1", "AUC", "true %", "labelled %"]
    rows = [
        [
            name,
            f"{each.posts:,}",
            *map(_percent, (each.precision, each.recall, each.f1)),
            _ratio(each.auc),
            *map(_percent, (each.true_share, each.predicted_share)),
        ]
        for name, each in result.classes.items()
    ]
    return Table(header, rows)


def confusion(result: Result) -> Table:
    rows = [[name, *(f"{n:,}" for n in row.values())] for name, row in result.confusion.items()]
    return Table(["truth ↓ label →", *LABELS], rows)


def notes(exam: Exam, entries: Sequence[tuple[Predictions, Result]]) -> Iterator[str]:
    """What a reader must know to take the figures rightly."""
    sizes = dict(zip(CLASSES, np.bincount(exam.truth, minlength=len(CLASSES)), strict=True))
    if exam.polar:
        del sizes["neutral"]
        yield "Neutral posts are left out, and every post is labelled negative or positive."
    if missing := [name for name, size in sizes.items() if not size]:
        yield (
            f"No post is {' or '.join(missing)}: the means cover the other classes, and such a "
            f"label is a miss.{' --classes 2 rules it out.' * (missing == ['neutral'])}"
        )
    for predictions, result in entries:
        if predictions.model and sizes.get("neutral") and len(predictions.model.classes) == 2:
            yield (
                f"{result.name} has no neutral class, so it misses every neutral post. "
                "--classes 2 leaves those out."
            )
        if result.unscored:
            yield (
                f"{result.name} found nothing to read in {result.unscored:,} of the posts, "
                "which count as misses."
            )
        if result.fold_macro_recalls:
            recalls = ", ".join(map(_percent, result.fold_macro_recalls))
            yield f"Macro recall in each fold: {recalls}."
