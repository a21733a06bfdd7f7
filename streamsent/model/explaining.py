"""Why a text got its score."""

from dataclasses import dataclass

import numpy as np

from streamsent.model.linear import UNSCORED, Model
from streamsent.text import Topics
from streamsent.text.batches import spell_out
from streamsent.text.compiling import Array
from streamsent.text.reading import END
from streamsent.text.terms import is_word, name_of
from streamsent.text.tokens import CASHTAG, HASHTAG, MENTION, REPOSTED
from streamsent.text.topics import NO_TOPICS

BASELINE = "(baseline)"

_SIGNS = {HASHTAG: "#", MENTION: "@", REPOSTED: "@", CASHTAG: "$"}
_POLARITY = {"negative": -1.0, "neutral": 0.0, "positive": 1.0}


@dataclass(frozen=True)
class Pull:
    """`weights` is what a term adds to each class's logit; `pull`, its share of the score."""

    term: str
    pull: float
    weights: dict[str, float]


@dataclass(frozen=True)
class Explanation:
    """`words` are the tokens as the model read them: masked, spelled out and negated."""

    model: str
    tokens: list[str]
    words: list[str]
    topics: list[str]
    label: str
    score: float | None
    probabilities: dict[str, float] | None
    terms: list[Pull]


def explain(model: Model, text: str, topics: Topics = NO_TOPICS) -> Explanation:
    """The pulls, strongest first and with the baseline last, add up to the score."""
    features, scores = model.features, model.score([text], topics)
    tokens = [_SIGNS.get(ord(t[0]), "") + t[1:] for t in next(spell_out([text])).split()]
    keys = next(features.occurrences([text], topics))
    keys = keys[is_word(keys) & (keys != END << 1)]
    words = [name_of(key, features.words) for key in keys.tolist()]
    matched = [topics.names[topic] for topic in scores.match_topics]
    if not scores.readable[0]:
        return Explanation(model.name, tokens, words, matched, UNSCORED, None, None, [])

    def by_class(values: Array) -> dict[str, float]:
        return dict(zip(model.classes, values.tolist(), strict=True))

    _, terms = next(features.vectors([text], topics))
    names = [*features.names(terms["column"]), BASELINE]
    logits = np.vstack([terms["value"][:, None] * model.weights[terms["column"]], model.bias])
    polarity = np.array([_POLARITY[name] for name in model.classes])
    shares = logits @ _mean_slope(logits.sum(axis=0), polarity)
    shares[-1] += polarity.mean()
    pulls = list(map(Pull, names, shares.tolist(), map(by_class, logits)))
    pulls.sort(key=lambda pull: (pull.term == BASELINE, -abs(pull.pull)))
    probabilities = scores.probabilities[0]
    label, score = model.classes[probabilities.argmax()], float(probabilities @ polarity)
    return Explanation(
        model.name, tokens, words, matched, label, score, by_class(probabilities), pulls
    )


def _mean_slope(logits: Array, polarity: Array) -> Array:
    """The score's gradient, averaged on the way from zero to these logits (integrated gradients).

    The score is not linear in the logits, but this times the logits is the whole change in it.
    """
    nodes, widths = np.polynomial.legendre.leggauss(128)
    odds = np.exp(np.outer((nodes + 1) / 2, logits - logits.max()))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    slopes = probabilities * (polarity - (probabilities @ polarity)[:, None])
    return np.asarray(widths / 2 @ slopes)
