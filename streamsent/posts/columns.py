"""Which column holds what, going by the names that people and exporters give them."""

import re
from collections.abc import Sequence

from streamsent.errors import UsageError

# For each role, names from the surest down, in lower case without spaces or punctuation.
_NAMES = {
    "text": (
        "(tweet)?fulltext|rawcontent",
        "(original)?tweet|(tweet|post|status|sentiment|message)?(text|content)|tweetbody",
        "message|body|post|sentence|(review|comment)(text|body)?|feedback|texte|texto|testo|tekst",
        "texts|tweets|posts|messages|comments|reviews|sentences|clean(ed)?(text|tweet)|phrase",
    ),
    "label": (
        "(label|sentiment)(text|name)",
        "labels?|(gold|true|sentiment)label|(?!predicted|pred)[a-z]*sentiment|polarity",
        "target|(sentiment)?(class|category)|gold|y",
    ),
    "id": ("idstr", "(tweet|post|status|message)id", "id", "(text|item|unit)id"),
    "time": (
        "createdat",
        "(tweet|post)?(created|posted|published)(at|on|date|time)?(utc)?",
        "(tweet|post)?(datetime|timestamp(ms)?)(utc)?",
        "(tweet|post)?date(utc|created|posted)?|datum|fecha",
        "(tweet|post)?time(utc)?",
    ),
    "clock": ("(tweet|post)?time(utc)?|uhrzeit|hora",),
    "lang": ("(tweet|post)?lang(uage)?(code)?",),
    "author": (
        "(user|author)?(screenname|username|handle)",
        "author|user",
        "(author)?name",
        "(author|user)id",
    ),
    "repost": ("(is)?(repost|retweet)",),
}
_PATTERNS = {role: [re.compile(name) for name in names] for role, names in _NAMES.items()}
ROLES = tuple(_NAMES)
SUREST = 10


def simplify(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:100]).lower()


def candidates(role: str, names: Sequence[str]) -> tuple[int, list[int]]:
    """How sure the best names for a role are (0 if there are none), and their positions."""
    simple = [simplify(name) for name in names]
    for rank, pattern in enumerate(_PATTERNS[role]):
        if found := [at for at, name in enumerate(simple) if pattern.fullmatch(name)]:
            return SUREST - rank, found
    return 0, []


def named(wanted: str, names: Sequence[str]) -> list[int]:
    """The positions of a name that the user gave: exactly, or else however it is spelled."""
    exact = [at for at, name in enumerate(names) if name.strip() == wanted]
    simple = simplify(wanted)
    return exact or [at for at, name in enumerate(names) if simple and simplify(name) == simple]


def choose(role: str, names: Sequence[str], wanted: str | None, file: str) -> int | None:
    """The column for a role. Text and labels are never picked from equally likely columns."""
    if wanted and wanted.isdecimal() and 0 < int(wanted) <= len(names):
        return int(wanted) - 1
    found = named(wanted, names) if wanted else candidates(role, names)[1]
    if wanted and not found:
        raise UsageError(
            f"{file} has no column {wanted!r}, only {listed(names)}: set --{role}-column"
        )
    if len(found) > 1 and role in ("text", "label"):
        raise UsageError(
            f"{file}: the {role} could be in {listed([names[at] for at in found])}: "
            f"choose with --{role}-column, by name or by number"
        )
    return found[0] if found else None


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:30])
