import base64
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from streamsent.posts import Decoder, Post, Reject, Skip, flat_message
from streamsent.settings import Fields

CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("messages.jsonl").read_bytes().splitlines()
]
NOON = datetime(2025, 3, 4, 12, tzinfo=UTC)


def value_of(case):
    if "value_base64" in case:
        return base64.b64decode(case["value_base64"])
    return case["value"] and case["value"].encode()


def decode(message, **fields):
    value = message if isinstance(message, bytes) else json.dumps(message).encode()
    return Decoder(Fields(**fields)).decode(value)


@pytest.mark.parametrize("fields", [{}, {"text": "not.here"}], ids=["default", "with a path"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['format']}: {case['case']}")
def test_each_source_gives_its_result(case, fields):
    result = Decoder(Fields(**fields)).decode(value_of(case))
    assert type(result) is {"posts": list, "skipped": Skip, "rejected": Reject}[case["outcome"]]
    if case["outcome"] == "posts":
        assert [json.loads(flat_message(post)) for post in result] == case["posts"]


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (None, "empty"),
        (b" \r\n", "empty"),
        (b"[]", "empty"),
        (b"null", "empty"),
        (b'{"meta":{"result_count":0}}', "empty"),
        (b'{"errors":[{}]}', "notice"),
        (b'{"scrub_geo":{"user_id":1}}', "notice"),
        (b'{"warning":{"message":"Your connection is falling behind"}}', "notice"),
        (b'{"delete":{}}', "delete"),
        (b'{"did":"d","kind":"account","account":{"active":true}}', "other_event"),
        (b'{"event":"status.update","payload":"{}"}', "other_event"),
        (b'{"text":null}', "no_text"),
        (b'{"text":7}', "no_text"),
        (b'{"message":"Rate limit exceeded"}', "no_text"),
        (b'{"data":[{"text":"a"},{"id":"2"}]}', "no_text"),
        (b"[1, 2]", "no_text"),
        (b'{"text":"cut', "broken_json"),
        (b'[{"text":"a"},', "broken_json"),
        (b'"{\\"text\\":\\"cut', "broken_json"),
        (b'"text":"the end of a message"}', "broken_json"),
        (b'{text: "JavaScript"}', "broken_json"),
        (b"{'text': 'good'}", "python_repr"),
        (b"[{'text': 'good'}]", "python_repr"),
        (b"\"{'text': 'good'}\"", "python_repr"),
        (b'b\'{"text": "good"}\\r\\n\'', "python_repr"),
        (b"Status(_api=None, text='good')", "python_repr"),
        (b"Struct{Text=good}", "python_repr"),
        (b"\0\0\0\0\1\0\x0a\x04good", "avro_or_protobuf"),
        (b'\0\0\0\0\1"Seventeen letters', "avro_or_protobuf"),
        (b"\0", "avro_or_protobuf"),
        (b"\x08\x01\x12\x04good", "binary"),
        (b"\x1f\x8b\x08", "binary"),
    ],
)
def test_what_is_not_a_post_says_why(value, reason):
    assert Decoder(Fields()).decode(value).reason == reason


@pytest.mark.parametrize(
    "text",
    [
        "[1] good",
        '"Best" airline',
        "{sigh} late",
        "42",
        "b'day fun",
        "(so) good",
        "two\nlines",
        "😍",
    ],
)
def test_text_that_only_resembles_data_is_text(text):
    assert decode(text.encode()) == [Post(None, text)]


@pytest.mark.parametrize(
    "value",
    [
        b'\xef\xbb\xbf {"text": "good"}\r\n',
        b'{"text": "good", "geo": NaN}',
        b'{"text": "good", "bio": "\\ud83d"}',
        b'{"text": "good", "bio": "raw\ttab \xff"}',
        b'{"text": "good", "user": [], "source": {}, "limit": 3, "data": {"text": "other"}}',
        b'{"payload": {"text": "good", "source": {"db": "x"}}}',
        b'{"tweet": "good"}',
        b'{"statuses": [{"full_text": "good"}]}',
        b'[{"content": "good"}, {"limit": {}}]',
        b'"good"',
    ],
)
def test_flaws_and_strangers_do_not_cost_the_post(value):
    assert decode(value) == [Post(None, "good")]


def test_ids_stay_exact_or_are_left_out():
    ids = [2**53, 2**53 + 1, 2**70, 0, "007", 1.89689e18, True, "", "x" * 513]
    found = [decode({"id": id, "text": "a"})[0].id for id in ids]
    assert found == [str(2**53), str(2**53 + 1), str(2**70), "0", "007", None, None, None, None]
    assert decode({"id": 9007199254740992, "id_str": "9007199254740993", "text": "a"})[0].id == (
        "9007199254740993"
    )


@pytest.mark.parametrize(
    ("tag", "lang"),
    [("en-GB", "en"), ("PT_br", "pt"), ("German", "de"), ("und", None), ("qme", None), (3, None)],
)
def test_languages(tag, lang):
    assert decode({"text": "a", "lang": tag})[0].lang == lang


def test_an_unreadable_time_does_not_cost_the_post():
    assert decode({"text": "a", "created_at": "soon"}) == [Post(None, "a", unread_time="soon")]


def test_logstash_target():
    message = {"@timestamp": "2025-03-04T12:00:00Z", "mine": {"message": "RT @b: hi", "user": "a"}}
    assert decode(message) == [Post(None, "RT @b: hi", NOON, None, "a", True)]


def test_mastodon_decodes_entities_last_and_keeps_the_warning():
    status = {"account": {}, "spoiler_text": "rant", "content": "<p>&lt;b&gt; &amp;amp;<br/>x</p>"}
    assert decode(status)[0].text == "rant <b> &amp; x"


def test_paths_win_and_the_shape_gives_the_rest():
    message = {"id": 5, "text": "no", "a": [{"body": "yes"}], "meta.at": 1741089600, "by": "me"}
    assert decode(message, text="a.0.body", time="meta.at", author="by") == [
        Post("5", "yes", NOON, None, "me")
    ]
    assert decode({"text": "&amp;lt;", "at": 1741089600}, time="at") == [Post(None, "&lt;", NOON)]


def test_shapes_have_names():
    values = [b'{"data":{"text":"a"}}', b'{"payload":{"Text":"a"}}', b"a", b"{'", None]
    assert list(map(Decoder(Fields()).shape_of, values)) == [
        "X API v2",
        "Kafka Connect",
        "plain text",
        "unreadable",
        "empty",
    ]
