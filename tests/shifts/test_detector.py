from itertools import pairwise

import numpy as np
import pytest

from benchmarks import shifts as benchmark
from streamsent.trends.packing import pack, unpack
from streamsent.trends.watch import Watch
from tests.shifts.stage import (
    DAY,
    HOUR,
    NAMES,
    NUMBERS,
    START,
    as_counts,
    draw,
    feed,
    judge,
    minute,
    new_watch,
    spell,
    story,
)

CRISIS = ["negative started", "negative ended"]


def daily(days, night=3, day=40):
    """Quiet nights and busy days, with two hours between them."""
    hours = np.arange(days * DAY) / HOUR % 24
    return spell(days * DAY, np.interp(hours, [0, 9, 11, 17, 19], [day, day, night, night, day]))


@pytest.mark.parametrize("step", [1, 10, 60, 300, 3_600])
def test_a_crisis_starts_and_ends_once_whatever_the_step(step):
    start, end = judge(spell(4 * HOUR), spell(2 * HOUR, negative=0.45), spell(3 * HOUR), step=step)
    assert story([start, end]) == CRISIS
    assert 240 < minute(start.changed_at) <= 240 + max(10, step / 60)
    assert abs(minute(start.since) - 240) < 5
    assert start.baseline == pytest.approx(0.22, abs=0.03)
    assert start.value > 0.38
    assert 360 < minute(end.changed_at) <= 360 + max(30, step / 60)
    assert (end.since, end.baseline) == (start.since, start.baseline)
    assert end.value == pytest.approx(0.22, abs=0.05)
    assert end.posts > 3_500


@pytest.mark.parametrize(
    ("spells", "expected"),
    [
        pytest.param([spell(10, 5), spell(10, 5, 0.7)], [], id="warming up"),
        pytest.param([spell(20), spell(10, negative=0.5)], CRISIS[:1], id="warm after 20 minutes"),
        pytest.param([spell(2, 1_500), spell(1, 1_500, 0.5)], CRISIS[:1], id="warm by many posts"),
        pytest.param([spell(DAY, 0.5, 0.02), spell(5, 2, 1, 0)], [], id="thin data"),
        pytest.param([spell(DAY, 3_000), spell(HOUR, 3_000, 0.27)], [], id="small but certain"),
        pytest.param([spell(HOUR), spell(20, positive=0.6)], ["positive started"], id="praise"),
        pytest.param([spell(DAY), spell(5 * DAY, negative=0.4)], CRISIS[:1], id="long crisis"),
        pytest.param(
            [spell(HOUR), *[spell(10, negative=0.5), spell(10)] * 8, spell(HOUR)],
            CRISIS,
            id="waves",
        ),
        pytest.param(
            [spell(DAY), spell(3 * HOUR, negative=0.05), spell(HOUR)], [], id="good spell"
        ),
        pytest.param(
            [spell(HOUR), spell(DAY, negative=0.8, positive=0.05), spell(DAY)],
            CRISIS,
            id="recovery is no praise",
        ),
        pytest.param(
            [spell(HOUR), spell(10, reposts=500), spell(HOUR)],
            ["viral started", "viral ended"],
            id="repost storm",
        ),
        pytest.param(
            [spell(HOUR), spell(2 * HOUR, 1_000, 0.02, 0.02), spell(2 * HOUR)],
            ["volume started", "volume ended"],
            id="flood of news",
        ),
        pytest.param([spell(HOUR), spell(10 * HOUR, 0), spell(HOUR)], [], id="outage"),
        pytest.param([spell(5), spell(5 * HOUR, 0), spell(HOUR)], [], id="outage in warm-up"),
        pytest.param([spell(HOUR), spell(5 * HOUR, 1), spell(HOUR)], [], id="trickle"),
        pytest.param(
            [spell(HOUR, reposts=20), spell(HOUR, 0), spell(3, 630, reposts=420), spell(HOUR)],
            [],
            id="undated catch-up",
        ),
        pytest.param([spell(1, 450), spell(14, 0)] * 200, [], id="undated poller"),
        pytest.param(
            [spell(1, 150), spell(4, 0)] * 200 + [spell(1, 1_500), spell(4, 0)] * 3,
            ["volume started"],
            id="surge through an undated poller",
        ),
        pytest.param(
            [spell(HOUR), spell(HOUR, 0), spell(3 * HOUR), spell(10, 300)],
            ["volume started"],
            id="surge after an outage",
        ),
    ],
)
def test_what_fires(spells, expected):
    assert story(judge(*spells)) == expected


def test_a_morning_is_no_surge_but_a_busy_night_is():
    shifts = judge(daily(7), daily(1)[: 14 * HOUR], spell(HOUR, 20))
    (surge,) = (shift for shift in shifts if shift.kind == "volume")
    assert minute(surge.since) == pytest.approx(7 * DAY + 14 * HOUR, abs=2)


@pytest.mark.parametrize("pace", [3, 30, 300])
@pytest.mark.parametrize("hours", [6, 24, 72])
def test_a_slow_slide_does_not_pass_for_normal(pace, hours):
    slide = [spell(HOUR, pace, 0.22 + 0.23 * hour / hours) for hour in range(hours)]
    assert story(judge(spell(2 * DAY, pace), *slide, spell(DAY, pace, 0.45))) == CRISIS[:1]


def test_a_surge_is_given_in_posts_a_minute():
    volume, viral = judge(spell(HOUR, reposts=10), spell(5, 300), spell(5, reposts=600), step=10)
    assert (volume.baseline, volume.value) == pytest.approx((30, 300), rel=0.15)
    assert (viral.baseline, viral.value) == pytest.approx((10, 600), rel=0.2)


