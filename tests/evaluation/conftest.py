import json
import sys

import numpy as np
import pytest

from streamsent.cli import main
from streamsent.model import CLASSES, Model
from streamsent.training import TweetVectorizer


@pytest.fixture(scope="session")
def toy_model():
    """Makes a model in which each word votes for one class, so that results can be counted."""

    def make(votes, classes=CLASSES):
        vectorizer = TweetVectorizer(ngrams=1, weighting="counts", normalise=False, min_count=1)
        features = vectorizer.fit(list(votes)).features_
        weights = [[3.0 * (votes.get(term) == c) for c in classes] for term in features.names()]
        return Model(features, classes, np.array(weights), np.zeros(len(classes)))

    return make


@pytest.fixture
def posts(tmp_path):
    def write(*rows):
        path = tmp_path / "posts.jsonl"
        path.write_text("".join(json.dumps({"text": t, "label": c}) + "\n" for t, c in rows))
        return path

    return write


@pytest.fixture
def evaluate(monkeypatch, capsys):
    """Runs the command, and gives its exit code, stdout and stderr."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["streamsent", "evaluate", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code or 0, *capsys.readouterr())

    return run
