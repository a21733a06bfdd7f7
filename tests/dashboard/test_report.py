import subprocess
from collections import Counter

import orjson
import pytest
import yaml

from streamsent.demo.sample import TOPICS, SampleFeed
from streamsent.posts import Post, flat_message
from tests.dashboard.kit import NOON, at
from tests.kit.replica import COMMAND

MARKUP = "</script><img src=x id=planted><!-- <b>$code</b>"
MANY = {f"brand {n}": [f"brand{n}x"] for n in range(1000)}


def replay(*arguments):
    return subprocess.run([*COMMAND, "replay", *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    posts = SampleFeed(NOON, seed=1).posts(NOON - 1200, NOON + 180)
    posts += [Post(f"m{n}", f"I hate pear {MARKUP}", at(NOON - 3 * 86_400)) for n in range(3)]
    (folder / "posts.jsonl").write_bytes(b"\n".join(map(flat_message, posts)))
    topics = TOPICS | MANY | {MARKUP: ["pear"]}
    (folder / "settings.yaml").write_text(yaml.safe_dump({"topics": topics}))
    done = replay(
        *(folder / "posts.jsonl", "--config", folder / "settings.yaml"),
        *("--report", folder / "report.html", "--shifts", folder / "shifts.jsonl"),
    )
    assert done.returncode == 0, done.stderr
    return folder / "report.html", done


def test_shifts_are_summarised_on_stderr(replayed):
    assert "zentro: negative posts rose" in replayed[1].stderr


def test_the_report_works_alone_and_agrees_with_the_windows(replayed, page):
    report, done = replayed
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(report.as_uri())
    page.wait_for_selector("#chart .annotation:has-text('Negative shift')")
    assert fetched == [report.as_uri()]

    total = Counter()
    for record in map(orjson.loads, done.stdout.splitlines()):
        if (record["topic"], record["window_seconds"]) == ("zentro", 60):
            total.update({key: record[key] for key in ("negative", "neutral", "positive")})
    net = (total["positive"] - total["negative"]) / total.total()
    tile = page.inner_text(".tile[aria-pressed=true]").replace("−", "-")
    assert all(part in tile for part in ("zentro", f"{net:+.2f}", f"{total.total():,} posts"))
    assert "Negative shift" in page.inner_text("#alerts")

    # Users' text stays text, and a thin sample says so.
    assert "907 more topics" in page.inner_text("#unlisted")
    page.fill("#search", "PLANTED")
    page.click(".tile")
    page.wait_for_selector("h2:has-text('planted')")
    assert page.inner_text("h2") == MARKUP
    assert MARKUP in page.inner_text("#evidence")
    assert "too few posts: 3" in page.inner_text(".tile")
    assert page.locator("#planted, main b").count() == 0

    # Three posts of one mind are no certainty: -0.6 ± 1.96 * sqrt((4/5 - 0.36) / 5).
    page.wait_for_selector("#chart .point")
    texts = page.evaluate("document.getElementById('chart').data[2].text")
    assert "−1.00 (−1.00 to −0.02)" in texts

    page.click("#spans button:has-text('1 h')")
    page.wait_for_selector(".tile:has-text('too few posts: 0')")
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


@pytest.mark.parametrize("flag", ["--report", "--shifts"])
def test_a_bad_output_path_fails_before_the_posts_are_read(tmp_path, flag):
    posts = tmp_path / "posts.jsonl"
    posts.write_text("kept")
    for output, cause in [(tmp_path / "absent" / "out", "cannot write"), (posts, "overwritten")]:
        done = replay(posts, flag, output)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert cause in done.stderr
    assert posts.read_text() == "kept"
