"""The members of a JSON message that some shape reads. The parser steps over all the others,
which is most of a full tweet."""

import json
import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct, field

Scalar = str | int | float | None


class User(Struct, gc=False):
    id: Scalar = None
    id_str: Scalar = None
    username: Scalar = None
    screen_name: Scalar = None
    acct: Scalar = None
    connect_name: Scalar = field(default=None, name="ScreenName")


class LongText(Struct, gc=False):
    text: str | None = None
    full_text: str | None = None


class Tweet(Struct, gc=False):
    """A post in any of X's layouts, or in a flat one that borrows their names."""

    id: Scalar = None
    author_id: Scalar = None
    created_at: Scalar = None
    lang: Scalar = None
    text: str | None = None
    author: User | Scalar = None
    # X API v2
    type: Scalar = None
    note_tweet: LongText | None = None
    note_post: LongText | None = None
    referenced_tweets: "list[Tweet] | None" = None
    referenced_posts: "list[Tweet] | None" = None
    # Twitter v1.1
    id_str: Scalar = None
    timestamp_ms: Scalar = None
    user: User | Scalar = None
    full_text: str | None = None
    extended_tweet: LongText | None = None
    retweeted_status: "Tweet | None" = None


class Includes(Struct, gc=False):
    users: list[User] | None = None
    tweets: list[Tweet] | None = None
    posts: list[Tweet] | None = None


class BlueskyRecord(Struct, gc=False):
    text: str | None = None
    langs: list[Scalar] | None = None


class PageMeta(Struct, gc=False):
    result_count: Scalar = None


class Ignored(Struct, gc=False):
    """An object that matters only by being there."""


class Message(Tweet, gc=False):
    # X API v2
    data: Tweet | list[Tweet] | Scalar = None
    includes: Includes | None = None
    meta: PageMeta | None = None
    errors: list[Ignored] | None = None
    # Envelopes
    payload: "Message | str | None" = None
    tweet: "Message | str | None" = None
    statuses: "list[Message] | None" = None
    event: Scalar = None
    # Flat JSON
    tweet_id: Scalar = None
    tweet_text: str | None = None
    timestamp: Scalar = None
    date: Scalar = None
    time: Scalar = None
    language: Scalar = None
    username: Scalar = None
    repost: bool | int | None = None
    is_retweet: bool | int | None = None
    # Kafka Connect
    connect_id: Scalar = field(default=None, name="Id")
    connect_text: str | None = field(default=None, name="Text")
    connect_time: Scalar = field(default=None, name="CreatedAt")
    connect_lang: Scalar = field(default=None, name="Lang")
    connect_user: User | Scalar = field(default=None, name="User")
    connect_repost: bool | None = field(default=None, name="Retweet")
    # Logstash
    logstash_time: Scalar = field(default=None, name="@timestamp")
    message: str | None = None
    source: Scalar = None
    # Bluesky
    did: str | None = None
    time_us: Scalar = None
    commit: "Message | None" = None
    operation: Scalar = None
    collection: Scalar = None
    rkey: Scalar = None
    record: BlueskyRecord | None = None
    # Mastodon
    account: User | None = None
    uri: Scalar = None
    content: str | None = None
    spoiler_text: str | None = None
    reblog: "Message | None" = None
    # snscrape
    raw_content: str | None = field(default=None, name="rawContent")
    retweeted_tweet: "Message | None" = field(default=None, name="retweetedTweet")
    # Twitter's notices
    delete: Ignored | None = None
    limit: Ignored | None = None
    scrub_geo: Ignored | None = None
    status_withheld: Ignored | None = None
    user_withheld: Ignored | None = None
    disconnect: Ignored | None = None
    warning: Ignored | None = None


Parsed = Message | str | list[Message | str | None] | None

parse = msgspec.json.Decoder(Parsed).decode
"""Strict JSON whose members have the types above."""

_MEMBERS = frozenset(Message.__struct_encode_fields__)
_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_LOOSE = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def parse_tree(value: bytes) -> Any:
    """Any JSON, with the flaws that producers leave in it: half an emoji, NaN, a raw tab, a byte
    that is not UTF-8. Raises ValueError."""
    try:
        return msgspec.json.decode(value)
    except ValueError:
        text = value.decode(errors="replace")
        return _LOOSE.decode(_ESCAPE.sub(lambda escape: escape[1] or "\ufffd", text))


def fit(tree: Any) -> Parsed:
    """A tree without the members whose type shows that they only share a name with ours."""
    if isinstance(tree, list):
        return [_fit_item(item) for item in tree]
    return None if tree is None else _fit_item(tree)


def _fit_item(tree: Any) -> Message | str:
    if not isinstance(tree, dict):
        return tree if isinstance(tree, str) else Message()
    members = {}
    for name in _MEMBERS.intersection(tree):
        member = tree[name]
        if name in ("payload", "tweet") and isinstance(member, dict):
            member = _fit_item(member)
        with suppress(msgspec.ValidationError):
            msgspec.convert({name: member}, Message)
            members[name] = member
    return msgspec.convert(members, Message)
