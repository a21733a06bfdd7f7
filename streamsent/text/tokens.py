"""The second stage: folded characters cut into tokens. Nothing here depends on a model."""

import numpy as np

from streamsent.text.characters import (
    APOSTROPHE,
    CAPITAL,
    CLASS,
    CODE,
    DIGIT,
    EMOJI,
    LETTER,
    SPACE,
    SYMBOL,
    UNSPACED,
    pack,
    packed,
)
from streamsent.text.compiling import Array, choose, signed, step, unsigned
from streamsent.text.table import ABSENT, EMPTY_HASH, extend_hash

# A token's kind is the letter that stands for it when tokens are spelled out.
WORD = ord("W")
HASHTAG = ord("H")  # A hashtag up to its first inner capital, digit or underscore.
TAG_PART = ord("T")  # Each further part of it.
CLITIC = ord("C")  # The 's of Zentro's, the 'll of we'll.
PICTURE = ord("E")  # An emoji or an emoticon.
PUNCTUATION = ord("P")
MENTION = ord("M")
REPOSTED = ord("R")  # The handle in "RT @handle:", which may name a topic but is not read.
CASHTAG = ord("S")
DOMAIN = ord("D")  # A bare one, which may be a brand: booking.com.
LINK = ord("L")

TOKEN = np.dtype(
    [
        ("hash", "i8"),
        ("start", "i4"),
        ("end", "i4"),
        ("row", "i4"),
        ("kind", "u1"),
        ("begins_term", "?"),
        ("masked", "?"),
    ],
    align=True,
)

_DOT, _COLON, _SLASH, _HYPHEN, _UNDERSCORE, _AT, _HASH, _DOLLAR, _PLUS = b".:/-_@#$+"
_OPEN, _CLOSE, _SEMICOLON, _EQUALS, _APOSTROPHE, _LEFT, _RIGHT = b"();='[]"
_CLITICS = tuple(map(pack, ("s", "ll", "d", "ve", "re", "m")))
_ENDINGS = ("com", "net", "org", "edu", "gov", "info", "io", "co", "ai", "app", "social", "tv")
_DOMAIN_ENDINGS = tuple(map(pack, (*_ENDINGS, "ly", "uk", "ca", "au", "nz", "de", "fr", "eu")))
_FACES = tuple(map(pack, ("</3", "^_^", "-_-", "-.-", ">_<", ">.<", ";_;", "._.")))
_HOST_JOINS = (_DOT, _HYPHEN, _UNDERSCORE, _AT, _PLUS)
_MOUTHS = tuple(b")(][dpos/\\|*")
_HTTP, _HTTPS, _WWW, _RT, _HEART, _SLASHES = map(pack, ("http", "https", "www", "rt", "<3", "://"))
_RULE = SYMBOL | _UNDERSCORE
_LONGEST_HOST = 80
_FLAG_LETTERS = 0x1F1E6


@step
def is_alphanumeric(char: int) -> bool:
    return char & CLASS <= DIGIT


@step
def hash_span(hashed: int, chars: Array, start: int, end: int) -> int:
    for at in range(start, end):
        hashed = extend_hash(hashed, chars[unsigned(at)] & CODE)
    return hashed


@step
def _is_among(value: int, values: tuple[int, ...]) -> bool:
    found = False
    for other in values:
        found |= value == other
    return found


@step
def _put(tokens: Array, count: int, kind: int, start: int, end: int, hashed: int) -> int:
    token = tokens[unsigned(count)]
    token.hash, token.start, token.end, token.kind = hashed, start, end, kind
    token.begins_term = token.masked = False
    return count + 1


@step
def _add(tokens: Array, count: int, kind: int, chars: Array, start: int, end: int) -> int:
    return _put(tokens, count, kind, start, end, hash_span(EMPTY_HASH, chars, start, end))


@step
def _word_end(chars: Array, at: int) -> int:
    while is_alphanumeric(chars[at]):
        at += 1
    return at


@step
def _handle_end(chars: Array, at: int) -> int:
    while is_alphanumeric(chars[at]) or chars[at] & CODE == _UNDERSCORE:
        at += 1
    return at


@step
def _link_end(chars: Array, at: int) -> int:
    while chars[at] & CLASS != SPACE and chars[at] & CLASS < EMOJI:
        at += 1
    return at


