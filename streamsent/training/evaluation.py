"""How right a set of predictions is: post by post, and in the shares that a dashboard shows."""

from dataclasses import dataclass

import numpy as np
from sklearn import metrics

from streamsent.model import CLASSES, UNSCORED, Model
from streamsent.text.compiling import Array

LABELS = (*CLASSES, UNSCORED)
NEGATIVE, NEUTRAL, POSITIVE, NO_GUESS = range(len(LABELS))

_CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Predictions:
    """`guesses` are positions in LABELS. `scores` has a column for each of CLASSES.

    A model's scores are probabilities. A lexicon has no `model`, and its scores only rank posts.
    """

    name: str
    guesses: Array
    scores: Array
    model: Model | None = None
    folds: Array | None = None


@dataclass(frozen=True)
class ClassResult:
    """None stands for what cannot be measured, such as the recall of a class with no posts."""

    posts: int
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None
    true_share: float
    predicted_share: float | None


@dataclass(frozen=True)
class Bin:
    """Posts that were labelled with about the same confidence."""

    posts: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Result:
    """docs/evaluation.md defines each field. `confusion[truth][guess]` is a number of posts."""

    name: str
    model: str | None
    posts: int
    unscored: int
    accuracy: float
    macro_recall: float
    macro_recall_margin: float
    macro_f1: float
    auc: float | None
    ece: float | None
    share_error: float | None
    true_net_sentiment: float
    net_sentiment: float | None
    net_sentiment_error: float | None
    classes: dict[str, ClassResult]
    confusion: dict[str, dict[str, int]]
    calibration: list[Bin]
    fold_macro_recalls: list[float] | None


def measure(truth: Array, predictions: Predictions) -> Result:
    """An unscored post is a miss, and has no part in AUC, calibration or the predicted shares."""
    guesses, model, folds = predictions.guesses, predictions.model, predictions.folds
    scored = guesses != NO_GUESS
    confusion = metrics.confusion_matrix(truth, guesses, labels=range(len(LABELS)))[:NO_GUESS]
    precision, recall, f1, sizes = metrics.precision_recall_fscore_support(
        truth, guesses, labels=range(NO_GUESS), zero_division=np.nan
    )
    present = sizes > 0
    f1[~present] = np.nan
    aucs = np.array([_auc(truth[scored] == c, predictions.scores[scored, c]) for c in range(3)])
    true_shares = sizes / len(truth)
    shares = confusion.sum(axis=0)[:NO_GUESS] / (scored.sum() or np.nan)
    true_net, net = (each[POSITIVE] - each[NEGATIVE] for each in (true_shares, shares))
    bins = []
    if model:
        bins = _calibration(predictions.scores[scored].max(axis=1), (truth == guesses)[scored])
    gaps = [each.posts * abs(each.confidence - each.accuracy) for each in bins]
    by_class = np.column_stack([precision, recall, f1, aucs, true_shares, shares])
    return Result(
        name=predictions.name,
        model=model.name if model and folds is None else None,
        posts=len(truth),
        unscored=int((~scored).sum()),
        accuracy=float(metrics.accuracy_score(truth, guesses)),
        macro_recall=macro_recall(truth, guesses),
        macro_recall_margin=_margin(confusion.diagonal()[present], sizes[present]),
        macro_f1=float(f1[present].mean()),
        auc=None if np.isnan(aucs).all() else float(np.nanmean(aucs)),
        ece=sum(gaps) / int(scored.sum()) if bins else None,
        share_error=_known(np.abs(shares - true_shares).max()),
        true_net_sentiment=float(true_net),
        net_sentiment=_known(net),
        net_sentiment_error=_known(net - true_net),
        classes={
            name: ClassResult(int(size), *map(_known, row))  # type: ignore[arg-type]
            for name, size, row in zip(CLASSES, sizes, by_class, strict=True)
        },
        confusion={
            name: dict(zip(LABELS, row, strict=True))
            for name, row in zip(CLASSES, confusion.tolist(), strict=True)
        },
        calibration=bins,
        fold_macro_recalls=None
        if folds is None
        else [macro_recall(truth[folds == k], guesses[folds == k]) for k in np.unique(folds)],
    )


def macro_recall(truth: Array, guesses: Array) -> float:
    """The mean recall of the classes that have posts."""
    return float(metrics.recall_score(truth, guesses, labels=np.unique(truth), average="macro"))


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _auc(members: Array, scores: Array) -> float:
    is_defined = members.any() and not members.all()
    return float(metrics.roc_auc_score(members, scores)) if is_defined else np.nan


def _margin(hits: Array, sizes: Array) -> float:
    """Half of a 95% interval. Two more hits and misses keep it honest for small classes."""
    rates = (hits + 2) / (sizes + 4)
    return float(1.96 * np.sqrt(np.sum(rates * (1 - rates) / (sizes + 4))) / len(sizes))


def _calibration(confidence: Array, right: Array) -> list[Bin]:
    places = np.minimum(confidence * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
    bins = (places == place for place in np.unique(places))
    return [Bin(int(b.sum()), float(confidence[b].mean()), float(right[b].mean())) for b in bins]
