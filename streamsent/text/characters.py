"""The first stage: entities decoded, and every character folded to its plain, lower-case form.

A folded character is one integer: its code point, its class, whether it was a capital, its script.
"""

import re
import unicodedata
from html.entities import name2codepoint
from typing import Any

import numpy as np
from numba.extending import overload

from streamsent.text.compiling import Array, signed, step, unsigned

CODE = (1 << 21) - 1
LETTER, DIGIT, SPACE, APOSTROPHE, SYMBOL, EMOJI, UNSPACED, _SPECIAL = (n << 21 for n in range(8))
CLASS = 7 << 21
CAPITAL = 1 << 24
SCRIPT_SHIFT = 25
SCRIPTS = (
    *("OTHER", "LATIN", "GREEK", "CYRILLIC", "ARMENIAN", "GEORGIAN", "HEBREW", "ARABIC"),
    *("DEVANAGARI", "BENGALI", "GURMUKHI", "GUJARATI", "ORIYA", "TAMIL", "TELUGU", "KANNADA"),
    *("MALAYALAM", "SINHALA", "ETHIOPIC", "TIBETAN"),
    *("THAI", "LAO", "KHMER", "MYANMAR", "HANGUL", "HIRAGANA", "KATAKANA", "CJK"),
)
MOST_GROWTH = 3
"""A character folds to at most this many, as the ligature ﬃ does."""
PADDING = 8
"""Spaces after a folded text, so that later stages may look ahead without checking."""

