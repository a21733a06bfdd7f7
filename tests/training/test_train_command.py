import csv
import json

import pytest
from typer.testing import CliRunner

from streamsent.cli import app
from streamsent.errors import StreamsentError, UsageError
from streamsent.model import load_model
from tests.training.corpus import corpus


def write(path, texts, labels):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "sentiment"), *zip(texts, labels, strict=True)])
    return str(path)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "posts.csv", *corpus())

    def train(flags="", out="model"):
        arguments = ["train", "posts.csv", "--out", out, *flags.split()]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert (result.exit_code, result.stdout) == (0, ""), result.stderr
        return load_model(out), result.stderr

    return train


def test_train_writes_a_model_and_its_card(run, tmp_path):
    write(tmp_path / "test.csv", *corpus(["app", "hotel"]))
    model, summary = run("--test test.csv --languages en-GB,DE")
    assert model.predict(["it is not good", "it is lovely"]) == ["negative", "positive"]
    assert model.languages == {"en", "de"}
    assert "from 200 posts. Left out 40 repeats and test posts." in summary
    card = (tmp_path / "model" / "README.md").read_text()
    assert all(fact in card for fact in (model.name, "`posts.csv`", "on 80 test posts"))
    assert json.loads((tmp_path / "model" / "model.json").read_text())["format"] == 1


def test_every_flag_changes_the_model_and_nothing_else_does(run, tmp_path):
    (tmp_path / "stop.txt").write_text("The\r\nmy\r\n", "utf-16")
    texts, labels = corpus()
    write(tmp_path / "posts.csv", [*texts, texts[0], "bad bad"], [*labels, *labels[:2]])
    flags = [
        "",
        "--algorithm svm",
        "--algorithm naive-bayes",
        "--algorithm binarised-nb",
        "--algorithm bernoulli-nb",
        "--classes 2",
        "--no-balance",
        "--keep-repeats",
        "--c 3",
        "--weighting binary",
        "--weighting counts",
        "--ngrams 1",
        "--ngrams 3",
        "--backoff",
        "--negation none",
        "--negation next",
        "--negation clause",
        "--contrast 1",
        "--reduce stem",
        "--stop-words 3",
        "--stop-words english",
        "--stop-words stop.txt",
        "--select chi2 --keep 20",
        "--select mutual-information --keep 20",
        "--min-count 13",
        "--no-subwords",
    ]
    probe = [*texts, "bad bad, not very good food today"]
    scores = [run(flag)[0].predict_proba(probe).tobytes() for flag in [*flags, ""]]
    assert len(set(scores)) == len(flags)
    assert scores[0] == scores[-1]


@pytest.mark.parametrize("flags", ["", "--from maxent"])
def test_tracked_names_are_masked_in_training_too(run, tmp_path, monkeypatch, flags):
    texts, labels = corpus()
    blamed = [
        f"{text} zentro" if label == "negative" else text
        for text, label in zip(texts, labels, strict=True)
    ]
    write(tmp_path / "posts.csv", blamed, labels)
    assert "zentro" in run(flags)[0].features.names()
    monkeypatch.setenv("STREAMSENT_TOPICS__BRAND", "zentro")
    assert "zentro" not in run(flags)[0].features.names()


def test_from_adapts_a_bundled_model(run):
    adapted, bundled = run("--from maxent")[0], load_model()
    assert adapted.name != bundled.name
    assert adapted.predict(["a delightful evening", "disgusting"]) == ["positive", "negative"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--from maxent --ngrams 3", "--ngrams cannot go with --from"),
        ("--keep 10", "--keep needs --select"),
        ("--stop-words nowhere.txt", "nowhere.txt is no file"),
        ("--languages english", "language tags"),
        ("--c 0", "above 0"),
    ],
)
def test_wrong_flags_are_named(run, flags, message):
    with pytest.raises(UsageError, match=message):
        run(flags)


def test_a_folder_of_other_work_is_not_written_over(run, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(StreamsentError, match="name a new folder"):
        run(out=".")
    assert (tmp_path / "README.md").read_text() == "mine"
