"""Each topic's last minute: a table that updates in a terminal, and plain lines anywhere else."""

import asyncio
import time
from dataclasses import dataclass

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from streamsent.dashboard.board import Board
from streamsent.dashboard.grids import MINUTE, Grid
from streamsent.dashboard.history import History
from streamsent.settings import ALL

_PLAIN_SECONDS = 5
_BAR_CELLS = 24
_BAR_STYLES = (("-", "dark_orange"), ("·", "grey50"), ("+", "dodger_blue1"))


@dataclass(frozen=True)
class Row:
    topic: str
    counts: list[int]
    """Negative, neutral and positive."""
    shifts: list[str]

    @property
    def net(self) -> str:
        negative, _, positive = self.counts
        return f"{(positive - negative) / sum(self.counts):+.2f}" if any(self.counts) else "n/a"


async def show(board: Board[History], console: Console) -> None:
    """Until it is cancelled."""
    while time.time() - board.source.clock > _PLAIN_SECONDS:  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    if console.is_interactive:
        with Live(console=console, auto_refresh=False) as live:
            while True:
                live.update(table(rows(board)), refresh=True)
                await asyncio.sleep(1)
    console.print("Net sentiment in the last minute, from -1 to +1:")
    told: set[str] = set()
    while True:
        now = rows(board)
        nets = "  ".join(f"{row.topic} {row.net}" for row in now)
        shifts = {f"SHIFT {row.topic}: {shift}" for row in now for shift in row.shifts}
        for line in [nets, *sorted(shifts - told)]:
            console.out(f"{time.strftime('%H:%M:%S')}  {line}", highlight=False)
        told = shifts
        await asyncio.sleep(_PLAIN_SECONDS)


def rows(board: Board[History]) -> list[Row]:
    history = board.source
    counts = history.counts(Grid(history.clock - MINUTE, MINUTE, 1, history.clock))
    return [
        Row(name, row[0][:3], _shifts(board, name))
        for name, row in sorted(zip(history.names, counts.tolist(), strict=True))
        if name != ALL
    ]


def table(now: list[Row]) -> Table:
    grid = Table(box=None, header_style="dim", padding=(0, 1))
    grid.add_column("Last minute", style="bold", no_wrap=True)
    for heading in ("Net", "Posts"):
        grid.add_column(heading, justify="right", no_wrap=True)
    grid.add_column("Negative to positive", no_wrap=True)
    grid.add_column("Shift", style="bold")
    for row in now:
        posts, shifts = f"{sum(row.counts):,}", Text("\n".join(row.shifts))
        grid.add_row(Text(row.topic), row.net, posts, _bar(row.counts), shifts)
    return grid


def _shifts(board: Board[History], topic: str) -> list[str]:
    return [
        f"{episode.kind} ({', '.join(episode.terms[:3])})".removesuffix(" ()")
        for episode in board.shifts.episodes(topic)
        if episode.ended is None
    ]


def _bar(counts: list[int]) -> Text:
    bar = Text()
    for place, (cell, style) in enumerate(_BAR_STYLES):
        reached = round(_BAR_CELLS * sum(counts[: place + 1]) / max(sum(counts), 1))
        bar.append(cell * (reached - len(bar)), style)
    return bar
