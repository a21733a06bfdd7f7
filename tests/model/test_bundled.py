"""What the default model must get right. None of these sentences is trained or tuned on."""

import json
from pathlib import Path

import pytest

from streamsent.model import BUNDLED, load_model
from streamsent.settings import TopicRule
from streamsent.text import Topics

MODEL = load_model()
LABELS = {
    "negative": [
        "Nobody likes the new checkout",
        "NOT impressed, Zentro",
        "The strap isn't comfortable",
        "👎🏻",
        "delivery😡😡",
        "New tariff #dreadful",
        "My commute #NotGood",
        "𝐭𝐞𝐫𝐫𝐢𝐛𝐥𝐞 service",
        "ｔｅｒｒｉｂｌｅ service",
        "The login page hasn't loaded since Monday",
        "Kindly stop charging my card twice",
        "Zentro looked great at first but it is awful",
    ],
    "positive": [
        "The case isn't pretty but I love the sound",
        "I did not order dessert. Wonderful meal though!",
        "Not only cheap, it's lovely to use",
        "No doubt my favourite cafe",
        "Can't wait to unbox it",
        "❤",
        "👍",
        "😍",
        "superb!!!!!!!",
        "lovely day \ufffd",
    ],
}


@pytest.mark.parametrize(
    ("text", "label"), [(text, label) for label, texts in LABELS.items() for text in texts]
)
def test_well_known_traps(text, label):
    assert MODEL.predict([text]) == [label]


def test_a_denied_fault_is_not_negative():
    assert MODEL.predict(["No faults after a year of use"]) != ["negative"]


def test_a_tracked_name_carries_no_sentiment():
    topics = Topics({name: TopicRule(any=[name]) for name in ("Hopeless Parcels", "Joyful Air")})
    for ending in ("opens a depot on Friday", "flight 12 boards at gate 3"):
        gloomy, happy = MODEL.score([f"{name} {ending}" for name in topics.names], topics)[0]
        assert gloomy.tolist() == happy.tolist()
        assert MODEL.classes[gloomy.argmax()] == "neutral"


def test_most_sentences_of_every_kind_are_right():
    lines = Path(__file__).with_name("behaviour.jsonl").read_text("utf-8").splitlines()
    cases = list(map(json.loads, lines))  # Invented and model-labelled.
    right = [
        label == case["label"] if "label" in case else label not in case["not_labels"]
        for case, label in zip(cases, MODEL.predict([case["text"] for case in cases]), strict=True)
    ]
    assert sum(right) / len(right) >= 0.8


@pytest.mark.parametrize("name", BUNDLED)
def test_each_card_is_of_its_own_model_and_the_folder_is_small(name):
    folder = Path(__file__).parents[2] / "models" / name
    assert (folder / "README.md").read_text("utf-8").startswith(f"# {load_model(name).name}\n")
    assert sum(file.stat().st_size for file in folder.iterdir()) < 20_000_000
