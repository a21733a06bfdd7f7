"""Builds the bundled models: python -m recipe DATA [--cache DIR] [--out DIR]."""

from pathlib import Path

import typer

from recipe import cards, students
from recipe.stages import Stages


def main(data: Path, cache: Path = Path("build/recipe"), out: Path = Path("models")) -> None:
    stages = Stages(data, cache)
    for student in (students.maxent, students.naive_bayes):
        model = student(stages)
        model.save(out / model.algorithm, cards.card(model, data))
        print(f"Wrote {model.name} to {out / model.algorithm}")


typer.run(main)
