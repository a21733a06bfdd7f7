"""/metrics, /healthz and /readyz, served on the event loop, so that a stuck loop fails them."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.aiohttp import make_aiohttp_handler

from streamsent.errors import StreamsentError
from streamsent.service.group import Group
from streamsent.service.logs import quiet
from streamsent.service.metrics import Metrics
from streamsent.settings import Http

quiet("aiohttp")


@asynccontextmanager
async def serving(http: Http, metrics: Metrics, group: Group) -> AsyncIterator[int]:
    """Gives the port."""
    registry = CollectorRegistry()
    registry.register(metrics)
    ProcessCollector(registry=registry)
    app = web.Application()
    app.router.add_get("/metrics", make_aiohttp_handler(registry))
    app.router.add_get("/healthz", _probe(lambda: group.alive, "a partition's task is stuck"))
    app.router.add_get("/readyz", _probe(lambda: group.ready, "not in the consumer group"))
    runner = web.AppRunner(app, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, http.host, http.port).start()
        except OSError as error:
            raise StreamsentError(
                f"cannot listen on {http.host}:{http.port} ({error.strerror}): set http.port"
            ) from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


def _probe(passes: Callable[[], bool], otherwise: str) -> Handler:
    async def handle(_: web.Request) -> web.Response:
        if passes():
            return web.Response(text="ok\n")
        return web.Response(status=503, text=f"{otherwise}\n")

    return handle
