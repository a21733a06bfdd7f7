from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamsent.errors import UsageError
from streamsent.model import load_model
from streamsent.settings import TopicRule
from streamsent.text import Topics

MODEL = load_model(Path(__file__).parents[1] / "stored" / "model-v1")


def topics(**rules):
    return Topics({name: TopicRule.model_validate(rule) for name, rule in rules.items()})


def matched(tracked, text):
    return [tracked.names[topic] for topic in MODEL.score([text], tracked).match_topics]


@pytest.mark.parametrize(
    ("term", "hits", "misses"),
    [
        (
            "zentro",
            "ZENTRO|#zentro|@Zentro|$ZENTRO|Zentro’s|𝗭𝗲𝗻𝘁𝗿𝗼|Zentro™|(zentro)|anti-zentro|"
            "RT @zentro: hi|#ZentroFail|#ZenTro|zentro😡|新しいZentroです|a/zentro|Zentro'll",
            "zentros|myzentro|#zentrofail|@zentrohelp|@zentro_fan|https://zentro.com|zentro.com/a|"
            "http://a.co/zentro|www.zentro.de|me@zentro.com|zen tro",
        ),
        ("@zentrohelp", "@ZentroHelp|.@zentrohelp:", "zentrohelp|#zentrohelp|@zentrohelp2"),
        ("#ZentroAir", "#zentroair|#ZentroAir|#zentro_air", "zentro air|zentroair|#ZentroAirFail"),
        ("$ZEN", "$zen|($ZEN)", "zen|#zen|$ZENX"),
        (
            "zentro air",
            "Zentro  Air|zentro\nair's|Zentro-Air|#ZentroAir|#zentroair|@ZentroAir|@zentro_air",
            "zentro|zentro. Air|zentro airways|air zentro",
        ),
        ("H&M", "h&m|H&amp;M|H & M|H and M|#HM|H&M's", "hm|h m|H&Ms|BH&M"),
        ("Häagen-Dazs", "haagen dazs|HÄAGEN-DAZS|Ha\u0308agen–Dazs|#HaagenDazs", "Häagen"),
        ("7-Eleven", "7-eleven|7 Eleven|#7Eleven|@7eleven|7eleven", "17-eleven|eleven"),
        ("Zentro™", "zentro|Zentro®", "zentrotm"),
        ("McDonald's", "McDonald’s|mcdonalds|#McDonalds|@McDonalds", "McDonald"),
        ("mcdonalds", "McDonald's|#McDonalds", "McDonald"),
        ("Ben & Jerry's", "ben and jerrys|#BenAndJerrys", "ben jerry"),
        ("Dr. Pepper", "Dr. Pepper|dr pepper|#DrPepper", "pepper"),
        ("Booking.com", "Booking.com!|@bookingcom", "booking|https://booking.com/a"),
        ("Yahoo!", "yahoo|Yahoo!!", "yahoos"),
        ("Disney+", "Disney+ is down", "Disney"),
        ("小米", "我的小米手机", "小的米"),
        ("🍐", "🍐🍐", "🍎"),
        ("http", "http is old", "http://a.co"),
    ],
)
def test_terms_match_whole_words_however_they_are_written(term, hits, misses):
    tracked = topics(brand=term)
    assert [text for text in hits.split("|") if not matched(tracked, text)] == []
    assert [text for text in misses.split("|") if matched(tracked, text)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pear crumble tonight", []),
        ("it will appear on my phone", []),
        ("Pear's new phone", ["pear"]),
        ("#Pear tablet", ["pear"]),
        ("phone says pear crumble", []),
        ("norvia, norvia and a phone by pear", ["pear", "norvia", "phones"]),
    ],
)
def test_require_and_exclude(text, expected):
    pear = {"any": "pear", "require": ["phone", "tablet"], "exclude": "crumble"}
    tracked = topics(pear=pear, norvia="norvia", phones={"any": "phone", "require": "norvia"})
    assert matched(tracked, text) == expected


@pytest.mark.parametrize(
    "rule", ["™", "!!!", "https://zentro.com", "a " * 40, {"any": "#Pear", "exclude": "#pear"}]
)
def test_a_term_that_can_never_match_is_refused(rule):
    with pytest.raises(UsageError, match="topic brand: "):
        topics(brand=rule)


@pytest.mark.parametrize(
    "sentence", ["{} opens a depot", "not {} again", "I love {}!", "{} is bad but {} is good", "{}"]
)
def test_swapping_brands_leaves_the_score_unchanged(sentence):
    tracked = topics(a="Great Air", b="Awful Bad Parcels", c="love&hate", d="Привет")
    names = "Great Air|Awful Bad Parcels'|Great Air's|#GreatAir|#awfulbadparcels|@great_air|"
    texts = [sentence.replace("{}", name) for name in (names + "Love&Hate|Привет").split("|")]
    scores = MODEL.score(texts, tracked)
    assert scores.match_posts.tolist() == list(range(len(texts)))
    assert len(np.unique(scores.probabilities, axis=0)) == len(set(scores.readable)) == 1
    assert len(np.unique(MODEL.predict_proba(texts), axis=0)) > 1


def test_a_word_is_masked_only_where_it_names_its_topic():
    tracked = topics(brand={"any": "great", "require": "phone"})
    scores = MODEL.score(["great day", "great phone"], tracked).probabilities
    assert (scores == MODEL.predict_proba(["great day", "@someone phone"])).all()


def test_matches_are_all_kept_when_posts_have_many():
    tracked = topics(**{f"t{number}": ["pear", f"x{number}"] for number in range(300)})
    scores = MODEL.score(["x299 x7", "pear"] * 300, tracked)
    assert scores.match_topics.tolist() == [7, 299, *range(300)] * 300
    assert scores.match_posts.tolist() == np.repeat(np.arange(600), [2, 300] * 300).tolist()


WORDS = st.sampled_from(["a", "b", "ab", "c"])
PHRASE = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
PHRASES = st.lists(PHRASE, max_size=3)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(st.lists(PHRASE, min_size=1, max_size=3), PHRASES, PHRASES),
        min_size=1,
        max_size=4,
    ),
    st.lists(st.lists(WORDS, max_size=8).map(" ".join), max_size=12),
)
def test_matching_agrees_with_a_plain_search(rules, texts):
    rules = [(named, needed, set(barred) - {*named, *needed}) for named, needed, barred in rules]
    keys = ("any", "require", "exclude")
    tracked = topics(
        **{f"t{n}": dict(zip(keys, rule, strict=True)) for n, rule in enumerate(rules)}
    )

    def has(text, phrases):
        return any(f" {phrase} " in f" {text} " for phrase in phrases)

    scores = MODEL.score(texts, tracked)
    assert list(zip(scores.match_posts, scores.match_topics, strict=True)) == [
        (post, topic)
        for post, text in enumerate(texts)
        for topic, (named, needed, barred) in enumerate(rules)
        if has(text, named) and (not needed or has(text, needed)) and not has(text, barred)
    ]
