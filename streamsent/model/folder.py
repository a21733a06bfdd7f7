"""A model on disk: a folder of JSON, text and plain arrays, none of which can run code."""

import dataclasses
import hashlib
import io
import json
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING, Any

import numpy as np

from streamsent.errors import StreamsentError
from streamsent.text import Features, Options
from streamsent.text.compiling import Array
from streamsent.text.reading import ENTRY, MARKS
from streamsent.text.terms import MOST_WORDS

if TYPE_CHECKING:
    from streamsent.model.linear import Model

FORMAT = 1
MANIFEST = "model.json"
CARD = "README.md"
_WORDS = "words.txt"
_ARRAYS: dict[str, Any] = {
    "lexicon.npy": ENTRY,
    "terms.npy": "<i8",
    "idf.npy": "<f4",
    "weights.npy": "<f4",
}
FILES = frozenset({MANIFEST, CARD, _WORDS, *_ARRAYS})


@dataclasses.dataclass(frozen=True)
class Contents:
    manifest: dict[str, Any]
    words: str
    arrays: list[Array]


def contents(model: "Model") -> Contents:
    features = model.features
    manifest = {
        "format": FORMAT,
        "algorithm": model.algorithm,
        "classes": model.classes,
        "languages": sorted(model.languages),
        "options": dataclasses.asdict(features.options),
        "bias": model.bias.tolist(),
    }
    arrays = features.entries, features.keys, features.idf, model.weights
    typed = [np.ascontiguousarray(*pair) for pair in zip(arrays, _ARRAYS.values(), strict=True)]
    return Contents(manifest, "\n".join(features.words), typed)


def digest(contents: Contents) -> str:
    hashed = hashlib.sha256(json.dumps(contents.manifest, sort_keys=True).encode())
    hashed.update(contents.words.encode())
    for array in contents.arrays:
        hashed.update(array.reshape(-1).view(np.uint8).data)
    return hashed.hexdigest()


def check_target(path: Path) -> None:
    """A model may replace another model, but nobody's other files."""
    if path.exists() and not path.is_dir():
        raise StreamsentError(f"cannot write a model to {path}: it is a file, not a folder")
    taken = [name for name in sorted(FILES) if (path / name).exists()]
    if taken and not (path / "terms.npy").exists():
        raise StreamsentError(f"{path} is no model folder, yet has a {taken[0]}: name a new folder")


def write(model: "Model", path: Path, card: str) -> None:
    check_target(path)
    parts = contents(model)
    files = {}
    for name, array in zip(_ARRAYS, parts.arrays, strict=True):
        np.save(buffer := io.BytesIO(), array)
        files[name] = buffer.getvalue()
    files[_WORDS] = parts.words.encode()
    files[CARD] = (card or f"# {model.name}\n").encode()
    files[MANIFEST] = (
        json.dumps(parts.manifest | {"sha256": digest(parts)}, indent=2).encode() + b"\n"
    )
    path.mkdir(parents=True, exist_ok=True)
    # All are written before any is replaced, so that a full disk does not cost the old model.
    drafts = {name: path / f".{name}.new" for name in files}
    try:
        for name, draft in drafts.items():
            draft.write_bytes(files[name])
        for name, draft in drafts.items():
            draft.replace(path / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def read(path: Path) -> tuple[dict[str, Any], Features, Array]:
    """The manifest, the features and the weights. Damage raises one of Python's own errors."""
    manifest = json.loads((path / MANIFEST).read_bytes())
    if manifest["format"] > FORMAT:
        raise StreamsentError(
            f"the model in {path} has format {manifest['format']}, and this release reads up to "
            f"{FORMAT}: upgrade streamsent"
        )
    words = (path / _WORDS).read_text("utf-8")
    arrays = [_read_array(path / name, kind) for name, kind in _ARRAYS.items()]
    stated = {key: value for key, value in manifest.items() if key != "sha256"}
    if digest(Contents(stated, words, arrays)) != manifest["sha256"]:
        raise ValueError("its files do not match their checksum")
    entries, keys, idf, weights = arrays
    features = Features(Options(**manifest["options"]), words.split("\n"), entries, keys, idf)
    _check_bounds(features)
    return manifest, features, weights


def _read_array(path: Path, kind: Any) -> Array:
    try:
        return np.asarray(np.load(path).astype(kind, casting="equiv", copy=False))
    except (ValueError, TypeError, EOFError, SyntaxError, TokenError, MemoryError):
        # NumPy's own message would advise unpickling the file.
        raise ValueError(f"{path.name} is cut off, or is not the array that it should be") from None


def _check_bounds(features: Features) -> None:
    """Compiled code trusts these numbers as positions."""
    size, entries = len(features.words), features.entries
    if entries.shape != (size,) or tuple(features.words[: len(MARKS)]) != MARKS:
        raise ValueError("the lexicon does not fit the words")
    if size > MOST_WORDS or features.keys.ndim != 1 or features.idf.shape != features.keys.shape:
        raise ValueError("the terms do not fit the words or the IDF")
    for numbers in (entries["first"], entries["second"]):
        if numbers.min() < 0 or numbers.max() >= size:
            raise ValueError("the lexicon names a word that is not there")
