"""From labelled texts to a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.model_selection import StratifiedKFold

from streamsent.errors import StreamsentError, UsageError
from streamsent.model import Model
from streamsent.text.compiling import Array
from streamsent.training.algorithms import ALGORITHMS, linear_form
from streamsent.training.examples import FEWEST_IN_A_CLASS, classes_of, encode, row_weights
from streamsent.training.sharing import subwords
from streamsent.training.vectorizer import TweetVectorizer

STAGES = ("Counting terms", "Weighing terms", "Fitting", "Calibrating")

_FEW_TEXTS = 2_000  # Below this, a word that is seen once is still worth knowing.
_MOST_CELLS_FOR_SUBWORDS = 4_000_000  # They add little to more data, and triple its size.
_ENOUGH_TO_CALIBRATE = 10_000


@dataclass(frozen=True)
class Recipe:
    """What to train. None leaves a choice to the algorithm or the data.

    c: how far the data is trusted; smaller values give smaller weights.
    classes: 3, or 2 to leave neutral out.
    subwords: words share the weights of their character n-grams (MaxEnt and SVM).
    calibrate: scales Naive Bayes and SVM scores into honest probabilities.
    vectorizer: options for TweetVectorizer.
    """

    algorithm: str = "maxent"
    c: float | None = None
    classes: int | None = None
    balance: bool = True
    subwords: bool | None = None
    calibrate: bool = True
    languages: Sequence[str] = ("en",)
    vectorizer: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise UsageError(f"the algorithm must be one of {', '.join(ALGORITHMS)}")
        algorithm = ALGORITHMS[self.algorithm]
        for option, needed in algorithm.needs.items():
            if (given := self.vectorizer.get(option, needed)) != needed:
                raise UsageError(f"{self.algorithm} cannot be trained with {option} set to {given}")
        if self.subwords and not algorithm.shares_subwords:
            raise UsageError(f"{self.algorithm} cannot be trained with subwords")
        if self.c is not None and not 0 < self.c < np.inf:
            raise UsageError("c must be a number above 0")


def train(
    texts: Sequence[str],
    labels: Sequence[str],
    recipe: Recipe | None = None,
    on_stage: Callable[[str], object] = lambda _: None,
) -> Model:
    """Fits a new model with scikit-learn. `on_stage` is told as each of STAGES begins."""
    recipe = recipe or Recipe()
    algorithm = ALGORITHMS[recipe.algorithm]
    classes = classes_of(labels, recipe.classes)
    texts, numbers = encode(texts, labels, classes)
    counts = row_weights(numbers, recipe.balance)

    on_stage(STAGES[0])
    options: dict[str, Any] = {"min_count": 1 if len(texts) < _FEW_TEXTS else 2}
    options |= {**algorithm.defaults, **recipe.vectorizer, **algorithm.needs}
    try:
        vectorizer = TweetVectorizer(**options).fit(texts, numbers)
    except ValueError as error:
        raise StreamsentError(f"cannot train: {error}") from None
    on_stage(STAGES[1])
    features, matrix = vectorizer.features_, vectorizer.transform(texts)

    on_stage(STAGES[2])
    is_small = algorithm.shares_subwords and matrix.nnz < _MOST_CELLS_FOR_SUBWORDS
    identity = sparse.identity(matrix.shape[1], np.float32, "csc")
    # Each term's row of `spread` is the term itself, then the features that it shares.
    spread = identity.tocsr()
    if is_small if recipe.subwords is None else recipe.subwords:
        blocks = (identity[:, block.columns] @ block.values for block in subwords(features))
        spread = sparse.hstack([identity, *blocks], "csr")
        matrix = matrix @ spread

    def fit(rows: Array | slice) -> tuple[Array, Array]:
        estimator = algorithm.estimator(recipe.c or algorithm.c)
        return linear_form(estimator.fit(matrix[rows], numbers[rows], sample_weight=counts[rows]))

    weights, bias = fit(slice(None))
    if recipe.calibrate and not algorithm.is_calibrated:
        on_stage(STAGES[3])
        rows, logits = held_out_logits(fit, matrix, numbers)
        scale, shift = calibration(logits, np.eye(len(classes))[numbers[rows]], counts[rows])
        weights, bias = scale * weights, scale * bias + shift
    return Model(features, classes, spread @ weights, bias, recipe.languages, recipe.algorithm)


def held_out_logits(
    fit: Callable[[Array], tuple[Array, Array]], matrix: Any, numbers: Array
) -> tuple[Array, Array]:
    """Some rows, and their logits from fits that did not see them. Large data needs one fold."""
    folds = StratifiedKFold(FEWEST_IN_A_CLASS, shuffle=True, random_state=0).split(matrix, numbers)
    needed = 1 + _ENOUGH_TO_CALIBRATE * FEWEST_IN_A_CLASS // len(numbers)
    rows, logits = [], []
    for seen, unseen in islice(folds, needed):
        weights, bias = fit(seen)
        rows.append(unseen)
        logits.append(matrix[unseen] @ weights + bias)
    return np.concatenate(rows), np.concatenate(logits)


def calibration(logits: Array, targets: Array, counts: Array) -> tuple[float, Array]:
    """The scale, and the shift for each class, that make these logits' softmax fit the targets."""
    # As in Platt's method, softened targets keep a few well-parted texts from giving certainty.
    softened = (len(targets) * targets + 1) / (len(targets) + targets.shape[1])
    wanted = softened * (counts / counts.sum())[:, None]
    unit = logits.std() or 1.0

    def loss(point: Array) -> float:
        return -float(np.vdot(wanted, log_softmax(point[0] * logits / unit + point[1:], axis=1)))

    bounds = [(0.05, None), *[(None, None)] * logits.shape[1]]  # Never turn the model upside down.
    best = minimize(loss, np.eye(len(bounds))[0], bounds=bounds).x
    return best[0] / unit, best[1:] - best[1:].mean()
