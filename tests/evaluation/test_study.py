"""The study's bookkeeping, on invented data."""

import gzip
import json
import string
from itertools import product

import pytest

from benchmarks.study.data import DATA
from benchmarks.study.experiments import EXPERIMENTS, Trial, plain
from benchmarks.study.running import runner

FILLERS = ["".join(letters) + "ox" for letters in product(string.ascii_lowercase[:8], repeat=2)]


@pytest.fixture
def folder(tmp_path):
    words = {"negative": "not great", "positive": "great"}
    reviews = [{"text": f"{words[label]} {f}", "label": label} for label in words for f in FILLERS]
    plots = [{"text": f"a boy meets {filler}", "label": "objective"} for filler in FILLERS] * 2
    (tmp_path / "studies").mkdir()
    for name, rows in {"amazon_multidomain": reviews * 2, "subjectivity": plots}.items():
        with gzip.open(tmp_path / f"studies/{name}.jsonl.gz", "wt") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return tmp_path


@pytest.mark.parametrize("data", ["Amazon", "Multi-Domain", "Multi-Domain + neutral"])
def test_no_test_text_is_learnt_from(folder, data):
    for split in DATA[data](folder):
        assert split.train.texts and split.test.texts
        assert set(split.train.texts).isdisjoint(split.test.texts)


def test_neutral_texts_leave_the_reviews_in_their_folds(folder):
    pairs = zip(DATA["Multi-Domain"](folder), DATA["Multi-Domain + neutral"](folder), strict=True)
    for two, three in pairs:
        assert three.test.texts[: len(two.test)] == two.test.texts
        assert set(three.test.labels[len(two.test) :]) == {"neutral"}


def test_a_finished_trial_is_not_run_again_but_a_changed_one_is(folder):
    trial = Trial("Amazon", "SVM", plain("svm", tune=True, negation="next"))
    outcome = runner(folder, folder / "cache")(trial)
    assert (outcome.accuracy, outcome.negated, outcome.tested_on) == (1, 1, 52)
    without_data = runner(folder / "gone", folder / "cache")
    assert without_data(trial) == outcome
    with pytest.raises(FileNotFoundError):
        without_data(Trial("Amazon", "SVM", plain("svm", tune=True, negation="clause")))


def test_every_trial_has_data_and_a_key_that_outlives_the_process():
    for trials in EXPERIMENTS.values():
        for trial in trials:
            assert trial.data in DATA
            assert " at 0x" not in repr(trial.method)
