"""Times, however they are spelled. One without a zone is UTC, whatever the machine's zone."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTHS = {name: f"{number:02}" for number, name in enumerate(_MONTH_NAMES, 1)}
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_ZONE_OFFSETS = {name: f"{hours:+03}00" for name, hours in _ZONE_HOURS.items()}

_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) (\S+) (\d{4})")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d)[-/.](\d\d) (\d\d:\d\d[\d:.]*)(?: (\w{3}))?")
_YEAR_LAST = re.compile(r"\s*(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d),?\s*(.*)")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*(?:([AP])M)?", re.IGNORECASE)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_LONGEST = 100


def read_time(value: object, day_first: bool | None = None) -> datetime | None:
    """The instant in UTC; None if it is unreadable, before 1970, or needs `day_first`."""
    try:
        if type(value) is str:
            # Nearly every feed writes ISO 8601, which must not wait behind the other spellings.
            if value[4:5] == "-":
                try:
                    time = datetime.fromisoformat(value)
                except ValueError:
                    time = _from_text(value, day_first)
            else:
                time = _from_text(value, day_first)
        elif type(value) is int or type(value) is float:
            time = _from_number(value)
        elif type(value) is datetime:
            time = value
        else:
            return None
        if time.tzinfo is None:
            time = datetime.combine(time, time.time(), UTC)  # Several times as quick as replace.
        elif time.tzinfo is not UTC:
            time = time.astimezone(UTC)
    except (ValueError, ArithmeticError, OSError):
        return None
    return time if time >= _EPOCH else None


def is_ambiguous(value: str) -> bool:
    """Whether this is a date such as 03/04/2025, which has two readings."""
    return read_time(value) is None and read_time(value, day_first=True) is not None


def shows_day_first(values: Iterable[str]) -> bool | None:
    """The order shown by the first date with only one reading, such as 13/04/2025."""
    for value in values:
        parts = _YEAR_LAST.match(value)
        if parts and (int(parts[1]) > 12) != (int(parts[3]) > 12):
            return int(parts[1]) > 12
    return None


def _from_number(number: float) -> datetime:
    """The unit shows in the size: each range below holds every year from 1974 to 2200."""
    if number >= 1e17:
        return datetime.fromtimestamp(number // 1000 / 1e6, UTC)
    if number >= 1e14:
        return datetime.fromtimestamp(number / 1e6, UTC)
    if 2e13 <= number < 2.1e13:
        return datetime.fromisoformat(f"{number // 10**6:.0f}T{number % 10**6:06.0f}")
    if number >= 1e8:
        return datetime.fromtimestamp(number / 1000 if number >= 1e11 else number, UTC)
    if 19_700_101 <= number < 22_000_000:
        return datetime.fromisoformat(f"{number:.0f}")
    if 27_000 <= number < 110_000:
        return _SPREADSHEET_EPOCH + timedelta(0, round(number * 86_400))
    raise ValueError


@lru_cache(maxsize=1024)  # A busy stream repeats each second many times.
def _from_text(text: str, day_first: bool | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError
    text = text.strip()
    if text.isdecimal():
        return _from_number(int(text))
    if parts := _TWITTER.fullmatch(text):
        month, day, clock, zone, year = parts.groups()
        offset = _ZONE_OFFSETS.get(zone, zone)
        return datetime.fromisoformat(f"{year}-{_MONTHS.get(month)}-{day}T{clock}{offset}")
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    if parts := _YEAR_FIRST.fullmatch(text):
        year, month, day, clock, zone = parts.groups("UTC")
        return datetime.fromisoformat(
            f"{year}-{month}-{day}T{clock}{_ZONE_OFFSETS.get(zone, zone)}"
        )
    if parts := _YEAR_LAST.fullmatch(text):
        return _from_year_last(parts, day_first)
    return _from_words(text)


def _from_year_last(parts: re.Match[str], day_first: bool | None) -> datetime:
    first, second, year, rest = int(parts[1]), int(parts[3]), int(parts[4]), parts[5]
    if day_first is None:
        # No country that writes dots puts the month first.
        day_first = first > 12 or first == second or (parts[2] == "." and second <= 12)
        if not day_first and second <= 12:
            raise ValueError
    day, month = (first, second) if day_first else (second, first)
    if year < 100:
        year += 2000 if year < 70 else 1900
    if clock := _CLOCK.fullmatch(rest):
        hour, minute, seconds = int(clock[1]), int(clock[2]), int(clock[3] or 0)
        if clock[4]:
            hour = hour % 12 + (12 if clock[4] in "Pp" else 0)
        return datetime(year, month, day, hour, minute, seconds, 0, UTC)
    return _from_words(f"{year}-{month:02}-{day:02} {rest}")


def _from_words(text: str) -> datetime:
    if time := _ask_dateutil(text):
        return time
    raise ValueError


@lru_cache(maxsize=4096)
def _ask_dateutil(text: str) -> datetime | None:
    if not re.search(r"\d\D+\d", text):
        return None
    from dateutil import parser

    # dateutil takes GMT+1 the POSIX way, as an hour west; people and JavaScript mean east.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$|\[.*\]$|·", "", text)
    try:
        # What the text lacks comes from the default, so a time with no year falls before 1970.
        time = parser.parse(text, default=datetime(1, 1, 1, tzinfo=UTC), tzinfos=_zone_seconds)
    except (ValueError, ArithmeticError, LookupError):
        return None
    return time


def _zone_seconds(name: str | None, offset: int | None) -> int:
    return offset if offset is not None else _ZONE_HOURS[name or "UTC"] * 3600
