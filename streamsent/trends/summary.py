"""Shifts as plain text, for a person to read."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from streamsent.records import SHIFT_KINDS, Shift

_EXAMPLES = 3
_WIDTH = 100


def summarise(shifts: Sequence[Shift]) -> str:
    """A paragraph for each shift, from its records in the order in which they were made."""
    stories: list[list[Shift]] = []
    latest: dict[str, list[Shift]] = {}
    for shift in shifts:
        if shift.state == "started":
            stories.append(latest.setdefault(shift.key, [shift]))
        elif shift.key in latest:
            latest.pop(shift.key).append(shift)
    if not stories:
        return (
            "No shifts. A topic's sentiment is judged once it has 200 original posts "
            "over 15 minutes, or 2,000."
        )
    kinds = Counter(story[0].kind for story in stories)
    tally = ", ".join(f"{kinds[kind]} {kind}" for kind in SHIFT_KINDS if kinds[kind])
    heading = f"{len(stories)} shift{'s' * (len(stories) > 1)}: {tally}. Times are in UTC."
    return "\n\n".join([heading, *(_tell(*story) for story in stories)])


def _tell(start: Shift, end: Shift | None = None) -> str:
    if start.kind in ("negative", "positive"):
        what = f"{start.kind} posts rose from {start.baseline:.0%} to {start.value:.0%}"
    else:
        subject = "volume surged" if start.kind == "volume" else "reposts went viral,"
        what = f"{subject} from {_rate(start.baseline)} to {_rate(start.value)} a minute"
    ending = f"ended {_time(end.changed_at)}" if end else "still on at the end"
    lines = [
        f"{_time(start.changed_at)}  {start.topic}: {what}",
        f"  seen in {start.posts:,} posts since {_time(start.since)}; {ending}",
    ]
    if start.terms:
        lines.append(f"  terms: {', '.join(start.terms)}")
    for example in start.examples[:_EXAMPLES]:
        text = " ".join(example.text.split())
        lines += textwrap.wrap(text, _WIDTH, initial_indent="  > ", subsequent_indent="    ")
    # A post must not be able to send commands to the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def _rate(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{round(value, 2):g}"


def _time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"
