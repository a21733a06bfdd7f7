"""scikit-learn's linear classifiers, each reduced to weights and biases for the one scorer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import LinearSVC

from streamsent.text.compiling import Array


@dataclass(frozen=True)
class Algorithm:
    """`defaults` are the vectorizer options that suit it; `needs`, those it cannot do without."""

    estimator: Callable[[float], Any]
    c: float
    is_calibrated: bool = False
    shares_subwords: bool = False
    defaults: Mapping[str, Any] = field(default_factory=dict)
    needs: Mapping[str, Any] = field(default_factory=dict)


_COUNTED = {"weighting": "counts", "normalise": False, "pieces": False}
_PRESENT = _COUNTED | {"weighting": "binary", "contrast": 1.0, "backoff": False}

# Naive Bayes takes 1/c as its smoothing, so that a larger c always trusts the data more.
ALGORITHMS = {
    "maxent": Algorithm(
        lambda c: LogisticRegression(C=c, solver="newton-cg", tol=1e-5),
        c=1.0,
        is_calibrated=True,
        shares_subwords=True,
    ),
    # On sparse rows the dual solver is the quicker one, even when they outnumber the terms.
    "svm": Algorithm(
        lambda c: LinearSVC(C=c, dual=True, random_state=0), c=0.1, shares_subwords=True
    ),
    "naive-bayes": Algorithm(lambda c: MultinomialNB(alpha=1 / c), c=1.0, defaults=_COUNTED),
    "binarised-nb": Algorithm(
        lambda c: MultinomialNB(alpha=1 / c),
        c=1.0,
        defaults=_COUNTED,
        needs={"weighting": "binary"},
    ),
    "bernoulli-nb": Algorithm(lambda c: BernoulliNB(alpha=1 / c), c=1.0, needs=_PRESENT),
}


def linear_form(estimator: Any) -> tuple[Array, Array]:
    """Weights (terms by classes) and biases whose softmax is a fitted estimator's probabilities."""
    if isinstance(estimator, BernoulliNB):
        absent = np.log1p(-np.exp(estimator.feature_log_prob_))
        weights = estimator.feature_log_prob_ - absent
        bias = estimator.class_log_prior_ + absent.sum(axis=1)
    elif isinstance(estimator, MultinomialNB):
        weights, bias = estimator.feature_log_prob_, estimator.class_log_prior_
    else:
        weights, bias = estimator.coef_, estimator.intercept_
    if len(bias) == 1:  # With two classes, scikit-learn keeps only their difference.
        weights, bias = np.vstack([0 * weights, weights]), np.array([0.0, bias[0]])
    return (weights - weights.mean(axis=0)).T, bias - bias.mean()
