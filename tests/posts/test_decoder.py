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
