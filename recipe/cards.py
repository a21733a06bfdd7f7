"""A bundled model's card. Its scores are measured as it is written."""

from pathlib import Path

import numpy as np

from recipe import corpus, templates
from streamsent.model import CLASSES, Model
from streamsent.training.evaluation import measure
from streamsent.training.evaluation_methods import Exam

EXAMS = ("tweeteval_val", "tweeteval_test", "airline", "apple", "gop_debate", "sentiment140_manual")


def card(model: Model, data: Path) -> str:
    template = (Path(__file__).parent / "card.md").read_text("utf-8")
    return template.format(
        name=model.name,
        terms=len(model.weights),
        scores="\n".join(_scores(model, data, name) for name in EXAMS),
        sentences=held_out_accuracy(model),
    )


def held_out_accuracy(model: Model) -> float:
    """On the project's own sentences, which are never trained on."""
    right = []
    for heading, texts in templates.read_lists("held_out.txt").items():
        labels = np.array(model.predict(texts))
        right += list(labels == heading if heading in CLASSES else labels != "negative")
    return float(np.mean(right))


def _scores(model: Model, data: Path, name: str) -> str:
    exam = Exam(*corpus.labelled(data, f"eval/{name}"))
    result = measure(exam.truth, exam.by_model(model))
    return (
        f"| {name} | {result.posts:,} | {100 * result.macro_recall:.1f} "
        f"± {100 * result.macro_recall_margin:.1f} | {100 * result.accuracy:.1f} "
        f"| {result.ece:.3f} | {100 * result.true_net_sentiment:+.1f} "
        f"| {100 * (result.net_sentiment or 0):+.1f} |"
    )
