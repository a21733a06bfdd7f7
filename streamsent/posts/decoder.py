"""The bytes of one message to its posts, a skip or a reject."""

import re
from codecs import BOM_UTF8
from typing import Any

from msgspec import ValidationError

from streamsent.posts.message import Message, Parsed, fit, parse, parse_tree
from streamsent.posts.post import (
    EMPTY,
    MAX_MESSAGE_BYTES,
    MAX_TEXT_CHARS,
    TEXT_TOO_LONG,
    TOO_LARGE,
    Post,
    Reject,
    RejectReason,
    Result,
    make_post,
)
from streamsent.posts.shapes import SHAPES, Inside, read_flat
from streamsent.settings import Fields

MAX_CONTAINERS = 250_000
"""Objects and arrays in a message. Two bytes of JSON can cost hundreds of bytes of memory."""
MAX_POSTS = 50_000
MAX_ENVELOPES = 8

TOO_MANY = Reject(
    RejectReason.TOO_LARGE,
    f"the message holds over {MAX_POSTS:,} posts or {MAX_CONTAINERS:,} objects and arrays",
)
TOO_DEEP = Reject(RejectReason.TOO_DEEP, "the JSON is nested too deeply")
BROKEN_JSON = Reject(RejectReason.BROKEN_JSON, "the JSON is cut off or malformed")
PYTHON_REPR = Reject(
    RejectReason.PYTHON_REPR,
    "this is a Python repr or another printed object, not JSON: write it with json.dumps, not str",
)
NEEDS_SCHEMA = Reject(
    RejectReason.AVRO_OR_PROTOBUF,
    "this is Avro or Protobuf in Schema Registry framing: convert it to JSON",
)
BINARY = Reject(
    RejectReason.BINARY, "this is not UTF-8 text; if it is Avro or Protobuf, convert it to JSON"
)
NO_TEXT = Reject(
    RejectReason.NO_TEXT,
    "no text was found in the JSON: name its path in the setting fields.text, or --text-column",
)

_JSON_STARTS = b'{["'
_PADDING = b" \t\r\n\x1e"
_REGISTRY_HEADER_BYTES = 5
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NOT_PROSE = re.compile(
    r"""(?P<repr> "?[\[(]?\s*\{\s*u?' | \[u?'.*'\]$ | b'.*'$ | b".*"$ | b['"]\{ | Struct\{
                | <Tweet\ id= | (?:Status|Tweet|Row|\w{0,9}Response)\(\w+= | OrderedDict\( )
      | "?(?:\[\s*)?\{\s*(?:\\*["“] | \w+\s*:\s*["'\d] | $)
      | \[\s*"[^"]*"\s*, | "\w+"\s*:\s*["{\[\d] | [\[\]{},]+$ | ```\w*$ """,
    re.VERBOSE | re.DOTALL,
)
_MARKED_READERS = tuple((shape.marker, shape.read, shape.name) for shape in SHAPES)


