"""Ways to label a test set. Each sees the test texts only to label them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from benchmarks.study.data import FOLDS, Examples
from streamsent.model import CLASSES
from streamsent.text import words
from streamsent.text.compiling import Array
from streamsent.text.grammar import CONTRACTIONS
from streamsent.training import Recipe, TweetVectorizer, train
from streamsent.training.algorithms import ALGORITHMS
from streamsent.training.evaluation import NEUTRAL, Predictions, macro_recall
from streamsent.training.evaluation_methods import Exam

PLAIN = {"ngrams": 1, "negation": "none", "contrast": 1.0, "pieces": False, "max_terms": 2_000_000}
"""What the write-ups have: single words, and none of streamsent's additions."""
VALIDATION = 0.2
"""The share of the training texts on which a method may choose a setting."""


@dataclass(frozen=True)
class Answer:
    predictions: Predictions
    learnt_from: int = 0
    terms: int = 0
    note: str = ""


Method = Callable[[Examples, Exam], Answer]


def from_scores(classes: Array, scores: Array) -> Predictions:
    """A scikit-learn classifier's probabilities or margins, in the columns of CLASSES."""
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    spread = np.full((len(scores), len(CLASSES)), scores.min() - 1.0)
    spread[:, [CLASSES.index(name) for name in classes]] = scores
    return Predictions("", spread.argmax(axis=1), spread)


def ask(classifier: Any, rows: Any) -> Predictions:
    score = getattr(classifier, "decision_function", None) or classifier.predict_proba
    return from_scores(classifier.classes_, score(rows))


@dataclass(frozen=True)
class Served:
    """A model that `streamsent train` can write. With `tune`, c is chosen on validation texts."""

    recipe: Recipe
    tune: bool = False

    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        recipe = replace(self.recipe, c=self._best_c(examples)) if self.tune else self.recipe
        model = train(examples.texts, examples.labels, recipe)
        note = f"c {recipe.c:.2g}" if self.tune else ""
        return Answer(exam.by_model(model), len(examples), len(model.weights), note)

    def _best_c(self, examples: Examples) -> float:
        """Triples c for as long as that does no harm. The texts are vectorized only once."""
        algorithm = ALGORITHMS[self.recipe.algorithm]
        seen, unseen = examples.split(VALIDATION)
        vectorizer = TweetVectorizer(**self.recipe.vectorizer)
        matrix = vectorizer.fit_transform(seen.texts, seen.labels)
        validation = vectorizer.transform(unseen.texts)
        least = algorithm.c * len(seen) / matrix.power(2).sum()  # Longer rows need a smaller c.
        best, best_accuracy = least, 0.0
        for c in least * 3.0 ** np.arange(5):
            fitted = algorithm.estimator(c).fit(matrix, seen.labels)
            if (accuracy := fitted.score(validation, unseen.labels)) < best_accuracy:
                break
            best, best_accuracy = c, accuracy
        return float(best)


_COMPARED: dict[str, Callable[[], Any]] = {
    "forest": lambda: RandomForestClassifier(100, criterion="entropy", random_state=0),
    "adaboost": lambda: AdaBoostClassifier(n_estimators=200, random_state=0),
    "rbf-svm": lambda: SVC(cache_size=500),
}


@dataclass(frozen=True)
class Compared:
    """A scikit-learn classifier that is never served, on TweetVectorizer's rows."""

    classifier: str
    vectorizer: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        pipeline = make_pipeline(TweetVectorizer(**self.vectorizer), _COMPARED[self.classifier]())
        pipeline.fit(examples.texts, examples.labels)
        return Answer(ask(pipeline, exam.texts), len(examples), pipeline[-1].n_features_in_)


def top_terms(select: str) -> dict[str, Any]:
    """TweetVectorizer's options for counts of the 3,000 best 1-3 grams."""
    counted = {"weighting": "counts", "normalise": False}
    return PLAIN | counted | {"ngrams": 3, "min_count": 5, "select": select, "keep": 3_000}


