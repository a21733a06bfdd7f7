import random
from datetime import UTC, datetime

import pytest

from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.posts import Post
from streamsent.records import encode
from streamsent.replay import replay
from streamsent.settings import Settings
from streamsent.trends import shelves
from streamsent.trends.evidence import Sampler
from streamsent.trends.packing import pack, unpack
from streamsent.trends.summary import summarise
from streamsent.trends.tally import NEGATIVE, NEUTRAL, POSITIVE, REPOSTS
from streamsent.trends.watch import Watch
from tests.shifts.stage import DAY, NAMES, NUMBERS, START, labelled, new_watch, story

PLACES = ["Oslo", "Lima", "Accra", "Perth", "Quito", "Hanoi", "Turin", "Cork", "Pune", "Riga"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
USUAL = {
    NEGATIVE: "I hate the terrible legroom on Zentro Air to {} on {}",
    NEUTRAL: "The #ZentroAir timetable for {} is published on {}",
    POSITIVE: "I love the wonderful crew of Zentro Air in {} on {}",
}
CRISIS = "Zentro Air is awful, I hate the lost luggage in {} on {} #bagfail"


def stream(minutes=60, crisis=range(45, 60), text=CRISIS, column=NEGATIVE, extra=15):
    rng, posts = random.Random(1), []
    for minute in range(minutes):
        kinds = rng.choices(list(USUAL.items()), [22, 48, 30], k=30)
        for kind, form in kinds + [(column, text)] * extra * (minute in crisis):
            said = form.format(rng.choice(PLACES), rng.choice(DAYS))
            posts.append((f"p{len(posts)}", minute, kind, said))
    return posts


def add(watch, posts, size=500, partitions=1):
    samplers = [Sampler(60, thrifty=False) for _ in range(partitions)]
    for turn, first in enumerate(range(0, len(posts), size)):
        batch = labelled(posts[first : first + size])
        watch.add(batch.counts(), samplers[turn % partitions].take(batch), NUMBERS)


def watched(posts, **how):
    watch = new_watch()
    add(watch, posts, **how)
    return watch, watch.advance(START // 60 + max(post[1] for post in posts) + 1, NAMES)


def test_a_shift_names_what_is_new_and_shows_distinct_posts():
    posts = stream()
    _, (shift,) = watched(posts)
    assert set(shift.terms[:3]) == {"lost luggage", "#bagfail", "awful"}
    assert not {"hate", "legroom", "zentro", "air", "the"} & set(" ".join(shift.terms).split())
    assert "lost luggage" in shift.examples[0].text
    assert len({example.text for example in shift.examples}) == len(shift.examples) > 1
    times = {id: START + 60 * minute for id, minute, *_ in posts}
    for example in shift.examples:
        assert shift.since.timestamp() <= times[example.id] < shift.changed_at.timestamp()


def test_a_storm_shows_the_reposted_text_once():
    text = "RT @someone: a goat boarded my plane"
    _, (shift,) = watched(stream(text=text, column=REPOSTS, extra=400))
    assert shift.kind == "viral"
    assert "goat boarded" in shift.terms or "boarded" in shift.terms
    assert [example.text for example in shift.examples] == [text]


def test_evidence_tells_praise_from_blame_and_changes_nothing():
    watch, _ = watched(stream(crisis=range(56, 60)))
    before = pack(watch)
    evidence = watch.evidence(1, NAMES)
    assert "lost luggage" in evidence.terms
    assert {"hate", "lost luggage"} <= set(evidence.blamed.terms)
    assert {"love", "wonderful crew"} <= set(evidence.praised.terms)
    assert all("love" in example.text for example in evidence.praised.examples)
    assert pack(watch) == before
    assert watch.evidence(0, NAMES) is None


def test_one_post_is_evidence_even_before_its_step_is_complete():
    watch = new_watch()
    add(watch, [("1", 0, NEGATIVE, "Zentro Air gave me no refund")])
    evidence = watch.evidence(1, NAMES)
    assert "no refund" in evidence.blamed.terms
    assert (len(evidence.blamed.examples), evidence.praised.examples) == (1, [])


def test_evidence_is_the_same_in_any_order_and_live():
    posts = stream(150, range(100, 120))
    watch, shifts = watched(posts)
    assert story(shifts) == ["negative started", "negative ended"]
    expected = shifts, watch.evidence(1, NAMES)

    watch, shifts = watched(random.Random(1).sample(posts, len(posts)), size=77, partitions=3)
    assert (shifts, watch.evidence(1, NAMES)) == expected

    watch, shifts = new_watch(), []
    for minute in range(150):
        add(watch, [post for post in posts if post[1] == minute], size=20, partitions=2)
        watch = unpack(pack(watch), Watch, "the snapshot")
        shifts += watch.advance(START // 60 + minute + 1, NAMES)
    assert (shifts, watch.evidence(1, NAMES)) == expected
    assert len(watch.shelves.of(1)) <= 900


def test_a_long_backtest_keeps_the_samples_that_explain_its_shifts(monkeypatch):
    posts = stream(600, range(100, 120))
    _, unthinned = watched(posts)
    monkeypatch.setattr(shelves, "_MOST_WAITING", 2_000)
    watch = new_watch()
    add(watch, posts)
    assert len(watch.shelves.of(1)) <= 2_000
    shifts = watch.advance(START // 60 + 600, NAMES)
    assert "lost luggage" in shifts[0].terms
    assert shifts[0].examples == unthinned[0].examples


def test_samples_are_not_kept_past_retention():
    watch, _ = watched(stream(5))
    watch.advance(START // 60 + 6 * DAY, NAMES)
    assert watch.evidence(1, NAMES)
    watch.advance(START // 60 + 8 * DAY, NAMES)
    assert watch.evidence(1, NAMES) is None


def test_a_sampler_sends_nothing_twice_and_little_under_load(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 0.0)
    sampler, batch = Sampler(60), labelled(stream(5))
    assert sampler.take(batch)
    assert not sampler.take(batch)
    for turn in range(8):
        posts = [(f"{turn}.{post}", 5_000 * turn + post, NEUTRAL, "text") for post in range(5_000)]
        samples = sampler.take(labelled(posts))
    assert 0 < len(samples) < 600


@pytest.mark.parametrize("filler", ["\x01", "😡", "long"])
def test_records_stay_small(filler):
    rng = random.Random(1)
    posts = [
        (id + "\x02" * 500, minute, column, f"x{rng.random()} y{rng.random()} {filler * 2_000}")
        for id, minute, column, _ in stream(30, range(22, 30), extra=30)
    ]
    watch, (shift,) = watched(posts)
    assert shift.examples
    assert max(len(encode(shift)), len(encode(watch.evidence(1, NAMES)))) < 16_000


def test_turning_text_off_forgets_the_text_already_held():
    watch, _ = watched(stream())
    watch.adopt(Settings.model_validate({"privacy": {"omit_text": True}}))
    add(watch, stream())
    assert b"luggage" not in pack(watch)
    assert watch.evidence(1, NAMES) is None


@pytest.mark.parametrize("omit_text", [False, True])
def test_a_backtest_through_the_default_model(omit_text):
    settings = Settings.model_validate(
        {"topics": {"zentro": ["zentro air"]}, "privacy": {"omit_text": omit_text}}
    )
    posts = [
        Post(id, text, datetime.fromtimestamp(START + 60 * minute, UTC))
        for id, minute, _, text in stream()
    ]
    aggregator = replay([posts], Labeller(load_model(), settings), settings, START * 2).aggregator
    assert [(shift.topic, shift.kind) for shift in aggregator.shifts] == [
        ("_all", "negative"),
        ("zentro", "negative"),
    ]
    assert ("lost luggage" in summarise(aggregator.shifts)) != omit_text
    assert (b"luggage" in pack(aggregator)) != omit_text


def test_the_summary_pairs_starts_with_ends_and_is_safe_to_print():
    posts = stream(150, [*range(45, 60), *range(140, 150)], CRISIS + " \x1b[2J\nmore")
    summary = summarise(watched(posts)[1])
    assert summary.startswith("2 shifts: 2 negative.")
    assert summary.count("zentro: negative posts rose from 2") == 2
    assert summary.count("; ended 2024-10-04 01:") == summary.count("still on") == 1
    assert "\x1b" not in summary
    assert summarise([]).startswith("No shifts.")
