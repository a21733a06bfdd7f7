"""The public data sets, and how each is split. No test text, or copy of one, is learnt from."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold, train_test_split

from recipe.corpus import read as read_rows
from streamsent.training import without_repeats
from streamsent.training.evaluation_methods import Exam

FOLDS = 10

_RENAMED = {"spam": "negative", "ham": "positive", "objective": "neutral"}


@dataclass(frozen=True, eq=False)
class Examples:
    texts: list[str]
    labels: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(self.texts + other.texts, self.labels + other.labels)

    def take(self, places: Iterable[int]) -> "Examples":
        places = list(places)
        return Examples([self.texts[at] for at in places], [self.labels[at] for at in places])

    def split(self, held_out: float) -> tuple["Examples", "Examples"]:
        """Shuffled, with each class's share kept. `held_out` is a share or a number of texts."""
        kept, held = train_test_split(
            range(len(self)), test_size=held_out, stratify=self.labels, random_state=0
        )
        return self.take(kept), self.take(held)

    def sample(self, size: int) -> "Examples":
        return self if size >= len(self) else self.split(size)[1]

    def exam(self) -> Exam:
        return Exam.of(self.texts, self.labels, polar="neutral" not in self.labels)


@dataclass(frozen=True)
class Split:
    train: Examples
    test: Examples


def apart(train: Examples, test: Examples) -> Split:
    return Split(Examples(*without_repeats(train.texts, train.labels, test.texts)), test)


def read(folder: Path, name: str) -> Examples:
    rows = read_rows(folder, name)
    return Examples(
        [html.unescape(row["text"]).replace("<br />", " ") for row in rows],
        [_RENAMED.get(row["label"], row["label"]) for row in rows],
    )


Data = Callable[[Path], list[Split]]


def held_out(name: str, share: float) -> Data:
    return lambda folder: [apart(*read(folder, name).split(share))]


def across(train: str, test: str, polar: bool = False) -> Data:
    def splits(folder: Path) -> list[Split]:
        tests = read(folder, test)
        if polar:
            tests = tests.take(at for at, label in enumerate(tests.labels) if label != "neutral")
        return [apart(read(folder, train), tests)]

    return splits


def in_folds(name: str, with_neutral: bool = False) -> Data:
    """The published folds, if there are any. Adding neutral texts moves no other text."""

    def splits(folder: Path) -> list[Split]:
        examples = read(folder, name)
        folds = [row.get("fold") for row in read_rows(folder, name)]
        if None in folds:
            dealer = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
            for fold, (_, members) in enumerate(dealer.split(examples.texts, examples.labels)):
                for member in members:
                    folds[member] = fold
        if with_neutral:
            sentences = read(folder, "studies/subjectivity")
            plots = sentences.take(np.flatnonzero(np.array(sentences.labels) == "neutral"))
            plots = plots.take(range(len(examples) // 2))
            examples, folds = examples + plots, folds + [at % FOLDS for at in range(len(plots))]
        members = (np.array(folds) == fold for fold in range(FOLDS))
        return [apart(*(examples.take(np.flatnonzero(m)) for m in (~x, x))) for x in members]

    return splits


DATA: dict[str, Data] = {
    "Sentiment140": held_out("studies/sentiment140", 0.1),
    "Sentiment140, manual test": across("studies/sentiment140", "eval/sentiment140_manual", True),
    "IMDB": held_out("studies/imdb", 0.2),
    "Amazon": held_out("studies/amazon_multidomain", 0.2),
    "SMS spam": held_out("studies/sms_spam", 0.2),
    "Polarity": in_folds("studies/polarity_v2"),
    "Polarity + neutral": in_folds("studies/polarity_v2", with_neutral=True),
    "Multi-Domain": in_folds("studies/amazon_multidomain"),
    "Multi-Domain + neutral": in_folds("studies/amazon_multidomain", with_neutral=True),
    "TweetEval": across("train/semeval", "eval/tweeteval_test"),
    "Airline": across("train/semeval", "eval/airline"),
}
