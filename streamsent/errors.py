"""Errors that a user can act on. Commands print them as one line; anything else is a bug."""

from collections.abc import Iterator
from contextlib import contextmanager


class StreamsentError(Exception):
    """The job cannot go on. The message names the cause and, where there is one, the fix."""

    exit_code = 1


class UsageError(StreamsentError):
    """Wrong flags or settings."""

    exit_code = 2


class MissingExtra(StreamsentError, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps imports of optional dependencies, so that a missing one names its extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs the '{extra}' extra ({error.name} is not installed): "
            f"run pip install '.[{extra}]' in a clone of streamsent"
        ) from error
