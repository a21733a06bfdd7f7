"""The `explain` command."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from streamsent.cli.app import Config, ModelFlag, app

if TYPE_CHECKING:
    from streamsent.model.explaining import Explanation

_BAR_WIDTH = 24


@app.command()
def explain(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="A post's text.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    model: ModelFlag = None,
    config: Config = None,
) -> None:
    """Show a text's tokens, its topics, and how each term pulls on its score."""
    from streamsent.model import explaining, load_model
    from streamsent.settings import load_settings
    from streamsent.text import Topics

    settings = load_settings(config, {"model.path": model})
    scorer, topics = load_model(settings.model.path), Topics(settings.topics)
    explanation = explaining.explain(scorer, " ".join(text), topics)
    if as_json:
        print(json.dumps(asdict(explanation)))
    else:
        _show(explanation)


def _show(explanation: "Explanation") -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console = Console(markup=False, emoji=False, highlight=False)
    facts = {
        "tokens": " ".join(explanation.tokens),
        "read as": " ".join(explanation.words),
        "topics": ", ".join(explanation.topics) or "none",
        "model": explanation.model,
        "label": explanation.label,
    }
    for name, value in facts.items():
        console.print(f"{name:8} {value}", soft_wrap=True)
    if explanation.score is None or explanation.probabilities is None:
        console.print("There is nothing to read, or it is in a script that the model never saw.")
        return
    odds = ", ".join(f"{name} {share:.3f}" for name, share in explanation.probabilities.items())
    console.print(f"score    {explanation.score:+.3f} ({odds})\n", soft_wrap=True)

    numbers = (Column(name, justify="right") for name in (*explanation.probabilities, "pull"))
    table = Table(Column("term", overflow="fold"), *numbers, "", box=None, pad_edge=False)
    strongest = max(abs(term.pull) for term in explanation.terms) or 1.0
    for term in explanation.terms:
        colour, sign = ("green", "+") if term.pull > 0 else ("red", "-")
        bar = sign * round(_BAR_WIDTH * abs(term.pull) / strongest)
        weights = (f"{weight:+.2f}" for weight in term.weights.values())
        pull = Text(f"{term.pull:+.3f}", colour)
        table.add_row(Text(term.term, colour if bar else ""), *weights, pull, Text(bar, colour))
    console.print(table)
