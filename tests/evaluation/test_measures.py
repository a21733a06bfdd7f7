"""The measures, against values worked out on paper."""

import numpy as np
import pytest
from pytest import approx

from streamsent.training.evaluation import (
    NEGATIVE,
    NEUTRAL,
    NO_GUESS,
    POSITIVE,
    Predictions,
    measure,
)


@pytest.fixture
def judge(toy_model):
    """Each row is a truth and three probabilities, or None for an unscored post."""
    model = toy_model({"good": "positive"})

    def judge(*rows):
        scores = np.array([row or (1, 0, 0) for _, row in rows], float)
        guesses = np.where([row is None for _, row in rows], NO_GUESS, scores.argmax(axis=1))
        return measure(np.array([t for t, _ in rows]), Predictions("", guesses, scores, model))

    return judge


SIX = [
    (NEGATIVE, (0.85, 0.10, 0.05)),
    (NEGATIVE, (0.85, 0.10, 0.05)),
    (NEGATIVE, (0.25, 0.10, 0.65)),
    (NEUTRAL, (0.30, 0.65, 0.05)),
    (NEUTRAL, (0.05, 0.10, 0.85)),
    (POSITIVE, (0.05, 0.30, 0.65)),
]


def test_six_posts_scored_on_paper(judge):
    result = judge(*SIX)
    classes = result.classes.values()
    assert [each.recall for each in classes] == approx([2 / 3, 1 / 2, 1])
    assert [each.precision for each in classes] == approx([1, 1, 1 / 3])
    assert result.accuracy == approx(4 / 6)
    assert result.macro_recall == approx(13 / 18)
    assert result.macro_f1 == approx((4 / 5 + 2 / 3 + 1 / 2) / 3)
    assert result.confusion["neutral"] == {
        "negative": 0,
        "neutral": 1,
        "positive": 1,
        "unscored": 0,
    }
    assert [each.auc for each in classes] == approx([8 / 9, 5.5 / 8, 3.5 / 5])
    assert result.ece == approx((0.85 - 2 / 3) / 2 + (2 / 3 - 0.65) / 2)
    assert result.share_error == approx(1 / 3)
    assert (result.true_net_sentiment, result.net_sentiment) == approx((-1 / 3, 1 / 6))
    assert result.net_sentiment_error == approx(1 / 2)


def test_auc_comes_from_scores_and_not_from_labels(judge):
    result = judge((NEGATIVE, (0.4, 0, 0.6)), (POSITIVE, (0.1, 0, 0.9)))
    assert (result.macro_recall, result.auc) == (0.5, 1.0)


def test_an_unscored_post_is_a_miss_but_no_part_of_the_labelled_shares(judge):
    before, after = judge(*SIX), judge(*SIX, (POSITIVE, None))
    assert (after.unscored, after.confusion["positive"]["unscored"]) == (1, 1)
    assert (after.accuracy, after.classes["positive"].recall) == approx((4 / 7, 1 / 2))
    assert (after.auc, after.ece) == (before.auc, before.ece)
    assert after.net_sentiment == before.net_sentiment


def test_a_class_with_no_posts_stays_out_of_the_means(judge):
    result = judge((NEGATIVE, (1, 0, 0)), (POSITIVE, (0, 0, 1)), (POSITIVE, (0, 1, 0)))
    neutral = result.classes["neutral"]
    assert (neutral.recall, neutral.f1, neutral.auc, neutral.precision) == (None, None, None, 0)
    assert (result.macro_recall, result.macro_f1) == approx((3 / 4, 5 / 6))


def test_a_class_that_is_never_answered_pulls_the_means_down(judge):
    result = judge((NEGATIVE, (1, 0, 0)), (POSITIVE, (1, 0, 0)))
    assert result.classes["positive"].precision is None
    assert (result.macro_recall, result.macro_f1) == approx((1 / 2, 1 / 3))


def test_the_margin_covers_the_true_macro_recall_19_times_in_20():
    random, recalls = np.random.default_rng(0), np.array([0.9, 0.5, 0.7])
    truth = np.repeat([0, 1, 2], [120, 50, 30])
    covered = []
    for _ in range(100):
        guesses = np.where(random.random(len(truth)) < recalls[truth], truth, (truth + 1) % 3)
        result = measure(truth, Predictions("", guesses, np.eye(3)[guesses]))
        covered.append(abs(result.macro_recall - recalls.mean()) <= result.macro_recall_margin)
    assert 0.9 <= np.mean(covered) < 1