@pytest.mark.parametrize(
    ("kind", "lasting", "days"),
    [("negative", spell(20 * DAY, 3, 0.5), 14), ("volume", spell(6 * DAY, 30), 3)],
)
def test_a_lasting_change_becomes_normal_with_notice(kind, lasting, days):
    start, end = judge(spell(2 * DAY, 3), lasting)
    assert story([start, end]) == [f"{kind} started", f"{kind} ended"]
    assert (end.changed_at - end.since).days == days
    assert end.value > 2 * end.baseline


def test_sensitivity_orders_the_alerts():
    spells = spell(DAY, 3), spell(DAY, 3, 0.4)
    high, normal, low = (
        judge(*spells, shifts={"sensitivity": level})[0].changed_at
        for level in ("high", "normal", "low")
    )
    assert high <= normal <= low
    assert high < low


@pytest.mark.parametrize("seed", range(3))
def test_shifts_are_the_same_live_in_pieces_and_across_snapshots(seed):
    storm = spell(20, 200, 0.6, reposts=900)
    spells = spell(90), storm, spell(40), storm, spell(3 * HOUR, 0), storm, spell(2 * DAY, 0), storm
    rows = draw(*spells, seed=seed)
    at_once = feed(new_watch(), rows)
    assert {shift.kind for shift in at_once if shift.state == "ended"} >= {"negative", "viral"}

    watch, live, rng = new_watch(), [], np.random.default_rng(seed)
    cuts = [*range(200), *sorted(rng.choice(range(200, len(rows)), 100, False).tolist()), len(rows)]
    for first, stop in pairwise(cuts):
        part = rng.binomial(rows[first:stop], 0.3)
        watch.add(as_counts(part, first), [], NUMBERS)
        watch = unpack(pack(watch), Watch, "the snapshot")
        live += feed(watch, rows[first:stop] - part, first)
    assert live == at_once


def test_silence_ends_every_shift_and_years_of_it_cost_nothing():
    watch = new_watch(step=1)
    rows = draw(spell(30), spell(10, 300, 0.6), step=1)
    assert len(feed(watch, rows)) == len(watch.active()) == 2
    ends = watch.advance(START + 50 * 365 * 86_400, NAMES)
    assert [(end.kind, round(minute(end.changed_at))) for end in ends] == [
        ("volume", 40 + HOUR),
        ("negative", 40 + DAY),
    ]
    assert not watch.active()


@pytest.mark.parametrize("lateness", [3, 200])
def test_a_feed_that_is_always_late_is_watched_on_its_own_time(lateness):
    rows = draw(spell(40), spell(20, 300, 0.5), spell(40))
    watch = new_watch()
    late = [
        shift
        for step in range(len(rows))
        for shift in feed(watch, rows[step : step + 1], step, step + lateness)
    ]
    assert len(late) == 4
    assert late == feed(new_watch(), rows)


def test_a_poller_that_cuts_steps_in_two_loses_no_volume():
    rows, watch, shifts = draw(spell(60), spell(10, 300)), new_watch(), []
    firsts = np.random.default_rng(1).binomial(rows, 0.1)
    for step in range(1, len(rows)):
        poll = np.array([rows[step - 1] - firsts[step - 1], firsts[step]])
        shifts += feed(watch, poll, step - 1, step + 5)
    assert story(shifts) == ["volume started"]
    assert shifts[0].baseline == pytest.approx(30, rel=0.1)


def test_a_bulk_load_of_old_posts_is_no_surge_and_no_shift():
    watch = new_watch()
    assert not feed(watch, draw(spell(HOUR)), DAY)
    old = draw(spell(DAY - HOUR, 100, 0.7, reposts=500), spell(2 * HOUR - 2, 100))
    assert not feed(watch, old, 0, DAY + HOUR + 1)
    assert not feed(watch, draw(spell(HOUR)), DAY + HOUR)


def test_history_that_comes_after_the_first_live_post_still_warms_up():
    watch = new_watch()
    feed(watch, draw(spell(1)), 3 * HOUR)
    assert not feed(watch, draw(spell(3 * HOUR)), 0, 3 * HOUR + 2)
    assert story(feed(watch, draw(spell(8, negative=0.55)), 3 * HOUR + 2)) == CRISIS[:1]


def test_a_new_set_up_ends_the_shift_and_founds_a_new_baseline():
    watch = new_watch()
    assert story(feed(watch, draw(spell(HOUR), spell(20, negative=0.5)))) == CRISIS[:1]
    assert not watch.track({0: "b", 1: "a"}, NAMES)
    watch.add(as_counts(draw(spell(1, 5_000)), 80), [], NUMBERS)
    assert story(watch.track({0: "b", 1: "b"}, NAMES)) == CRISIS[1:]
    assert not feed(watch, draw(spell(HOUR, 300, 0.6)), 81)
    assert story(feed(watch, draw(spell(5, 300, 0.9, 0)), 141)) == CRISIS[:1]
    assert story(watch.track({0: "b"}, NAMES)) == CRISIS[1:]
    assert not watch.active()
    assert not watch.advance(START // 60 + 9 * DAY, NAMES)


@pytest.mark.parametrize(("rate", "least"), [(300, 0.95), (30, 0.95), (3, 0.8), (0.3, 0.8)])
def test_the_benchmark_is_within_sampling_error_of_its_targets(rate, least):
    world, rng = benchmark.STANDARD, np.random.default_rng(1)
    delays = [benchmark.delay(world, rate, rng) for _ in range(200)]
    error = (least * (1 - least) / len(delays)) ** 0.5
    assert np.mean(np.array(delays) <= benchmark.DEADLINES[rate]) >= least - error
    assert max(benchmark.false_alerts(world, rate, 8, rng)) <= 1
