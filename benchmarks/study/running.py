"""Runs trials, and keeps each outcome on disk so that a stopped study can go on."""

import hashlib
import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from benchmarks.study.data import DATA, Split
from benchmarks.study.experiments import Trial
from benchmarks.study.methods import Method, cleaned
from streamsent.text.compiling import Array
from streamsent.text.grammar import NEGATOR, ROLES
from streamsent.training.evaluation import NEGATIVE, NEUTRAL, POSITIVE, Predictions, measure

_NEGATORS = {word for word, role in ROLES.items() if role == NEGATOR}


@dataclass(frozen=True)
class Outcome:
    """Over all folds' test texts together.

    negated: accuracy on the texts that have a negator.
    polar: accuracy on the texts that are not neutral, when neutral is no answer.
    """

    accuracy: float
    macro_recall: float
    auc: float | None
    negated: float | None
    polar: float | None
    tested_on: int
    learnt_from: int
    terms: int
    note: str


def run(method: Method, splits: list[Split]) -> Outcome:
    exams = [split.test.exam() for split in splits]
    answers = [method(split.train, exam) for split, exam in zip(splits, exams, strict=True)]
    truth = np.concatenate([exam.truth for exam in exams])
    guesses = np.concatenate([answer.predictions.guesses for answer in answers])
    scores = np.concatenate([answer.predictions.scores for answer in answers])
    result = measure(truth, Predictions("", guesses, scores))
    texts = cleaned([text for exam in exams for text in exam.texts])
    negated = np.array([not _NEGATORS.isdisjoint(text.split()) for text in texts])
    poles = np.where(scores[:, NEGATIVE] > scores[:, POSITIVE], NEGATIVE, POSITIVE)
    return Outcome(
        accuracy=result.accuracy,
        macro_recall=result.macro_recall,
        auc=result.auc,
        negated=_share((guesses == truth)[negated]),
        polar=_share((poles == truth)[truth != NEUTRAL]) if NEUTRAL in truth else None,
        tested_on=len(truth),
        learnt_from=answers[0].learnt_from,
        terms=answers[0].terms,
        note=answers[0].note,
    )


def _share(right: Array) -> float | None:
    return float(right.mean()) if len(right) else None


def runner(folder: Path, cache: Path) -> Callable[[Trial], Outcome]:
    """An outcome is kept under its data's name and its method's settings."""
    splits = lru_cache(maxsize=2)(lambda data: DATA[data](folder))

    def outcome_of(trial: Trial) -> Outcome:
        key = hashlib.sha256(repr((trial.data, trial.method)).encode()).hexdigest()[:16]
        path = cache / f"{key}.json"
        if not path.exists():
            began = time.process_time()
            outcome = run(trial.method, splits(trial.data))
            cache.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".new")
            draft.write_text(json.dumps(asdict(outcome)))
            draft.replace(path)
            print(
                f"{trial.data}, {trial.name}: {time.process_time() - began:.0f} s", file=sys.stderr
            )
        return Outcome(**json.loads(path.read_text()))

    return outcome_of