class Decoder:
    """Recognises each message by itself, so one Kafka topic may mix sources."""

    def __init__(self, fields: Fields) -> None:
        self._paths = {role: path for role, path in fields.model_dump().items() if path}
        self._shape = ""

    def decode(self, value: bytes | None) -> Result:
        """Never raises, whatever the bytes."""
        if not value:
            return EMPTY
        try:
            if len(value) <= MAX_TEXT_CHARS:
                return self._read_bytes(value, 0)
            return _within_limits(_refuse_oversized(value) or self._read_bytes(value, 0))
        except RecursionError:
            return TOO_DEEP

    def shape_of(self, value: bytes | None) -> str:
        """The name of a message's format, for people."""
        self._shape = "empty"
        return "unreadable" if isinstance(self.decode(value), Reject) else self._shape

    def _read_bytes(self, value: bytes, depth: int) -> Result:
        if value[0] not in _JSON_STARTS:
            return self._read_unframed(value, depth)
        try:
            if self._paths:
                return self._read_by_paths(parse_tree(value), depth)
            result = self._read(parse(value), depth)
            if result is not NO_TEXT or b'"@timestamp"' not in value:
                return result
        except ValidationError:
            pass
        except ValueError:
            if value.rstrip()[-1] not in b'}]"':
                return self._read_text(value)
        try:
            return self._read_tree(parse_tree(value), depth)
        except ValueError:
            return self._read_text(value)

    def _read_unframed(self, value: bytes, depth: int) -> Result:
        if value[0] == 0:
            body = value[_REGISTRY_HEADER_BYTES:]
            try:
                parse_tree(body)
            except ValueError:
                return NEEDS_SCHEMA
            return self._read_bytes(body, depth) if body[0] in _JSON_STARTS else NEEDS_SCHEMA
        value = value.removeprefix(BOM_UTF8).lstrip(_PADDING).rstrip(b"\0")
        if not value or value == b"null":
            return EMPTY
        return (
            self._read_bytes(value, depth) if value[0] in _JSON_STARTS else self._read_text(value)
        )

    def _read_text(self, value: bytes) -> Result:
        """What is not JSON is a post only if a person could have typed it."""
        try:
            text = value.decode().strip()
        except UnicodeDecodeError:
            return BROKEN_JSON if value.startswith(b'{"') else BINARY
        if found := _NOT_PROSE.match(text):
            return PYTHON_REPR if found["repr"] else BROKEN_JSON
        if not text.isprintable() and _CONTROL.search(text):
            return BINARY
        self._shape = "plain text"
        return [make_post(None, text, None, None, None, False)] if text else EMPTY

    def _read(self, parsed: Parsed | list[Message], depth: int) -> Result:
        if depth > MAX_ENVELOPES:
            return TOO_DEEP
        if type(parsed) is Message:
            for marker, read, name in _MARKED_READERS:
                if getattr(parsed, marker) is not None and (result := read(parsed)):
                    self._shape = name
                    if type(result) is Inside:
                        return self._read(result.content, depth + 1)
                    return result  # type: ignore[return-value]
            return NO_TEXT
        if isinstance(parsed, list):
            return self._read_all(parsed, depth + 1)
        if not parsed or not isinstance(parsed, str):
            return EMPTY
        value = parsed.encode()
        return _refuse_oversized(value) or self._read_bytes(value, depth + 1)

    def _read_all(self, items: list[Any], depth: int, by_paths: bool = False) -> Result:
        """One bad item rejects the whole array, so that nothing is lost without a trace."""
        if len(items) > MAX_POSTS:
            return TOO_MANY
        posts, size = [], 0
        for item in items:
            result = self._read_by_paths(item, depth) if by_paths else self._read(item, depth)
            if isinstance(result, Reject):
                return result
            if isinstance(result, list):
                posts += result
                size += sum(len(post.text) for post in result)
            if size > MAX_MESSAGE_BYTES:
                return TOO_LARGE
        return posts or EMPTY

    def _read_tree(self, tree: Any, depth: int) -> Result:
        result = self._read(fit(tree), depth)
        if result is NO_TEXT and isinstance(tree, dict) and "@timestamp" in tree:
            # Logstash's `target` option moves the post under a key of the user's choice.
            for member in tree.values():
                if isinstance(member, dict) and member.keys() & {"message", "text", "full_text"}:
                    return self._read(fit({"@timestamp": tree["@timestamp"]} | member), depth)
        return result

    def _read_by_paths(self, tree: Any, depth: int) -> Result:
        """The settings' paths win where a message has them; its shape gives the rest."""
        if isinstance(tree, list):
            return self._read_all(tree, depth + 1, by_paths=True)
        given = {
            role: found
            for role, path in self._paths.items()
            if (found := follow(tree, path)) is not None
        }
        if isinstance(given.get("text"), str):
            message = fit(tree)
            assert isinstance(message, Message)
            message.text = ""
            result: Result = read_flat(message) or NO_TEXT
            self._shape = "JSON, by the fields settings"
        else:
            given.pop("text", None)
            result = self._read_tree(tree, depth)
        if given and isinstance(result, list) and len(result) == 1:
            return [_overridden(result[0], given)]
        return result


def follow(tree: Any, path: str) -> Any:
    """What a dotted path leads to, or None. Numbers index arrays, and a key may hold dots."""
    while isinstance(tree, dict | list):
        if isinstance(tree, dict) and path in tree:
            return tree[path]
        key, _, path = path.partition(".")
        if isinstance(tree, dict):
            tree = tree.get(key)
        else:
            tree = tree[int(key)] if key.isdecimal() and int(key) < len(tree) else None
        if not path:
            return tree
    return None


def _overridden(post: Post, given: dict[str, Any]) -> Post:
    text, time, lang = given.get("text", ""), given.get("time"), given.get("lang", post.lang)
    id, author = given.get("id", post.id), given.get("author", post.author)
    new = make_post(id, text, time, lang, author, post.repost)
    if "text" not in given:
        new.text = post.text
    if "time" not in given:
        new.created_at, new.unread_time = post.created_at, post.unread_time
    return new


def _refuse_oversized(value: bytes) -> Reject | None:
    if len(value) > MAX_MESSAGE_BYTES:
        return TOO_LARGE
    return TOO_MANY if value.count(b"{") + value.count(b"[") > MAX_CONTAINERS else None


def _within_limits(result: Result) -> Result:
    if not isinstance(result, list):
        return result
    if len(result) > MAX_POSTS:
        return TOO_MANY
    return TEXT_TOO_LONG if any(len(post.text) > MAX_TEXT_CHARS for post in result) else result
