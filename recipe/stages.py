"""The slow stages, each kept in a cache folder. Only a stage that is missing there needs torch."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from recipe import corpus, templates
from streamsent.text.compiling import Array

if TYPE_CHECKING:
    from recipe.teacher import Teacher

CHUNK = 2_000  # Texts labelled at a time: the most that an interruption loses.


@dataclass
class Stages:
    """`data` holds train/, unlabelled/ and eval/."""

    data: Path
    cache: Path

    def logits(self, texts: list[str]) -> Array:
        """What the teacher says of each text."""
        chunks = (texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK))
        return np.concatenate([self._chunk_logits(chunk) for chunk in chunks])

    def embeddings(self) -> tuple[list[str], Array]:
        """A general word list, commonest first, and a vector for each word."""
        listing, vectors = self.cache / "words.txt", self.cache / "embeddings.npy"
        if not vectors.exists():
            from recipe import teacher

            graded = [word for word in templates.grades() if word.isalpha() and word.islower()]
            found = corpus.common_words(self.data) + teacher.whole_words() + graded
            words = list(dict.fromkeys(found))
            self.cache.mkdir(parents=True, exist_ok=True)
            listing.write_text("\n".join(words), "utf-8")
            _save(vectors, teacher.embed(words))
        return listing.read_text("utf-8").split("\n"), np.load(vectors).astype(np.float32)

    def _chunk_logits(self, texts: list[str]) -> Array:
        name = hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]
        path = self.cache / "teacher" / f"logits-{name}.npy"
        if not path.exists():
            _save(path, self._teacher.logits(texts))
        logits: Array = np.load(path)
        return logits

    @cached_property
    def _teacher(self) -> "Teacher":
        from recipe import teacher

        folder = self.cache / "teacher"
        if not (folder / "model.safetensors").exists():
            teacher.fine_tune(*corpus.teacher_examples(self.data), folder)
        return teacher.Teacher(folder)


def _save(path: Path, array: Array) -> None:
    """An interruption must not leave half a file that looks like a finished stage."""
    draft = path.with_suffix(".draft.npy")
    np.save(draft, array)
    draft.replace(path)