@step
def _host_end(chars: Array, start: int) -> int:
    """Where the host name or e-mail address that begins at `start` ends; `start` if none does."""
    found = at = start
    while at - start < _LONGEST_HOST:
        label, at = at, at + 1
        while is_alphanumeric(chars[at]) and at - start <= _LONGEST_HOST:
            at += 1
        if chars[label - 1] & CODE == _DOT and label > start:
            has_path = chars[at] & CODE == _SLASH and is_alphanumeric(chars[at + 1])
            is_country = at - label == 2 and chars[label] & CLASS == LETTER and has_path
            if is_country or _is_among(packed(chars, label, at), _DOMAIN_ENDINGS):
                found = at
        if not (_is_among(chars[at] & CODE, _HOST_JOINS) and is_alphanumeric(chars[at + 1])):
            break
        at += 1
    return found


@step
def _finish_word(tokens: Array, count: int, chars: Array, start: int, at: int) -> tuple[int, int]:
    """Letters that run into a symbol may be a link, or go on past an apostrophe."""
    if packed(chars, at, at + 3) == _SLASHES:
        link = start
        if at - start > 4 and packed(chars, at - 4, at) == _HTTP:
            link = at - 4
        elif at - start > 5 and packed(chars, at - 5, at) == _HTTPS:
            link = at - 5
        if link > start:
            count = _add(tokens, count, WORD, chars, start, link)
        return _add(tokens, count, LINK, chars, link, at), _link_end(chars, at)
    if chars[at] & CODE == _DOT and packed(chars, start, at) == _WWW:
        return _add(tokens, count, LINK, chars, start, at), _link_end(chars, at)
    host = _host_end(chars, start) if _is_among(chars[at] & CODE, _HOST_JOINS) else start
    if host > start and chars[host] & CODE == _SLASH:
        return _add(tokens, count, LINK, chars, start, host), _link_end(chars, host)
    if host > start:
        return _add(tokens, count, DOMAIN, chars, start, host), host
    while chars[at] & CLASS == APOSTROPHE and chars[at + 1] & CLASS == LETTER:
        end = _word_end(chars, at + 1)
        if _is_among(packed(chars, at + 1, end), _CLITICS):
            break
        at = end
    return _add(tokens, count, WORD, chars, start, at), at


@step
def _hashtag(tokens: Array, count: int, chars: Array, start: int) -> tuple[int, int]:
    """#NotGood, #not_good, #NYCTraffic and #Day2 have two parts each."""
    end = _handle_end(chars, start)
    first = count
    for at in range(start + 1, end + 1):
        before, char, after = chars[at - 1], chars[at], chars[at + 1]
        starts_word = after & (CLASS | CAPITAL) == LETTER or not before & CAPITAL
        if at == end or (before ^ char) & CLASS or (char & CAPITAL and starts_word):
            if is_alphanumeric(before):
                kind = HASHTAG if count == first else TAG_PART
                count = _add(tokens, count, kind, chars, start, at)
            start = at
    return count, end


@step
def _mention(tokens: Array, count: int, chars: Array, start: int) -> tuple[int, int]:
    """The server in @name@host.social or @name.bsky.social is passed over."""
    end = _handle_end(chars, start)
    after = max(end, _host_end(chars, start)) if chars[end] & CODE in (_DOT, _AT, _HYPHEN) else end
    if count == 1 and packed(chars, tokens[0].start, tokens[0].end) == _RT:
        count = _add(tokens, count - 1, REPOSTED, chars, start, end)
        return count, after + (chars[after] & CODE == _COLON)
    return _add(tokens, count, MENTION, chars, start, end), after


@step
def _emoticon(chars: Array, start: int) -> tuple[int, int]:
    """Where the emoticon's plain spelling ends, once :-))) is rewritten as :), and where it did."""
    first, second = chars[start] & CODE, chars[start + 1] & CODE
    if _is_among(packed(chars, start, start + 3), _FACES):
        return start + 3, start + 3
    at = start + 1
    if packed(chars, start, start + 2) == _HEART:
        mouth = second
    elif _is_among(first, (_COLON, _SEMICOLON, _EQUALS)):
        at += second in (_HYPHEN, _APOSTROPHE)
        mouth = chars[at] & CODE
        if not _is_among(mouth, _MOUTHS):
            return start, start
    elif first in (_OPEN, _CLOSE) and second == _COLON and chars[start - 1] & CLASS == SPACE:
        if is_alphanumeric(chars[start + 2]):
            return start, start
        chars[start], chars[start + 1] = SYMBOL | _COLON, SYMBOL | _OPEN + _CLOSE - first
        return start + 2, start + 2
    else:
        return start, start
    while chars[at] & CODE == mouth:
        at += 1
    if is_alphanumeric(chars[at]) and mouth != _CLOSE:
        return start, start
    end = start + 2 + (second == _APOSTROPHE)
    chars[start] = SYMBOL | (_COLON if first == _EQUALS else first)
    chars[end - 1] = SYMBOL | (_OPEN if mouth == _LEFT else _CLOSE if mouth == _RIGHT else mouth)
    return end, at