@lru_cache(maxsize=FOLDS)
def _selected(examples: Examples, select: str) -> tuple[TweetVectorizer, Any]:
    vectorizer = TweetVectorizer(**top_terms(select))
    return vectorizer, vectorizer.fit_transform(examples.texts, examples.labels)


@dataclass(frozen=True)
class OnTopTerms:
    """One of `train`'s estimators, or AdaBoost. They share each fold's terms, which are costly."""

    classifier: str
    select: str = "chi2"

    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        vectorizer, seen = _selected(examples, self.select)
        unseen = vectorizer.transform(exam.texts)
        if self.classifier != "naive-bayes":
            seen, unseen = seen.sign(), unseen.sign()
        served = ALGORITHMS.get(self.classifier)
        estimator = served.estimator(served.c) if served else _COMPARED[self.classifier]()
        estimator.fit(seen, examples.labels, compute_sample_weight("balanced", examples.labels))
        return Answer(ask(estimator, unseen), len(examples), seen.shape[1])


@dataclass(frozen=True)
class Sampled:
    """Learns from part of the training texts, and sits the same exam as the others."""

    method: Method
    size: int

    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        return self.method(examples.sample(self.size), exam)


def cleaned(texts: list[str], dropping: frozenset[str] = frozenset()) -> list[str]:
    """The scanner's words alone, with contractions spelled out."""
    spelled = ((part for w in line for part in CONTRACTIONS.get(w, (w,))) for line in words(texts))
    return [" ".join(word for word in line if word not in dropping) for line in spelled]


@dataclass(frozen=True)
class OnWords:
    """Can strike out scikit-learn's stop words with their negators, as TweetVectorizer will not."""

    method: Method
    strike_stop_words: bool = False

    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        dropping = ENGLISH_STOP_WORDS if self.strike_stop_words else frozenset()
        return self.method(
            replace(examples, texts=cleaned(examples.texts, dropping)),
            replace(exam, texts=cleaned(exam.texts, dropping)),
        )


@dataclass(frozen=True)
class Cleaning:
    """Splits on spaces, since TweetVectorizer cannot be made to skip its cleaning."""

    in_training: bool
    in_serving: bool

    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        splitter = TfidfVectorizer(lowercase=False, token_pattern=r"\S+", min_df=2)
        pipeline = make_pipeline(splitter, LinearSVC(C=ALGORITHMS["svm"].c, random_state=0))
        pipeline.fit(
            cleaned(examples.texts) if self.in_training else examples.texts, examples.labels
        )
        texts = cleaned(exam.texts) if self.in_serving else exam.texts
        return Answer(ask(pipeline, texts), len(examples), len(splitter.idf_))


@dataclass(frozen=True)
class NeutralBand:
    """A two-class model that answers neutral when it is unsure."""

    recipe: Recipe

    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        recipe = replace(self.recipe, classes=2)
        seen, unseen = examples.split(VALIDATION)
        validation = unseen.exam()
        trial = validation.by_model(train(seen.texts, seen.labels, recipe))
        sureness = max(
            np.linspace(0.5, 1, 51),
            key=lambda least: macro_recall(validation.truth, _banded(trial, least).guesses),
        )
        model = train(examples.texts, examples.labels, recipe)
        predictions = _banded(exam.by_model(model), sureness)
        polar = sum(label != "neutral" for label in examples.labels)
        return Answer(predictions, polar, len(model.weights), f"neutral below {sureness:.2f}")


def _banded(predictions: Predictions, least: float) -> Predictions:
    scores, sureness = predictions.scores.copy(), predictions.scores.max(axis=1)
    scores[:, NEUTRAL] = 1 - sureness
    return Predictions("", np.where(sureness < least, NEUTRAL, predictions.guesses), scores)


@dataclass(frozen=True)
class Lexicon:
    name: str

    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        return Answer({"VADER": exam.by_vader, "TextBlob": exam.by_textblob}[self.name]())


@dataclass(frozen=True)
class Convolutional:
    def __call__(self, examples: Examples, exam: Exam) -> Answer:
        from benchmarks.study.cnn import fit_and_answer  # Only this needs torch.

        return fit_and_answer(examples, exam)
