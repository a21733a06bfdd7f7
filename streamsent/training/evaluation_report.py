"""One HTML file that needs nothing else: tables, plots, strongest terms and worst mistakes."""

import base64
import io
from collections.abc import Sequence
from dataclasses import astuple
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_curve

from streamsent.errors import needs_extra
from streamsent.model import CLASSES, Model
from streamsent.training import evaluation_tables as tables
from streamsent.training.evaluation import NO_GUESS, Predictions, Result
from streamsent.training.evaluation_methods import Exam

with needs_extra("train"):
    import jinja2
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN = 20
_COLOURS = {"negative": "#c8451f", "neutral": "#6b7280", "positive": "#0b7aa8"}


class Mistake(NamedTuple):
    truth: str
    guess: str
    confidence: float
    text: str


def render(
    exam: Exam,
    entries: Sequence[tuple[Predictions, Result]],
    sources: Sequence[str],
    omit_text: bool = False,
) -> str:
    sections = [
        {
            "result": result,
            "tables": [tables.by_class(result), tables.confusion(result)],
            "plots": _plots(exam, predictions, result),
            "terms": strongest_terms(exam, predictions.model) if predictions.model else {},
            "mistakes": [] if omit_text else worst_mistakes(exam, predictions),
        }
        for predictions, result in entries
    ]
    page = (files(__package__) / "evaluation_report.html").read_text("utf-8")
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return pages.from_string(page).render(
        sources=sources,
        summary=tables.summary([result for _, result in entries]),
        notes=tables.notes(exam, entries),
        sections=sections,
        colours=_COLOURS,
    )


def strongest_terms(exam: Exam, model: Model) -> dict[str, list[tuple[str, float]]]:
    """Of the terms in these posts, those that put each class furthest ahead of the next."""
    occurs = np.zeros(len(model.weights), bool)
    for _, terms in model.features.vectors(exam.texts, exam.topics):
        occurs[terms["column"]] = True
    columns = np.flatnonzero(occurs)
    weights = model.weights[columns] * model.features.idf[columns, None]
    strongest = {}
    for place, name in enumerate(model.classes):
        leads = weights[:, place] - np.delete(weights, place, axis=1).max(axis=1)
        best = np.argsort(-leads, kind="stable")[: min(_SHOWN, (leads > 0).sum())]
        names = model.features.names(columns[best])
        strongest[name] = list(zip(names, leads[best].tolist(), strict=True))
    return strongest


def worst_mistakes(exam: Exam, predictions: Predictions) -> list[Mistake]:
    """The posts whose wrong label most outscored the right one, each text once."""
    guesses, scores = predictions.guesses, predictions.scores
    wrong = np.flatnonzero((guesses != exam.truth) & (guesses != NO_GUESS))
    excess = scores[wrong, guesses[wrong]] - scores[wrong, exam.truth[wrong]]
    worst: dict[str, Mistake] = {}
    for post in wrong[np.argsort(-excess, kind="stable")]:
        text, truth, guess = exam.texts[post], exam.truth[post], guesses[post]
        worst.setdefault(text, Mistake(CLASSES[truth], CLASSES[guess], scores[post, guess], text))
        if len(worst) == _SHOWN:
            break
    return list(worst.values())


def _plots(exam: Exam, predictions: Predictions, result: Result) -> dict[str, str]:
    """Each plot's caption and its picture. No text of the user's goes into one."""
    plots = {"Share of each class: the truth (pale) and the labels": _shares(result)}
    if result.auc is not None:
        plots["ROC curve of each class against the rest"] = _roc(exam, predictions, result)
    if result.calibration:
        plots["Calibration: honest probabilities lie on the diagonal"] = _reliability(result)
    return {caption: _as_address(axes) for caption, axes in plots.items()}


def _axes(**settings: Any) -> Axes:
    axes: Axes = Figure(figsize=(3.6, 3.2), layout="constrained").add_subplot(**settings)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _square(xlabel: str, ylabel: str) -> Axes:
    axes = _axes(xlabel=xlabel, ylabel=ylabel, xlim=(0, 1.02), ylim=(0, 1.02))
    axes.plot([0, 1], [0, 1], ":", color="#999")
    return axes


def _shares(result: Result) -> Axes:
    axes = _axes(ylabel="% of posts", xticks=range(len(CLASSES)), xticklabels=CLASSES)
    for place, (name, each) in enumerate(result.classes.items()):
        for shift, share, alpha in (-0.2, each.true_share, 0.35), (0.2, each.predicted_share, 1):
            bar = axes.bar(place + shift, 100 * (share or 0), 0.4, color=(_COLOURS[name], alpha))
            axes.bar_label(bar, fmt="%.0f")
    return axes


def _roc(exam: Exam, predictions: Predictions, result: Result) -> Axes:
    axes, scored = _square("false positive rate", "recall"), predictions.guesses != NO_GUESS
    for place, (name, each) in enumerate(result.classes.items()):
        if each.auc is not None:
            curve = roc_curve(exam.truth[scored] == place, predictions.scores[scored, place])
            axes.plot(*curve[:2], color=_COLOURS[name], label=f"{name} {each.auc:.3f}")
    axes.legend(frameon=False, loc="lower right")
    return axes


def _reliability(result: Result) -> Axes:
    axes = _square("probability of the label given", "share that was right")
    posts, confidence, accuracy = np.array(list(map(astuple, result.calibration))).T
    axes.plot(confidence, accuracy, color="#222", linewidth=1)
    axes.scatter(
        confidence, accuracy, s=10 + 300 * posts / posts.sum(), color="#222", clip_on=False
    )
    return axes


def _as_address(axes: Axes) -> str:
    axes.figure.savefig(picture := io.BytesIO(), format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
