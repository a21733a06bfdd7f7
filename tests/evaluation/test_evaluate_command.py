import json
import string
from html.parser import HTMLParser
from itertools import product

import pytest

from streamsent.training import train
from streamsent.training.evaluation_methods import Exam

VOTES = {"awful": "negative", "table": "neutral", "great": "positive"}
THREE = list(VOTES.items())
NONSENSE = ["".join(letters) + "ox" for letters in product(string.ascii_lowercase[:8], repeat=2)]


@pytest.fixture
def saved(toy_model, tmp_path):
    def save(votes=VOTES, name="toy", **options):
        toy_model(votes, **options).save(tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def scores(evaluate):
    def run(*arguments):
        code, out, err = evaluate(*arguments, "--json")
        assert code == 0, err
        return json.loads(out) | {"notes": err}

    return run


def test_the_default_model_and_the_lexicons_sit_the_same_exam(scores, posts):
    file = posts(("I hate this, it is awful", "negative"), ("I love it, so good!", "positive"))
    result = scores(file, "--vader", "--textblob")
    assert result["model"].startswith("maxent-")
    assert [other["name"] for other in result["others"]] == ["VADER", "TextBlob"]
    assert [each["accuracy"] for each in (result, *result["others"])] == [1, 1, 1]
    assert result["others"][0]["ece"] is None


def test_models_are_compared_in_the_order_given(scores, evaluate, posts, saved):
    wrong = saved(VOTES | {"awful": "positive"}, "[bold]wrong")
    arguments = posts(*THREE), "--model", wrong, "--model", saved()
    result = scores(*arguments)
    assert (result["macro_recall"], result["others"][0]["macro_recall"]) == (2 / 3, 1)
    header, recalls, *_ = evaluate(*arguments)[1].splitlines()
    assert "[bold]wrong" in header
    assert recalls.split()[3::2] == ["66.7", "100.0"]


def test_tracked_names_are_masked_as_in_the_service(scores, posts, saved, tmp_path):
    config = tmp_path / "settings.yaml"
    config.write_text(f"model: {{path: '{saved()}'}}\ntopics: {{bank: [great western]}}")
    file = posts(("Great Western, Great Western: awful", "negative"))
    assert scores(file, "--model", saved())["accuracy"] == 0
    assert scores(file, "--config", config)["accuracy"] == 1


def test_a_two_class_model_misses_neutral_posts_unless_they_are_left_out(scores, posts, saved):
    arguments = posts(*THREE), "--model", saved(classes=("negative", "positive"))
    whole, polar = scores(*arguments), scores(*arguments, "--classes", 2)
    assert (whole["posts"], whole["accuracy"]) == (3, 2 / 3)
    assert "has no neutral class" in whole["notes"]
    assert (polar["posts"], polar["accuracy"]) == (2, 1)


def test_with_two_classes_neutral_is_no_answer(scores, posts, saved):
    arguments = posts(("table table great", "positive"), THREE[0]), "--model", saved()
    whole = scores(*arguments)
    assert whole["accuracy"] == 0.5
    assert "No post is neutral" in whole["notes"]
    assert scores(*arguments, "--classes", 2)["accuracy"] == 1


def test_a_file_with_nothing_to_read_still_gets_a_result(scores, posts, saved, tmp_path):
    file = posts(("https://example.com/a", "positive"), ("配送がとても遅い", "negative"))
    result = scores(file, "--model", saved(), "--report", tmp_path / "report.html")
    assert (result["unscored"], result["accuracy"]) == (2, 0)
    assert result["auc"] is result["ece"] is result["net_sentiment"] is None


def test_cross_validation_learns_what_can_be_learnt(scores, posts, saved):
    file = posts(*((f"{word} {filler}", label) for word, label in THREE for filler in NONSENSE))
    result = scores(file, "--folds", 3, "--algorithm", "naive-bayes", "--model", saved())
    assert result["name"] == "naive-bayes, 3 folds"
    assert result["fold_macro_recalls"] == [1, 1, 1]
    assert result["others"][0]["fold_macro_recalls"] is None


def test_cross_validation_cannot_be_passed_by_remembering_copies(scores, posts):
    labelled = [(word, THREE[at % 3][1]) for at, word in enumerate(NONSENSE)]
    file = posts(*labelled, *((f"RT @someone: {text}", label) for text, label in labelled))
    assert scores(file, "--folds", 5)["accuracy"] < 0.6


def test_every_post_is_held_out_exactly_once():
    texts = [f"{word} {filler}" for word, _ in THREE for filler in NONSENSE[:12]]
    held = []

    def trainer(seen, labels, held_out):
        assert sorted(seen + held_out) == sorted(texts)
        held.extend(held_out)
        return train(seen, labels)

    Exam.of(texts, [VOTES[text.split()[0]] for text in texts]).by_cross_validation(trainer, 3)
    assert sorted(held) == sorted(texts)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--folds", 5], 1, "5 folds need at least 5 posts of each class"),
        (["--algorithm", "svm"], 2, "--folds"),
        (["--model", "nowhere"], 1, "no model at nowhere"),
        (["--report", "posts.jsonl"], 2, "would overwrite the posts"),
        (["--report", "nowhere/report.html"], 2, "a folder that exists"),
    ],
)
def test_what_cannot_be_done_is_named(evaluate, posts, monkeypatch, arguments, code, message):
    file = posts(*THREE)
    monkeypatch.chdir(file.parent)
    result = evaluate(file, *arguments)
    assert result[:2] == (code, "")
    assert message in result[2]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_report_stands_alone_and_keeps_text_as_text(evaluate, posts, saved, tmp_path):
    markup = 'great great </div><script>alert(1)</script><img src="x"> {{ 7 * 7 }} 😀'
    file = posts(*THREE, ("great", "neutral"), (markup, "negative"), (markup, "negative"))
    report = tmp_path / "report.html"
    assert evaluate(file, "--model", saved(name="<marquee>"), "--report", report)[0] == 0
    page = Page(report)
    assert page.tags.isdisjoint({"script", "marquee", "link"})
    assert [address[:10] for address in page.addresses] == ["data:image"] * 3
    texts = list(filter(None, page.texts))
    terms, mistakes = texts.index("Strongest terms"), texts.index("Worst mistakes")
    assert texts[terms + 2 : mistakes : 4] == list(VOTES.values())
    assert texts[terms + 4 : mistakes : 4] == list(VOTES)
    assert texts[mistakes + 9 :: 4] == [markup, "great"]


def test_the_report_omits_text_when_the_settings_say_so(evaluate, posts, saved, monkeypatch):
    monkeypatch.setenv("STREAMSENT_PRIVACY__OMIT_TEXT", "true")
    file = posts(*THREE, ("great, and my card number is 4111", "negative"))
    report = file.with_suffix(".html")
    assert evaluate(file, "--model", saved(), "--report", report)[0] == 0
    assert "card number" not in report.read_text("utf-8")