# Where no space parts a name from the next word, each character is a token.
_UNSPACED_SCRIPTS = SCRIPTS[SCRIPTS.index("THAI") :]
_IDEOGRAPH = UNSPACED | SCRIPTS.index("CJK") << SCRIPT_SHIFT
_BLANK = SPACE | ord(" ")
_TABLE_SIZE = 0x20000
_JOINER = 0x200D
# Ranges and not categories, so that an emoji newer than Python's Unicode tables is still one.
_EMOJI = re.compile("[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]")
_INVISIBLE = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f"
    "\U0001f3fb-\U0001f3ff]"
)
_LATIN_NAME = re.compile(r"LATIN (?:\w+ LETTER|LETTER SMALL CAPITAL) (?:DOTLESS )?(\w)(?: WITH|$)")
_PLAIN = {
    **dict.fromkeys("’‘ʼʻʹ´`′‛＇｀", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("™®©℠℗\ufffc\ufffd", " "),
    **{"—": "--", "―": "--", "。": ".", "、": ",", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"},
}


def pack(word: str) -> int:
    """Up to eight ASCII characters as one integer, to compare with `packed`."""
    return int.from_bytes(word.encode("ascii"))


@step
def packed(chars: Array, start: int, end: int) -> int:
    """Like `pack`, for a stretch of characters. Gives 0 if they do not fit."""
    if end - start > 8:
        return 0
    value = 0
    for at in range(start, end):
        if chars[at] & CODE > 127:
            return 0
        value = value << 8 | chars[at] & CODE
    return value


def _plain_form(char: str) -> str:
    if char in _PLAIN:
        return _PLAIN[char]
    if _INVISIBLE.match(char) or unicodedata.category(char) == "Cf":
        return ""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKD", char))
    if len(plain) == 1 or (plain.isascii() and 0 < len(plain) <= MOST_GROWTH):
        char = plain
    if len(char) == 1 and (latin := _LATIN_NAME.search(unicodedata.name(char, ""))):
        return latin[1]
    folded = char.casefold()
    return folded if len(folded) == 1 or folded.isascii() else char


def _entry(char: str) -> int:
    plain = _plain_form(char).lower()
    if len(plain) != 1:
        return _SPECIAL | sum(ord(part) << 7 * place for place, part in enumerate(plain))
    category = unicodedata.category(plain)
    if plain == "'":
        return APOSTROPHE | ord(plain)
    if _EMOJI.match(plain):
        return EMOJI | ord(plain)
    if category == "Nd":
        return DIGIT | ord(str(unicodedata.digit(plain)))
    if category[0] in "LM":
        script = re.split("[ -]", unicodedata.name(plain, ""))[0]
        number = SCRIPTS.index(script) if script in SCRIPTS else 0
        kind = UNSPACED if script in _UNSPACED_SCRIPTS else LETTER
        return kind | ord(plain) | CAPITAL * char.isupper() | number << SCRIPT_SHIFT
    return _BLANK if category[0] in "ZC" else SYMBOL | ord(plain)


def _look_up(code: int) -> int:
    """The folded form of a code point."""
    raise NotImplementedError("only compiled code can call this")


@overload(_look_up, jit_options={"_nrt": False})  # type: ignore[untyped-decorator]
def _compile_look_up(code: Any) -> Any:
    # The table is built while compiling, so it is cached as a constant of the machine code.
    unused = ("Cn", "Co", "Cs")
    table = np.full(_TABLE_SIZE, _BLANK, np.int32)
    for point, char in enumerate(map(chr, range(_TABLE_SIZE))):
        if 0x3400 <= point < 0xA000 and char.isalpha():
            table[point] = _IDEOGRAPH | point
        elif unicodedata.category(char) not in unused or _EMOJI.match(char):
            table[point] = _entry(char)
    table[ord("&")] = _SPECIAL | ord("&")

    def look_up(code: Any) -> Any:
        if code < _TABLE_SIZE:
            return table[unsigned(code)]
        return _IDEOGRAPH | code if code < 0x40000 else _SPECIAL

    return look_up


_ENTITIES = np.array(
    sorted(
        ((pack(name), code) for name, code in (name2codepoint | {"apos": 39, "AMP": 38}).items()),
        key=lambda entity: entity[1],
    )
)
_AMPERSAND, _SEMICOLON, _NUMBER_SIGN, _X, _ZERO, _A = b"&;#x0a"


@step
def _entity(codes: Array, start: int, end: int) -> tuple[int, int]:
    """What follows an ampersand stands for this code point, and ends here. Or it is no entity."""
    stop = start
    while stop < min(end, start + 9) and codes[stop] != _SEMICOLON:
        stop += 1
    if stop == end or codes[stop] != _SEMICOLON or stop - start < 2:
        return _AMPERSAND, start
    if codes[start] != _NUMBER_SIGN:
        name = packed(codes, start, stop)
        for row in range(len(_ENTITIES)):
            if _ENTITIES[row, 0] == name:
                return _ENTITIES[row, 1], stop + 1
        return _AMPERSAND, start
    base = 16 if codes[start + 1] | 32 == _X else 10
    code = 0
    for at in range(start + 1 + (base == 16), stop):
        digit = codes[at] - _ZERO if codes[at] < _ZERO + 10 else (codes[at] | 32) - _A + 10
        if not 0 <= digit < base:
            return _AMPERSAND, start
        code = code * base + digit
    return code, stop + 1


@step
def fold(codes: Array, at: int, end: int, chars: Array) -> int:
    """Folds `codes[at:end]` into `chars`, between spaces. Gives the place after the last one."""
    chars[0] = _BLANK
    size = 1
    while at < end:
        code = signed(codes[unsigned(at)])
        char = _look_up(code)
        at += 1
        if char & CLASS != _SPECIAL:
            chars[unsigned(size)] = char
            size += 1
            continue
        while code == _AMPERSAND:  # Exports often escape twice: &amp;amp;
            before = at
            code, at = _entity(codes, at, end)
            char = SYMBOL | _AMPERSAND if code == _AMPERSAND else _look_up(code)
            if at == before:
                break
        if char & CLASS != _SPECIAL:
            chars[size] = char
            size += 1
        elif code == _JOINER:  # A joined emoji counts as its first part.
            if at < end and _look_up(codes[at]) & CLASS == EMOJI:
                at += 1
        else:
            parts = char & CODE
            while parts:
                chars[size] = _look_up(parts & 127)
                size += 1
                parts >>= 7
    for place in range(size, size + PADDING):
        chars[place] = _BLANK
    return size