@step
def _symbol(tokens: Array, count: int, chars: Array, start: int) -> tuple[int, int]:
    code, following = chars[start] & CODE, chars[start + 1]
    in_word = is_alphanumeric(chars[start - 1])
    if code == _HASH and is_alphanumeric(following):
        return _hashtag(tokens, count, chars, start + 1)
    if code == _AT and (is_alphanumeric(following) or following & CODE == _UNDERSCORE):
        return _mention(tokens, count, chars, start + 1)
    if code == _DOLLAR and following & CLASS == LETTER and not in_word:
        end = _word_end(chars, start + 1)
        return _add(tokens, count, CASHTAG, chars, start + 1, end), end
    if code == _UNDERSCORE or (code == _HYPHEN and in_word and is_alphanumeric(following)):
        return count, start + 1
    end, after = _emoticon(chars, start)
    if end > start:
        return _add(tokens, count, PICTURE, chars, start, end), after
    while chars[after] & CODE == code:
        after += 1
    if after - start > 1 and code in (_HASH, _AT, _DOLLAR) and is_alphanumeric(chars[after]):
        after -= 1  # The last of the run begins a tag.
    return _add(tokens, count, PUNCTUATION, chars, start, min(after, start + 2)), after


@step
def _other(tokens: Array, count: int, chars: Array, start: int) -> tuple[int, int]:
    """Reads whatever begins with neither a letter, a digit nor a space."""
    kind = chars[start] & CLASS
    if kind == SYMBOL:
        return _symbol(tokens, count, chars, start)
    end = start + 1
    if kind == UNSPACED:
        return _add(tokens, count, WORD, chars, start, end), end
    if kind == EMOJI:
        first, second = (chars[start] & CODE) - _FLAG_LETTERS, (chars[end] & CODE) - _FLAG_LETTERS
        end += 0 <= first < 26 and 0 <= second < 26
        return _add(tokens, count, PICTURE, chars, start, end), end
    end = _word_end(chars, end)
    if count and _is_among(packed(chars, start + 1, end), _CLITICS):
        return _add(tokens, count, CLITIC, chars, start, end), end
    return count, start + 1


@step
def _find_runs(chars: Array, size: int, runs: Array) -> int:
    """Notes each run of letters and digits, and each other character but a space.

    Every character writes to the run in hand, so that no branch depends on where words end.
    """
    count, start, hashed = 0, 1, EMPTY_HASH
    char = chars[1]
    for end in range(2, size + 1):
        following = chars[unsigned(end)]
        hashed = extend_hash(hashed, char & CODE)
        run = runs[unsigned(count)]
        run.hash, run.start, run.end = hashed, start, end
        goes_on = is_alphanumeric(char | following)
        count += (not goes_on) & (char & CLASS != SPACE)
        start, hashed = choose(goes_on, start, end), choose(goes_on, hashed, EMPTY_HASH)
        char = following
    return count


@step
def tokenize(chars: Array, size: int, runs: Array, tokens: Array) -> int:
    """Fills `tokens`, and gives their number: at most one for each character."""
    count = at = 0
    for place in range(_find_runs(chars, size, runs)):
        run = runs[unsigned(place)]
        start, end = signed(run.start), signed(run.end)
        char, following = chars[unsigned(start)], chars[unsigned(end)]
        is_word, is_mark = is_alphanumeric(char), char & CLASS == SYMBOL
        stands_alone = (following & CLASS == SPACE) & (is_word | is_mark) & (char != _RULE)
        ends_phrase = is_word & (chars[unsigned(end + 1)] & CLASS == SPACE)
        if choose(stands_alone | ends_phrase, start, ABSENT) >= at:
            count = _put(tokens, count, choose(is_word, WORD, PUNCTUATION), start, end, run.hash)
            continue
        at = max(at, start)
        while at < end:  # A longer token may have used up this run, or only its beginning.
            if is_word:
                count, at = _finish_word(tokens, count, chars, at, end)
            else:
                count, at = _other(tokens, count, chars, at)
    return count
