import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from streamsent.errors import StreamsentError, UsageError
from streamsent.model import CLASSES, Model
from streamsent.training import (
    Recipe,
    TweetVectorizer,
    adapt,
    calibration,
    fit_softmax,
    subwords,
    train,
    without_repeats,
    word_vectors,
)
from streamsent.training.algorithms import ALGORITHMS
from streamsent.training.vectorizer import to_matrix
from tests.training.corpus import THINGS, corpus

TEXTS, LABELS = corpus()
TARGETS = np.eye(3)[[CLASSES.index(label) for label in LABELS]]
UNSEEN = [*corpus(["hotel"])[0], "good good good, not bad but awfull #badfood", ""]


@pytest.mark.parametrize("classes", [CLASSES, CLASSES[::2]])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_scorer_agrees_with_scikit_learn(algorithm, classes):
    texts, labels = corpus(classes=classes)
    model = train(texts, labels, Recipe(algorithm, balance=False, subwords=False, calibrate=False))
    estimator = ALGORITHMS[algorithm].estimator(ALGORITHMS[algorithm].c)
    estimator.fit(to_matrix(model.features, texts), labels)
    rows = to_matrix(model.features, UNSEEN)
    if algorithm == "svm":
        margins = estimator.decision_function(rows)
        expected = softmax(margins if len(classes) == 3 else np.c_[0 * margins, margins], axis=1)
    else:
        expected = estimator.predict_proba(rows)
    assert model.classes == classes
    assert np.allclose(model.predict_proba(UNSEEN), expected, atol=1e-4)


def test_naive_bayes_by_hand():
    texts, labels = ["bad bad day"] * 5 + ["good day"] * 5, ["negative"] * 5 + ["positive"] * 5
    model = train(texts, labels, Recipe("naive-bayes", calibrate=False, vectorizer={"ngrams": 1}))
    negative, positive = (10 + 1) / (15 + 3), (0 + 1) / (10 + 3)
    assert model.predict_proba(["bad"])[0, 0] == pytest.approx(negative / (negative + positive))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_learns(algorithm):
    texts, labels = corpus(["hotel"])
    right = np.array(train(TEXTS, LABELS, Recipe(algorithm)).predict(texts)) == labels
    assert right.mean() >= 0.9


def test_calibration_recovers_the_true_probabilities():
    logits = np.random.default_rng(0).normal(size=(5_000, 3))
    scale, shift = calibration(8 * logits + [4, 0, -4], softmax(logits, axis=1), np.ones(5_000))
    assert np.allclose([scale, *shift], [1 / 8, -0.5, 0, 0.5], atol=0.01)


def test_calibration_takes_the_false_certainty_out_of_naive_bayes():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(list("bcdefghjklmnpqrs"), 30)) for _ in range(400)]
    noise = rng.choice(CLASSES[::2], 300).tolist()

    def confidence(calibrate):
        model = train(texts[:300], noise, Recipe("naive-bayes", calibrate=calibrate))
        return model.predict_proba(texts[300:]).max(axis=1).mean()

    assert confidence(True) < 0.6 < 0.7 < confidence(False)


def test_balance_lifts_the_rare_class():
    texts, labels = ["same"] * 100, ["negative"] * 10 + ["positive"] * 90
    for balance, share in (True, 0.5), (False, 0.1):
        model = train(texts, labels, Recipe(balance=balance))
        assert model.predict_proba(["same"])[0, 0] == pytest.approx(share, abs=0.01)


def test_subwords_carry_a_word_to_its_misspelling():
    texts = [f"{word}{end}" for word in ("dreadful", "splendid") for end in ("", *"sxyz")]
    labels = ["negative"] * 5 + ["positive"] * 5
    for shares in True, False:
        odds = train(texts, labels, Recipe(subwords=shares)).predict_proba(["dreadfull", "splendi"])
        assert (odds[0, 0] > 0.55 > 0.45 > odds[1, 0]) == shares


@pytest.mark.parametrize(
    ("labels", "classes", "message"),
    [
        (["positive"] * 20, None, "no negative"),
        (["positive", "neutral"] * 10, None, "no negative"),
        (["positive", "negative"] * 10, 3, "no neutral"),
        (["positive", "negative"] * 2, None, "2 negative and 2 positive"),
        (["positive", "negative"] * 9 + ["neutral"], None, "--classes 2"),
        (["spam"] * 20, None, "'spam' is not one of"),
    ],
)
def test_too_little_to_learn_from_is_a_clear_error(labels, classes, message):
    with pytest.raises(StreamsentError, match=message):
        train(["text"] * len(labels), labels, Recipe(classes=classes))


def test_options_that_an_algorithm_cannot_honour_are_refused():
    with pytest.raises(UsageError, match="weighting"):
        Recipe("bernoulli-nb", vectorizer={"weighting": "tfidf"})
    with pytest.raises(UsageError, match="subwords"):
        Recipe("naive-bayes", subwords=True)


def test_repeats_and_test_posts_are_removed():
    texts = ["So good", "RT @a: so good http://t.co/1", "@b so GOOD", "bad", "held out"]
    labels = ["neutral", "positive", "positive", "negative", "neutral"]
    kept = without_repeats(texts, labels, ["Held out @c"])
    assert kept == (["So good", "bad"], ["positive", "negative"])
    assert without_repeats(texts, labels, ["held out"], keep_repeats=True) == (
        texts[:4],
        labels[:4],
    )


def test_softmax_fit_is_logistic_regression():
    matrix, counts = TweetVectorizer().fit_transform(TEXTS), 1 + np.arange(len(TEXTS)) % 3
    weights, bias = fit_softmax(matrix, TARGETS, counts, c=2)
    reference = LogisticRegression(C=2, tol=1e-8).fit(matrix.astype(float), LABELS, counts)
    assert np.allclose(
        softmax(matrix @ weights + bias, 1), reference.predict_proba(matrix), atol=2e-3
    )


def test_shared_features_give_weights_to_words_that_no_text_has():
    vectorizer = TweetVectorizer(extra_words=["superb", "dire"])
    matrix, features = vectorizer.fit_transform(TEXTS), vectorizer.features_
    opinions = {"Superb": 3, "good": 3, "great": 3, "dire": -3, "bad": -3, "awful": -3}
    shared = word_vectors(features, list(opinions), np.c_[list(opinions.values())])
    model = Model(
        features, CLASSES, *fit_softmax(matrix, TARGETS, shared=shared + subwords(features))
    )
    texts = ["superb", "dire", "not superb", "not dire"]
    assert model.predict(texts) == ["positive", "negative", "negative", "positive"]


@pytest.mark.parametrize("algorithm", ["maxent", "naive-bayes"])
@pytest.mark.parametrize("with_neutral", [True, False])
def test_adapting_learns_new_words_and_keeps_the_old(algorithm, with_neutral):
    base = train(TEXTS, LABELS, Recipe(algorithm))
    slang = {"borked": "negative", "bussin": "positive"} | (
        {"listed": "neutral"} if with_neutral else {}
    )
    texts = [f"the {thing} is {word}" for word in slang for thing in THINGS]
    model = adapt(base, texts, [slang[text.split()[-1]] for text in texts], c=10)
    new = [f"my app is {word}" for word in slang]
    assert base.predict(new) != model.predict(new) == list(slang.values())
    assert np.mean(np.array(model.predict(TEXTS)) == LABELS) >= 0.95
    assert (model.bias == base.bias).all()
