"""What a message becomes: posts, a skip or a reject."""

import re
from datetime import datetime
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct

from streamsent.posts.times import read_time

MAX_MESSAGE_BYTES = 8 * 2**20
MAX_TEXT_CHARS = 100_000
"""Four times X's longest post; at six bytes a character, a record still fits Kafka's 1 MB."""
MAX_NAME_CHARS = 512
"""Of an id or an author."""

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_].*)?")
# X's tags for posts of only media, mentions, cashtags, hashtags or emoji, and blanks in tables.
_NOT_LANGUAGES = {"und", "zxx", "qme", "qam", "qct", "qht", "qst", "art", "mul", "nan", "na"}
_LANGUAGE_ALIASES = {
    **{"eng": "en", "english": "en", "dutch": "nl", "french": "fr", "german": "de"},
    **{"indonesian": "id", "italian": "it", "portuguese": "pt", "spanish": "es", "turkish": "tr"},
}


class Post(Struct, gc=False):
    id: str | None
    text: str
    created_at: datetime | None = None
    lang: str | None = None
    author: str | None = None
    repost: bool = False
    unread_time: str | None = None
    """The time as it was written, if that is why `created_at` is None."""


class SkipReason(StrEnum):
    EMPTY = "empty"
    DELETE = "delete"
    NOTICE = "notice"
    OTHER_EVENT = "other_event"


class RejectReason(StrEnum):
    BROKEN_JSON = "broken_json"
    PYTHON_REPR = "python_repr"
    AVRO_OR_PROTOBUF = "avro_or_protobuf"
    BINARY = "binary"
    NO_TEXT = "no_text"
    TOO_LARGE = "too_large"
    TOO_DEEP = "too_deep"
    BAD_ROW = "bad_row"


class Skip(Struct, frozen=True):
    """A message that is in order but is not a post."""

    reason: SkipReason


class Reject(Struct, frozen=True):
    """A message that cannot be read. `detail` never quotes it, so it is safe to log."""

    reason: RejectReason
    detail: str


Result = list[Post] | Skip | Reject

EMPTY = Skip(SkipReason.EMPTY)
TOO_LARGE = Reject(RejectReason.TOO_LARGE, f"the message is over {MAX_MESSAGE_BYTES >> 20} MiB")
TEXT_TOO_LONG = Reject(
    RejectReason.TOO_LARGE, f"a post's text is over {MAX_TEXT_CHARS:,} characters"
)


def make_post(
    id: object,
    text: str,
    time: object,
    lang: object,
    author: object,
    repost: bool,
    via_x: bool = True,
) -> Post:
    """A post from values as a source gave them. One that is unusable counts as absent.

    Text that may have come `via_x` has its escapes undone, and "RT @" marks it as a repost.
    """
    if via_x:
        if "&" in text:
            text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        if "@" in text and text.startswith("RT @"):
            repost = True
    if id is not None and (type(id) is not str or not 0 < len(id) <= MAX_NAME_CHARS):
        id = _as_name(id)
    if author is not None and (type(author) is not str or not 0 < len(author) <= MAX_NAME_CHARS):
        author = _as_name(author)
    lang = _primary_subtag(lang) if type(lang) is str and len(lang) < 36 else None
    if not time:
        return Post(id, text, None, lang, author, repost)
    created_at = read_time(time)
    return Post(id, text, created_at, lang, author, repost, None if created_at else str(time)[:100])


def _as_name(value: object) -> str | None:
    # A float is refused: it has lost an id's last digits, and would merge different posts.
    return str(value) if type(value) is int and value.bit_length() <= 128 else None


@lru_cache(maxsize=1024)
def _primary_subtag(tag: str) -> str | None:
    tag = tag.strip().lower()
    parts = _LANGUAGE_TAG.fullmatch(_LANGUAGE_ALIASES.get(tag, tag))
    return parts[1] if parts and parts[1] not in _NOT_LANGUAGES else None
