"""The decoder and the file reader on input that is huge, repetitive or random."""

import json
import subprocess
import sys
from contextlib import suppress
from datetime import UTC
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamsent.errors import StreamsentError
from streamsent.posts import Decoder, Post, ReadOptions, Reject, Skip, flat_message, read_posts
from streamsent.posts.message import Message
from streamsent.posts.post import MAX_TEXT_CHARS
from streamsent.settings import Fields

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
DECODERS = [Decoder(Fields()), Decoder(Fields(text="data.0", time="user", id="id.id"))]
SAMPLES = [
    case["value"].encode()
    for case in map(
        json.loads, Path(__file__).with_name("messages.jsonl").read_bytes().splitlines()
    )
    if case.get("value")
]
KEYS = st.sampled_from([*Message.__struct_encode_fields__, "users", "tweets", "langs"])
WORDS = st.sampled_from(["retweeted", "update", "create", "app.bsky.feed.post", "\ud83d", "1/2/03"])
TREES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=6),
)


def check(value):
    for decoder in DECODERS:
        result = decoder.decode(value)
        if not isinstance(result, Skip | Reject):
            assert result
            for post in result:
                assert post.created_at is None or post.created_at.tzinfo is UTC
                assert json.loads(flat_message(post))["text"] is not None


@seeded
@given(st.binary(max_size=40) | TREES.map(lambda tree: json.dumps(tree).encode()))
def test_any_bytes_give_a_result(value):
    check(value)


@seeded
@given(st.sampled_from(SAMPLES), st.integers(0, 500), st.integers(0, 9), st.binary(max_size=4))
def test_damaged_messages_give_a_result(value, at, removed, added):
    check(value[:at] + added + value[at + removed :])


def test_json_cut_anywhere_is_never_a_post():
    for value in SAMPLES:
        if value.startswith(b'{"'):
            results = [DECODERS[0].decode(value[:end]) for end in range(1, len(value))]
            assert all(isinstance(result, Reject) for result in results)


@seeded
@given(st.text('&amp;ltg<>"\\\n😍', max_size=12))
def test_a_flat_message_is_read_back_as_its_post(text):
    post = Post("7", text, None, "en", "a", True)
    assert DECODERS[0].decode(flat_message(post)) == [post]


PIECES = [b"text", b"id", b"date", b"a b", b"1", b"\xe9", b"\0", b"\xff\xfe", b"1/2/03"]


@seeded
@given(
    st.lists(st.sampled_from([*PIECES, *(bytes([each]) for each in b',;\t"\n\r[]{}: ')])),
    st.sampled_from(["f.csv", "f"]),
)
def test_any_file_is_read_or_refused_in_words(tmp_path_factory, pieces, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(b"".join(pieces))
    with suppress(StreamsentError):
        for batch in read_posts(path, ReadOptions()):
            assert len(batch.lines) == len(batch.results) == len(batch.messages())


@pytest.mark.parametrize("unit", ["🙃", "x.", "not ", "#Ab", "e\u0301", "&amp", "<p ", "&#9", " x"])
def test_the_longest_text_is_kept_and_a_longer_one_refused(unit):
    text = (unit * MAX_TEXT_CHARS)[: MAX_TEXT_CHARS - 1] + "."
    text = text.replace(" ", "_", 1)
    for value in (text.encode(), json.dumps({"text": text}).encode()):
        assert DECODERS[0].decode(value) == [Post(None, text)]
    assert DECODERS[0].decode(f"{text}.".encode()).reason == "too_large"


BOMBS = r"""
import resource
from streamsent.posts import Decoder
from streamsent.settings import Fields

resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
repost = b'{"referenced_tweets":[{"type":"retweeted","id":1}]},'
page = b'{"includes":{"tweets":[{"id":1,"text":"%s"}]},"data":[%s{"text":""}]}'
for value in (
    b"x" * 2**24,
    b'{"data":[' + b"{}," * 2**21 + b"{}]}",
    b"[" + b"{}," * 240_000 + b"{}]",
    b"[" + b'"a",' * 2_000_000 + b'"a"]',
    page % (b"&amp;" * 2**19, repost * 40_000),
    b"[" + b",".join([page % (b"&amp;" * 4000, repost * 400)] * 150) + b"]",
    b'{"account":{},"content":"' + b"<p &#1" * 2**20 + b'"}',
    b"[" * 200_000,
    b'{"text":"a","x":' + b"[" * 100_000 + b"]" * 100_000 + b"}",
    b'{"payload":' * 20 + b'"a"' + b"}" * 20,
):
    print(Decoder(Fields()).decode(value).reason)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_past_the_limits_is_refused_under_a_cap_on_memory_and_time():
    done = subprocess.run([sys.executable, "-c", BOMBS], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["too_large"] * 7 + ["too_deep"] * 3
