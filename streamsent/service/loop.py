"""Runs a command's coroutine on uvloop, with signals as an event and Kafka's errors as one line."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from typing import TypeVar

import uvloop
from aiokafka.errors import KafkaError

from streamsent.errors import StreamsentError
from streamsent.service.logs import describe, ignore_leftovers
from streamsent.service.security import DENIALS, PermissionDenied

T = TypeVar("T")


def run(main: Awaitable[T]) -> T:
    async def guarded() -> T:
        asyncio.get_running_loop().set_exception_handler(ignore_leftovers)
        return await main

    try:
        return uvloop.run(guarded())
    except DENIALS as error:
        raise PermissionDenied(error) from None
    except (KafkaError, TimeoutError) as error:
        raise StreamsentError(f"Kafka failed or did not answer: {describe(error)}") from None


def run_until_signal(main: Callable[[asyncio.Event], Awaitable[T]]) -> T:
    """SIGTERM, SIGHUP and Ctrl-C set the event that `main` is given."""

    async def with_signals() -> T:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        return await main(stop)

    return run(with_signals())
