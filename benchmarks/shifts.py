"""How often the shift detector cries wolf, and how soon it sees a crisis.

    python -m benchmarks.shifts [--seed N] [--airline FILE]

The simulation feeds counts to the detector, so it takes every label to be right. The backtest
sends the "Twitter US Airline Sentiment" posts, as JSON lines, through the default model.
"""

import argparse
import time
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.corpus import AIRLINES
from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.posts import ReadOptions, read_posts
from streamsent.records import Shift
from streamsent.replay import replay
from streamsent.settings import Settings
from streamsent.trends.summary import summarise
from streamsent.trends.tally import COLUMNS, REPOSTS, Counts, Ints, cells_of
from streamsent.trends.watch import Watch

DAY = 1_440
MONTH = 30 * DAY
FIRST_MINUTE = 20_000 * DAY
DEADLINES = {300: 10, 30: 10, 3: 60, 0.3: 16 * 60}
"""For each rate, in posts a minute, the minutes within which a crisis should be caught."""


@dataclass(frozen=True)
class World:
    name: str
    cycle: float = 0.5
    """How far the volume swings about its mean each day."""
    wander: float = 0.02
    """The standard deviation of what each hour adds to each share."""
    memory: float = 0.0
    """How much of an hour's wander carries over to the next."""
    crisis: float = 0.45
    sensitivity: str = "normal"


STANDARD = World("standard")
VARIANTS = [
    World("cycle of ±80%", cycle=0.8),
    World("lasting wander", memory=0.8),
    World("double wander", wander=0.04),
    World("rise to 38%", crisis=0.38),
    World("low sensitivity", sensitivity="low"),
    World("high sensitivity", sensitivity="high"),
]


def simulate(world: World, rate: float, minutes: int, onset: float, rng: Generator) -> Ints:
    """A topic's counts for each minute. The crisis starts at `onset`, which may be mid-minute."""
    clock = np.arange(minutes)
    posts = rng.poisson(rate * (1 + world.cycle * np.sin(2 * np.pi * (clock / DAY + rng.random()))))
    wander = rng.normal(0, world.wander, (minutes // 60 + 1, 2))
    for hour in range(1, len(wander) if world.memory else 0):
        wander[hour] += world.memory * wander[hour - 1]
    negative, positive = np.clip([0.22, 0.30] + wander[clock // 60], 0.02, 0.6).T
    rise = (world.crisis - 0.22) * np.clip(clock + 1 - onset, 0, 1)
    rows = np.zeros((minutes, COLUMNS), np.int64)
    rows[:, 0] = rng.binomial(posts, negative + rise)
    rows[:, 2] = rng.binomial(posts - rows[:, 0], np.minimum(positive / (1 - negative), 1))
    rows[:, 1] = posts - rows[:, 0] - rows[:, 2]
    for label in range(3):  # In a minute, at most one post of each label takes off.
        taking_off = rng.random(minutes) < 1 - 0.95 ** rows[:, label]
        rows[:, REPOSTS + label] = taking_off * np.minimum(rng.zipf(1.8, minutes), 20_000)
    return rows


def detect(world: World, rows: Ints) -> list[Shift]:
    watch = Watch(60)
    watch.adopt(Settings.model_validate({"shifts": {"sensitivity": world.sensitivity}}))
    minutes = np.flatnonzero(rows.any(axis=1))
    watch.add(Counts(cells_of(0, FIRST_MINUTE + minutes), rows[minutes]), [], minutes[:0])
    shifts = watch.advance(FIRST_MINUTE + len(rows), ["topic"])
    return [shift for shift in shifts if shift.state == "started"]


def false_alerts(world: World, rate: float, months: int, rng: Generator) -> tuple[float, float]:
    """Share alerts and volume alerts a month, each month a new topic with no history."""
    kinds = Counter(
        shift.kind
        for _ in range(months)
        for shift in detect(world, simulate(world, rate, MONTH, np.inf, rng))
    )
    return (kinds["negative"] + kinds["positive"]) / months, kinds["volume"] / months


def delay(world: World, rate: float, rng: Generator) -> float:
    """The minutes that a crisis takes to be caught, at any hour of a topic's second day."""
    onset = (1 + rng.random()) * DAY
    shifts = detect(world, simulate(world, rate, int(onset) + 4 * DEADLINES[rate], onset, rng))
    times = [s.changed_at.timestamp() / 60 - FIRST_MINUTE for s in shifts if s.kind == "negative"]
    return min((minute - onset for minute in times if minute > onset), default=np.inf)


def run_simulation(seed: int, months: int, crises: int) -> None:
    headings = "stream", "posts a minute", "false share alerts", "false volume alerts", "caught"
    print("|", " | ".join(headings), "| median minutes |\n|---|---|---|---|---|---|")
    for world, rate in [*product([STANDARD], DEADLINES), *product(VARIANTS, [30])]:
        rng = np.random.default_rng(seed)
        shares, volumes = false_alerts(world, rate, months, rng)
        delays = np.array([delay(world, rate, rng) for _ in range(crises)])
        caught = f"{np.mean(delays <= DEADLINES[rate]):.1%} in {DEADLINES[rate]} min"
        cells = world.name, str(rate), f"{shares:.2f}", f"{volumes:.2f}", caught
        print("|", " | ".join(cells), f"| {np.median(delays):.1f} |", flush=True)


def run_backtest(path: Path) -> None:
    settings = Settings.model_validate({"topics": AIRLINES})
    batches = (batch.posts for batch in read_posts(path, ReadOptions()))
    result = replay(batches, Labeller(load_model(), settings), settings, time.time())
    print(summarise(result.aggregator.shifts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--months", type=int, default=100, help="calm months for each row")
    parser.add_argument("--crises", type=int, default=1_000, help="crises for each row")
    parser.add_argument("--airline", type=Path, help="run the backtest on this file instead")
    given = parser.parse_args()
    if given.airline:
        run_backtest(given.airline)
    else:
        run_simulation(given.seed, given.months, given.crises)


if __name__ == "__main__":
    main()
