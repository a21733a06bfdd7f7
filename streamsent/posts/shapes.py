"""Where each source keeps a post. To add one: its members in message.py, a reader, a row below.

A reader gives a result, the content of an envelope, or None to pass the message to the next row.
"""

import html
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import orjson

from streamsent.posts.message import Message, Parsed, Tweet, User
from streamsent.posts.post import (
    EMPTY,
    MAX_MESSAGE_BYTES,
    TOO_LARGE,
    Post,
    Result,
    Skip,
    SkipReason,
    make_post,
)

DELETE = Skip(SkipReason.DELETE)
NOTICE = Skip(SkipReason.NOTICE)
OTHER_EVENT = Skip(SkipReason.OTHER_EVENT)

_STATUS_LINK = re.compile(r"/status(?:es)?/(\d+)")
_BLOCK_TAG = re.compile(r"</?(?:p|br|li|blockquote|pre|div|h\d)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_ENDLESS_NUMBER = re.compile(r"&#\d{9,}")
_NOTHING: dict[Any, Any] = {}


class Inside(NamedTuple):
    """What an envelope holds: it is read as a message in turn."""

    content: Parsed | list[Message]


def read_tweet(
    tweet: Tweet, users: dict[Any, User] = _NOTHING, originals: dict[Any, Tweet] = _NOTHING
) -> list[Post] | None:
    """A repost has its own id, time and author, but only its original has the whole text."""
    original = tweet.retweeted_status
    if references := tweet.referenced_tweets or tweet.referenced_posts:
        for reference in references:
            if reference.type == "retweeted":
                original = originals.get(reference.id, reference)
    text = (original and _whole_text(original)) or _whole_text(tweet)
    if text is None:
        return None
    user = tweet.user or tweet.author or (users and users.get(tweet.author_id))
    author = (user and _handle(user)) or tweet.author_id
    time = tweet.timestamp_ms or tweet.created_at
    repost = original is not None
    return [make_post(tweet.id_str or tweet.id, text, time, tweet.lang, author, repost)]


def _whole_text(tweet: Tweet) -> str | None:
    long = tweet.note_tweet or tweet.note_post or tweet.extended_tweet
    return (long and (long.text or long.full_text)) or tweet.full_text or tweet.text


def _handle(user: object) -> object:
    if type(user) is User:
        return (
            user.username
            or user.screen_name
            or user.acct
            or user.connect_name
            or user.id_str
            or user.id
        )
    return user


def read_x_response(message: Message) -> Result | None:
    if message.text is not None:
        return None
    users = originals = _NOTHING
    if includes := message.includes:
        users, originals = {}, {}
        for user in includes.users or ():
            users[user.id] = user
        for original in includes.tweets or includes.posts or ():
            originals[original.id] = original
    data = message.data
    if type(data) is Tweet:
        return read_tweet(data, users, originals)
    if type(data) is not list:
        return None
    page, size = [], 0
    for tweet in data:
        if not (posts := read_tweet(tweet, users, originals)):
            return None
        page += posts
        # A page's reposts can all point to one long text.
        if (size := size + len(posts[0].text)) > MAX_MESSAGE_BYTES:
            return TOO_LARGE
    return page or EMPTY


def read_flat(message: Message) -> list[Post] | None:
    """A tweet's layout, with the other names that hand-made messages give to its members."""
    if message.text is None:
        tweet = message.tweet if type(message.tweet) is str else None
        message.text = message.tweet_text or tweet or message.content
    if message.id is None:
        message.id = message.tweet_id
    if not message.created_at:
        time = message.timestamp or message.logstash_time
        if not time and message.date and message.time and len(str(message.date)) <= 10:
            time = f"{message.date} {message.time}"
        message.created_at = time or message.date or message.time
    message.lang = message.lang or message.language
    message.author = message.author or message.username
    posts = read_tweet(message)
    if posts and (message.repost or message.is_retweet):
        posts[0].repost = True
    return posts


def flat_message(post: Post) -> bytes:
    """The flat JSON message that is read back as this post."""
    text = re.sub(r"&(?=(?:amp|lt|gt);)", "&amp;", post.text) if "&" in post.text else post.text
    members = {
        "id": post.id,
        "text": text,
        "created_at": post.created_at,
        "lang": post.lang,
        "author": post.author,
        "repost": post.repost,
    }
    return orjson.dumps(members, option=orjson.OPT_UTC_Z)


def read_connect(message: Message) -> list[Post]:
    text, author = message.connect_text or "", _handle(message.connect_user)
    time, repost = message.connect_time, bool(message.connect_repost)
    return [make_post(message.connect_id, text, time, message.connect_lang, author, repost)]


def read_logstash(message: Message) -> list[Post] | Inside | None:
    if message.message is None:
        return None
    if message.message.startswith('{"'):
        return Inside(message.message)
    link = _STATUS_LINK.search(str(message.source))
    time, author = message.logstash_time, _handle(message.user)
    return [make_post(link and link[1], message.message, time, message.lang, author, False)]


def read_bluesky(message: Message) -> Result:
    commit = message.commit or message
    if commit.collection != "app.bsky.feed.post":
        return OTHER_EVENT
    if commit.operation != "create" or not commit.record:
        return DELETE if commit.operation == "delete" else OTHER_EVENT
    id = f"at://{message.did}/{commit.collection}/{commit.rkey}"
    langs = commit.record.langs
    # The server's time: the record's own is whatever the client wrote.
    time = message.time_us or message.time
    text, lang = commit.record.text or "", langs and langs[0]
    return [make_post(id, text, time, lang, message.did, repost=False, via_x=False)]


def read_mastodon(message: Message) -> list[Post] | None:
    status = message.reblog or message
    if status.content is None:
        return None
    # Inline tags leave no space, since links and hashtags are split over several.
    text = _TAG.sub("", _BLOCK_TAG.sub(" ", status.content))
    text = html.unescape(_ENDLESS_NUMBER.sub("\ufffd", text))
    text = " ".join(f"{status.spoiler_text or ''} {text}".split())
    id, author, repost = message.uri or message.id, _handle(message.account), bool(message.reblog)
    return [make_post(id, text, message.created_at, status.language, author, repost, via_x=False)]


def read_mastodon_frame(message: Message) -> Skip | Inside | None:
    if message.event == "update":
        return Inside(message.payload)
    if message.event == "delete":
        return DELETE
    others = ("status.update", "notification", "conversation", "announcement", "filters_changed")
    return OTHER_EVENT if str(message.event).startswith(others) else None


def read_snscrape(message: Message) -> list[Post] | None:
    source = message.retweeted_tweet or message
    message.text = source.raw_content or source.content
    message.repost = message.repost or source is not message
    return read_flat(message)


class Shape(NamedTuple):
    name: str
    marker: str
    """The member without which the reader need not be asked."""
    read: Callable[[Message], Result | Inside | None]


SHAPES = (
    Shape("X API v2", "data", read_x_response),
    Shape("Twitter v1.1", "id_str", read_tweet),
    Shape("X API v2 post", "author_id", read_flat),
    Shape("flat JSON", "text", read_flat),
    Shape("Bluesky Jetstream", "did", read_bluesky),
    Shape("Mastodon", "account", read_mastodon),
    Shape("Mastodon stream", "event", read_mastodon_frame),
    Shape("envelope", "payload", lambda message: Inside(message.payload)),
    Shape("Kafka Connect", "connect_text", read_connect),
    Shape("Logstash", "logstash_time", read_logstash),
    Shape("snscrape", "raw_content", read_snscrape),
    Shape("snscrape", "content", read_snscrape),
    Shape("flat JSON", "full_text", read_flat),
    Shape("flat JSON", "tweet_text", read_flat),
    Shape("flat JSON", "tweet", read_flat),
    Shape("Twitter archive", "tweet", lambda message: Inside(message.tweet)),
    Shape("Twitter v1.1 search", "statuses", lambda message: Inside(message.statuses)),
    Shape("Twitter notice", "delete", lambda _: DELETE),
    Shape("Twitter notice", "limit", lambda _: NOTICE),
    Shape("Twitter notice", "scrub_geo", lambda _: NOTICE),
    Shape("Twitter notice", "status_withheld", lambda _: NOTICE),
    Shape("Twitter notice", "user_withheld", lambda _: NOTICE),
    Shape("Twitter notice", "disconnect", lambda _: NOTICE),
    Shape("Twitter notice", "warning", lambda _: NOTICE),
    Shape("X API v2 notice", "errors", lambda message: None if message.data else NOTICE),
    Shape("X API v2", "meta", lambda message: EMPTY if _found_nothing(message) else None),
)


def _found_nothing(message: Message) -> bool:
    return message.meta is not None and message.meta.result_count == 0
