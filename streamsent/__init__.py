"""Live brand sentiment. The public names load on first use, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streamsent.model import load_model
    from streamsent.training import TweetVectorizer

__all__ = ["TweetVectorizer", "load_model"]

_HOMES = {"load_model": "streamsent.model", "TweetVectorizer": "streamsent.training"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'streamsent' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
