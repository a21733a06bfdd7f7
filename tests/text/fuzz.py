"""Feeds the scanner awkward texts. Run it with NUMBA_BOUNDSCHECK=1, and a number of texts."""

import random
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from streamsent.model import Model, load_model
from streamsent.settings import TopicRule
from streamsent.text import Topics
from streamsent.text.terms import NEGATIONS

PIECES = [
    *" \n#@$&;:.-_/'’()<>=^!?,+aAxX3dpﬃ…ß😡🇬\u200d\ufe0f\u0301\ud83d\x00小я\U0010ffff",
    *[
        "not ",
        "no",
        "but ",
        "although ",
        "im",
        "can't",
        "'s",
        "RT @",
        "http",
        "://",
        "www.",
        ".com",
        "&amp;",
        "&#",
        "&#x1F621;",
        ":-)",
    ],
    *["good", "bad", "Air", "zentro", "oooo", "a b ", "#badservice", "<3", "-_-", "ⅷ"],
]


def random_texts(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        pieces = [*PIECES, chr(rng.randrange(0x110000)), chr(rng.randrange(0x3000))]
        yield "".join(rng.choices(pieces, k=rng.randrange(12))) * rng.choice([1, 1, 1, 2, 50])


def main(count):
    stored = load_model(Path(__file__).parents[1] / "stored" / "model-v1")
    rules = {"a": ["zentro air", "#a", "@x", "a " * 32], "b": {"any": "a", "exclude": "a b"}}
    topics = Topics({name: TopicRule.model_validate(rule) for name, rule in rules.items()})
    # The repeats are the texts that fill the scanner's arrays the most.
    texts = [*random_texts(count), *(piece * 2_000 for piece in PIECES), "#" + "im" * 20]
    for negation in NEGATIONS:
        backoff = negation == "next"
        options = replace(stored.features.options, ngrams=3, negation=negation, backoff=backoff)
        features = replace(stored.features, options=options)
        model = Model(features, stored.classes, stored.weights, stored.bias)
        together = model.score(texts, topics).probabilities
        # Alone, a text has no room to spare from a longer one, and meets no other's leavings.
        alone = np.vstack([model.score([text], topics).probabilities for text in texts])
        assert (together == alone).all()
        assert np.allclose(together.sum(axis=1), 1)
    print(f"{len(texts)} texts passed")


if __name__ == "__main__":
    main(int(sys.argv[1]))
