import json
from pathlib import Path

import pytest
from scipy.special import softmax
from typer.testing import CliRunner

from streamsent.cli import app
from streamsent.model import Model, load_model
from streamsent.model.explaining import explain

STORED = Path(__file__).parents[1] / "stored" / "model-v1"
MODEL = load_model(STORED)
POLAR = Model(MODEL.features, MODEL.classes[::2], 9 * MODEL.weights[:, ::2], MODEL.bias[::2])


@pytest.mark.parametrize("model", [MODEL, POLAR])
@pytest.mark.parametrize("text", ["good", "not great but so lovely 😍 #badservice", "qqq"])
def test_pulls_add_up_to_the_score_and_weights_to_the_logits(model, text):
    explanation, probabilities = explain(model, text), model.predict_proba([text])[0]
    logits = [sum(term.weights[name] for term in explanation.terms) for name in model.classes]
    assert softmax(logits) == pytest.approx(probabilities, abs=1e-5)
    assert explanation.score == pytest.approx(probabilities[-1] - probabilities[0])
    assert sum(term.pull for term in explanation.terms) == pytest.approx(
        explanation.score, abs=1e-5
    )


def run(*arguments, **environment):
    result = CliRunner().invoke(app, ["explain", "--model", STORED, *arguments], env=environment)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_command_shows_negation_masking_and_topics():
    topics = {"STREAMSENT_TOPICS__BRAND": "great air"}
    shown = json.loads(run("--json", "Great Air isn't good", **topics))
    assert shown["tokens"] == ["great", "air", "isn't", "good"]
    assert shown["words"] == ["<name>", "is", "not", "NOT_good"]
    assert (shown["topics"], shown["label"]) == (["brand"], "negative")
    pulls = {term["term"]: term["pull"] for term in shown["terms"]}
    assert pulls["NOT_good"] < 0
    assert "great" not in pulls


def test_pulls_are_coloured_and_the_text_stays_text():
    shown = run("good [/bold] \x1b[2J awful", FORCE_COLOR="1", NO_COLOR=None, TERM="xterm")
    assert "\x1b[32mgood" in shown
    assert "\x1b[31mawful" in shown
    assert "\x1b[2J" not in shown


def test_an_unreadable_text_is_said_to_be():
    assert "unscored" in run("Привет")
