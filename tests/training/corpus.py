"""Invented, model-labelled posts that a model can learn in a moment."""

from itertools import product

THINGS = ["app", "service", "flight", "phone", "delivery", "food"]
SAYINGS = {
    "negative": "is bad|was awful|is not good|isn't great 😡|is terrible :(|looks good but is bad|"
    "failed, I hate it",
    "neutral": "is on Monday|opens at 9|arrives today|is at the depot|has a new name|is in the air",
    "positive": "is good|was great|is not bad|is so lovely 😍|is wonderful :)|"
    "looks bad but is good|works, I love it",
}


def corpus(things=THINGS, classes=tuple(SAYINGS)):
    rows = [
        (f"{start} {thing} {saying}", label)
        for label in classes
        for start, thing, saying in product(["The", "@help my"], things, SAYINGS[label].split("|"))
    ]
    return [text for text, _ in rows], [label for _, label in rows]
