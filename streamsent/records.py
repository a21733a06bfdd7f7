"""The records that streamsent publishes. Each is JSON, with times in RFC 3339, UTC."""

from datetime import datetime
from typing import Annotated, Literal, Protocol, get_args

from msgspec import Meta, Struct, json

Time = Annotated[datetime, Meta(tz=True)]
Label = Literal["negative", "neutral", "positive", "unscored"]
ShiftKind = Literal["negative", "positive", "volume", "viral"]
LABELS: tuple[Label, ...] = get_args(Label)
SHIFT_KINDS: tuple[ShiftKind, ...] = get_args(ShiftKind)

encode = json.Encoder().encode
encode_lines = json.Encoder().encode_lines


class Message(Protocol):
    """A Kafka record as it is read. Its timestamp is in milliseconds."""

    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None


class Probabilities(Struct, gc=False):
    negative: float
    neutral: float
    positive: float


class PostRecord(Struct, gc=False):
    """A labelled post, keyed by its id."""

    id: str
    created_at: Time | None
    counted_at: Time | None
    text: str | None
    lang: str | None
    author: str | None
    repost: bool
    topics: tuple[str, ...]
    label: Label
    score: float | None
    probabilities: Probabilities | None
    model: str


class Window(Struct, gc=False):
    """A topic's counts over a span of time, keyed by topic|window_seconds|window_end."""

    topic: str
    window_seconds: int
    window_start: Time
    window_end: Time
    negative: int
    neutral: int
    positive: int
    unscored: int
    negative_reposts: int
    neutral_reposts: int
    positive_reposts: int
    unscored_reposts: int
    net_sentiment: float | None
    mean_score: float | None
    complete: bool
    revision: int

    @property
    def key(self) -> str:
        return f"{self.topic}|{self.window_seconds}|{self.window_end.isoformat()[:19]}Z"


class Example(Struct):
    id: str
    text: str
    score: float | None


class Shift(Struct):
    """The start or the end of a change in a topic, keyed by topic|kind."""

    topic: str
    kind: ShiftKind
    state: Literal["started", "ended"]
    changed_at: Time
    since: Time
    posts: int
    value: float
    baseline: float
    terms: list[str]
    examples: list[Example]

    @property
    def key(self) -> str:
        return f"{self.topic}|{self.kind}"


class Voices(Struct):
    """What one side says: its telling terms, and a few typical posts."""

    terms: list[str]
    examples: list[Example]


class Evidence(Struct):
    """What was said about a topic from `since` until `as_of`, keyed by the topic."""

    topic: str
    since: Time
    as_of: Time
    terms: list[str]
    praised: Voices
    blamed: Voices

    @property
    def key(self) -> str:
        return self.topic
