"""Softmax regression for what scikit-learn's cannot take: soft targets, and a model to start from.

With hard targets and neither, it finds the weights that LogisticRegression does.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from streamsent.text.compiling import Array
from streamsent.training.sharing import Shared


def fit_softmax(
    matrix: Any,
    targets: Array,
    sample_weight: Array | None = None,
    c: float = 1.0,
    shared: Sequence[Shared] = (),
    offsets: Array | float = 0.0,
    iterations: int = 200,
    fit_bias: bool = True,
    on_iteration: Callable[[], object] = lambda: None,
) -> tuple[Array, Array]:
    """Weights (a row for each column of `matrix`, with `shared` folded in) and biases.

    `targets` holds each text's class probabilities. `offsets` is added to the logits: given
    another model's, the result is the smallest change to that model that fits the texts.
    """
    terms, classes = matrix.shape[1], targets.shape[1]
    counts = np.ones(len(targets)) if sample_weight is None else np.asarray(sample_weight, float)
    total, wanted = counts.sum(), targets * counts[:, None]
    edges = np.cumsum([1, terms, *(block.values.shape[1] for block in shared)])
    # Adding a constant to every logit changes nothing, so one dimension need not be searched.
    basis = np.linalg.svd(np.eye(classes) - 1 / classes)[2][:-1]
    # Common terms curve the loss far more than rare ones; evening that out saves most iterations.
    curvature = matrix.power(2).T @ counts
    curvatures = [
        [total],
        curvature,
        *(_squared(b.values).T @ curvature[b.columns] for b in shared),
    ]
    scales = 1 / np.sqrt(0.1 * np.concatenate(curvatures) + 1 / c)[:, None]
    scales[0] *= fit_bias

    def unpack(point: Array) -> tuple[Array, Array, Array]:
        parameters = point.reshape(-1, classes - 1) * scales
        bias, weights, *others = np.split(parameters.astype(np.float32), edges[:-1])
        for block, other in zip(shared, others, strict=True):
            weights[block.columns] += block.values @ other
        return parameters, weights, bias[0]

    def loss(point: Array) -> tuple[float, Array]:
        parameters, weights, bias = unpack(point)
        logs = log_softmax((matrix @ weights + bias) @ basis + offsets, axis=1)
        errors = ((np.exp(logs) * wanted.sum(1, keepdims=True) - wanted) @ basis.T).astype("f4")
        slopes = matrix.T @ errors
        of_shared = (block.values.T @ slopes[block.columns] for block in shared)
        gradient = np.concatenate([errors.sum(0, np.float64)[None], slopes, *of_shared])
        gradient[1:] += parameters[1:] / c
        penalty = np.vdot(parameters[1:], parameters[1:]) / (2 * c)
        return penalty - np.vdot(wanted, logs), (gradient * scales).ravel()

    result = minimize(
        loss,
        np.zeros(edges[-1] * (classes - 1)),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: on_iteration(),
        options={"maxiter": iterations, "ftol": 1e-7},
    )
    _, weights, bias = unpack(result.x)
    return weights @ basis, bias @ basis


def _squared(values: Any) -> Any:
    return values**2 if isinstance(values, np.ndarray) else values.power(2)
