"""One JSON line an event on stderr. No field ever holds a secret or a post's text."""

import logging
import sys
from typing import Any

import orjson
import structlog

log = structlog.wrap_logger(
    structlog.BytesLogger(sys.stderr.buffer),
    processors=[
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
        structlog.processors.JSONRenderer(orjson.dumps),
    ],
    wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
)


def quiet(*loggers: str) -> None:
    for name in loggers:
        logging.getLogger(name).setLevel(logging.CRITICAL)


def describe(error: BaseException) -> str:
    return str(error).partition("\n")[0] or type(error).__name__


def ignore_leftovers(_loop: object, _context: dict[str, Any]) -> None:
    """An exception handler for the loop: a dropped aiokafka client leaves failed futures behind."""
