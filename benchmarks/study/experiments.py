"""Every experiment: its trials, and the published accuracy that each is set beside."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.study.methods import (
    PLAIN,
    Cleaning,
    Compared,
    Convolutional,
    Lexicon,
    Method,
    NeutralBand,
    OnTopTerms,
    OnWords,
    Sampled,
    Served,
    top_terms,
)
from streamsent.training import Recipe


@dataclass(frozen=True)
class Trial:
    """`data` is a key of DATA."""

    data: str
    name: str
    method: Method
    published: float | None = None


TWEETS = "Sentiment140"
SLOW_SAMPLE = 10_000
"""How many texts the forest and the RBF SVM learn from."""

BINARY = {"weighting": "binary", "normalise": False}


def plain(algorithm: str, tune: bool = False, **options: Any) -> Served:
    options = PLAIN | options
    recipe = Recipe(algorithm, subwords=False, calibrate=False, vectorizer=options)
    return Served(recipe, tune)


def defaults(algorithm: str, tune: bool = False) -> Served:
    return Served(Recipe(algorithm), tune)


def cleaning() -> Iterator[Trial]:
    yield Trial(TWEETS, "no cleaning", Cleaning(in_training=False, in_serving=False))
    yield Trial(TWEETS, "cleaned", Cleaning(in_training=True, in_serving=True))
    yield Trial(TWEETS, "cleaned in training only", Cleaning(in_training=True, in_serving=False))


def negation() -> Iterator[Trial]:
    yield Trial("IMDB", "SVM, binary", plain("svm", tune=True, **BINARY), 86.75)
    yield Trial("IMDB", "SVM, TF-IDF", plain("svm", tune=True), 89.0)
    for data, published in {"IMDB": 89.91, "Amazon": 88.86, "SMS spam": 96.83}.items():
        svm = plain("svm", tune=True, negation="next")
        bayes = plain("naive-bayes", weighting="tfidf", normalise=True, negation="next")
        forest = Compared("forest", PLAIN | {"negation": "next"})
        yield Trial(data, "SVM, next word", svm, published)
        yield Trial(data, "multinomial NB, next word", bayes)
        yield Trial(data, "random forest, next word", Sampled(forest, SLOW_SAMPLE))
        if data == "IMDB":
            yield Trial(data, "SVM, next word, the forest's sample", Sampled(svm, SLOW_SAMPLE))
            yield Trial(data, "SVM, to punctuation", plain("svm", tune=True, negation="clause"))
        yield Trial(data, "SVM, streamsent's features", defaults("svm", tune=True), published)


def scope() -> Iterator[Trial]:
    for kind in ("none", "next", "clause", "near"):
        yield Trial(TWEETS, f"SVM, negation {kind}", plain("svm", negation=kind))


def ngrams() -> Iterator[Trial]:
    for algorithm in ("naive-bayes", "svm"):
        yield Trial(TWEETS, f"{algorithm}, words", plain(algorithm))
        yield Trial(TWEETS, f"{algorithm}, 1-2 grams", plain(algorithm, ngrams=2))
        yield Trial(TWEETS, f"{algorithm}, 1-3 grams", plain(algorithm, ngrams=3))
        yield Trial(TWEETS, f"{algorithm}, back-off", plain(algorithm, ngrams=3, backoff=True))


def stems() -> Iterator[Trial]:
    for data, tune in {TWEETS: False, "Amazon": True}.items():
        yield Trial(data, "SVM, words", plain("svm", tune))
        yield Trial(data, "SVM, Porter stems", plain("svm", tune, reduce="stem"))
        yield Trial(data, "SVM, lemmas", plain("svm", tune, reduce="lemma"))


def stop_words() -> Iterator[Trial]:
    def bayes(**options: Any) -> Served:
        return plain("naive-bayes", ngrams=2, **options)

    listed = sorted(ENGLISH_STOP_WORDS)
    yield Trial(TWEETS, "none removed", OnWords(bayes()), 78)
    yield Trial(TWEETS, "scikit-learn's list", OnWords(bayes(), strike_stop_words=True), 75)
    yield Trial(TWEETS, "that list, negators kept", OnWords(bayes(stop_words=listed)))
    yield Trial(TWEETS, "the 20 commonest, negators kept", OnWords(bayes(stop_words=20)), 77)


def sentiment140() -> Iterator[Trial]:
    bayes = plain("naive-bayes", ngrams=3, weighting="tfidf", normalise=True)
    svm = plain("svm", tune=True, ngrams=3)
    ours = defaults("svm", tune=True)
    yield Trial(TWEETS, "TextBlob", Lexicon("TextBlob"), 59)
    yield Trial(TWEETS, "CNN", Convolutional(), 77.7)
    yield Trial(TWEETS, "multinomial NB", bayes, 78.4)
    yield Trial(TWEETS, "linear SVM", svm, 82.0)
    yield Trial(TWEETS, "linear SVM, streamsent's features", ours, 82.0)
    yield Trial(TWEETS, "RBF SVM", Sampled(Compared("rbf-svm", PLAIN | {"ngrams": 3}), SLOW_SAMPLE))
    yield Trial(TWEETS, "linear SVM, the RBF SVM's sample", Sampled(svm, SLOW_SAMPLE))
    yield Trial(
        TWEETS, "linear SVM, rows not normalised", plain("svm", True, ngrams=3, normalise=False)
    )
    yield Trial(TWEETS, "linear SVM, as many texts as Amazon", Sampled(svm, 6_400))
    for data in ("Sentiment140, manual test", "Amazon"):
        yield Trial(data, "multinomial NB", bayes)
        yield Trial(data, "linear SVM", svm)


def neutral() -> Iterator[Trial]:
    others = {
        "multinomial NB": "naive-bayes",
        "binarised NB": "binarised-nb",
        "Bernoulli NB": "bernoulli-nb",
        "SVM": "svm",
        "AdaBoost": "adaboost",
    }
    published = {
        "Polarity": 85.0,
        "Polarity + neutral": 89.5,
        "Multi-Domain": 78.5,
        "Multi-Domain + neutral": 80.97,
        "TweetEval": None,
    }
    for data, figure in published.items():
        yield Trial(data, "MaxEnt", OnTopTerms("maxent"), figure)
        for name, classifier in others.items():
            yield Trial(data, name, OnTopTerms(classifier))
        if not data.endswith("neutral"):
            by_information = OnTopTerms("maxent", "mutual-information")
            yield Trial(data, "MaxEnt, mutual information", by_information)
    band = NeutralBand(plain("maxent", **top_terms("chi2") | BINARY).recipe)
    yield Trial("TweetEval", "MaxEnt, two classes and a band", band)


def lexicons() -> Iterator[Trial]:
    for data in ("TweetEval", "Airline"):
        yield Trial(data, "TextBlob", Lexicon("TextBlob"))
        yield Trial(data, "VADER", Lexicon("VADER"))
        yield Trial(data, "MaxEnt, as `train` comes", defaults("maxent"))


EXPERIMENTS = {
    experiment.__name__.replace("_", "-"): list(experiment())
    for experiment in (
        cleaning,
        negation,
        scope,
        ngrams,
        stems,
        stop_words,
        sentiment140,
        neutral,
        lexicons,
    )
}
