"""The card that `train` writes beside a model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np

from streamsent.model import Model
from streamsent.text import Topics

_WEAKNESSES = (
    "A linear model reads words and short phrases. It misses sarcasm, gives one label to a post "
    "that praises one brand and blames another, and knows only the subjects and the period of its "
    "training posts."
)


def describe_score(model: Model, texts: list[str], labels: Sequence[str], topics: Topics) -> str:
    """How the model does on the texts that belong to its classes."""
    truth, scores = np.array(labels), model.score(texts, topics)
    guess = np.where(scores.readable, np.take(model.classes, scores.probabilities.argmax(1)), "")
    classes = [name for name in model.classes if name in truth]
    if not classes:
        return "no test post belongs to the model's classes"
    recall = np.mean([np.mean(guess[truth == name] == name) for name in classes])
    right = (guess == truth)[np.isin(truth, classes)]
    return f"macro recall {recall:.1%} and accuracy {right.mean():.1%} on {len(right):,} test posts"


def make_card(
    model: Model,
    sources: Sequence[str],
    labels: Sequence[str],
    choices: Mapping[str, object],
    score: str | None,
) -> str:
    sizes = Counter(labels)
    options = asdict(model.features.options) | dict(choices)
    lines = [
        f"# {model.name}",
        "",
        f"A streamsent model of {len(model.weights):,} terms, for posts in "
        f"{', '.join(sorted(model.languages))}.",
        "",
        "## Data",
        "",
        f"{', '.join(f'{sizes[name]:,} {name}' for name in model.classes)} posts, "
        f"from {', '.join(f'`{source}`' for source in sources)}.",
        "",
        "## Score",
        "",
        f"It has {score}." if score else "Not measured: run `streamsent evaluate` on other posts.",
        "",
        "## Options",
        "",
        "| option | value |",
        "|---|---|",
        *(f"| {name} | {_spelled(value)} |" for name, value in options.items()),
        "",
        "## Known weaknesses",
        "",
        _WEAKNESSES,
    ]
    return "\n".join(lines) + "\n"


def _spelled(value: object) -> str:
    return ", ".join(value) if isinstance(value, list | tuple) else str(value)
