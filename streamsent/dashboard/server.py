"""Serves the live page, and the views that it asks for every two seconds."""

import asyncio
import ipaddress
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from streamsent.dashboard.board import Board
from streamsent.dashboard.document import chart_library, live_page
from streamsent.dashboard.following import Follower
from streamsent.dashboard.grids import HOUR
from streamsent.dashboard.history import History
from streamsent.errors import StreamsentError
from streamsent.service.logs import log, quiet
from streamsent.settings import Kafka

quiet("aiohttp")

_STALE_SECONDS = 60


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_ = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise StreamsentError(f"cannot listen on {host}:{port} ({cause}): see --port") from None


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def serve(kafka: Kafka, listener: socket.socket, stop: asyncio.Event) -> None:
    board = Board(History())
    follower = Follower(kafka, board, lambda problem: log.warning("waiting", problem=problem))
    async with serving(listener, board, follower), asyncio.TaskGroup() as tasks:
        following = tasks.create_task(follower.run())
        await stop.wait()
        following.cancel()


@asynccontextmanager
async def serving(
    listener: socket.socket, board: Board[History], follower: Follower | None = None
) -> AsyncIterator[None]:
    """Without a follower, the caller fills the board."""
    page, policy = live_page()
    library = chart_library()
    private = _is_loopback(listener.getsockname()[0])

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Another site could otherwise read the posts, by pointing its own name at 127.0.0.1.
        if private and not _names_loopback(request.host):
            raise web.HTTPForbidden(text="open this page as localhost or 127.0.0.1\n")
        response = await handler(request)
        response.headers["Content-Security-Policy"] = f"{policy}; frame-ancestors 'none'"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-cache"
        return response

    async def index(_: web.Request) -> web.Response:
        return web.Response(text=page, content_type="text/html")

    async def plotly(_: web.Request) -> web.FileResponse:
        return web.FileResponse(library, headers={"Content-Type": "text/javascript; charset=utf-8"})

    async def health(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def api(request: web.Request) -> web.Response:
        found = view(board, request.query.get("span"), request.query.get("topic"))
        found["status"] = _status(board.source, follower)
        response = web.Response(body=msgspec.json.encode(found), content_type="application/json")
        if not private:
            response.enable_compression()
        return response

    app = web.Application(middlewares=[guard])
    routes = {"/": index, "/plotly.min.js": plotly, "/view": api, "/healthz": health}
    app.add_routes([web.get(path, handler) for path, handler in routes.items()])
    runner = web.AppRunner(app, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()


def view(board: Board[History], span: str | None, topic: str | None) -> dict[str, object]:
    """Every topic's tile, and one topic in full. What is not on offer gives the default."""
    grids, names = board.source.grids(), board.source.names
    if not grids:
        return {}
    nearest_an_hour = min(grids, key=lambda offered: abs(offered - HOUR))
    chosen = next((offered for offered in grids if str(offered) == span), nearest_an_hour)
    if topic is None or topic not in names:
        topic = board.headline()
    counts = board.source.counts(grids[chosen])
    return {
        "spans": list(grids),
        "span": chosen,
        "grid": grids[chosen],
        "tiles": board.tiles(grids[chosen], counts),
        "topic": topic,
        "bars": counts[names.index(topic)].tolist(),
        "story": board.story(topic),
    }


def _status(history: History, follower: Follower | None) -> dict[str, object]:
    # While the service runs, the newest window ends in the future, even if no posts come.
    age = time.time() - history.clock
    return {
        "stale": age if history.clock and age > _STALE_SECONDS else None,
        "problem": follower.problem if follower else None,
        "loaded": follower.loaded if follower else 1,
        "unreadable": follower.unreadable if follower else 0,
    }


def _names_loopback(header: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(f"//{header}").hostname or ""
        return host == "localhost" or _is_loopback(host)
    return False


def _is_loopback(host: str) -> bool:
    return ipaddress.ip_address(host).is_loopback
