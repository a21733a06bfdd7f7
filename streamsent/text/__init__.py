"""One compiled scanner for training, serving, topic matching and `explain`.

    characters ─▶ tokens ─▶ topics ─▶ reading ─▶ terms ─▶ weighing
    fold          cut       match,    as known   negate,  look up,
                            mask      words      n-grams  weigh

Each stage is linear in its input, and writes into arrays that are sized for its worst case.
"""

from streamsent.text.batches import LONGEST_TEXT, words
from streamsent.text.features import Features
from streamsent.text.topics import Topics
from streamsent.text.weighing import Options

__all__ = ["LONGEST_TEXT", "Features", "Options", "Topics", "words"]
