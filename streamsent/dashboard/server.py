"""Serves the live page, and the views that it asks for every two seconds."""

import asyncio
import ipaddress
import socket
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from streamsent.dashboard.board import Board
from streamsent.dashboard.document import chart_library, live_page
from streamsent.dashboard.following import Follower
from streamsent.dashboard.grids import HOUR, MINUTE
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


async def serve(
    kafka: Kafka, listener: socket.socket, hosts: Sequence[str], stop: asyncio.Event
) -> None:
    board = Board(History())
    follower = Follower(kafka, board, lambda problem: log.warning("waiting", problem=problem))
    async with serving(listener, board, follower, hosts), asyncio.TaskGroup() as tasks:
        following = tasks.create_task(follower.run())
        await stop.wait()
        following.cancel()


@asynccontextmanager
async def serving(
    listener: socket.socket,
    board: Board[History],
    follower: Follower | None = None,
    hosts: Sequence[str] = (),
) -> AsyncIterator[None]:
    """Without a follower, the caller fills the board. `hosts` are more names to answer to."""
    page, policy = live_page()
    library = chart_library()
    private = ipaddress.ip_address(listener.getsockname()[0]).is_loopback

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = _host_of(request)
        if not _is_local(host, private) and host not in map(str.lower, hosts):
            raise web.HTTPForbidden(text="unknown host name: allow it with --allow-host NAME\n")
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
    full = (each for each, grid in grids.items() if 15 * MINUTE <= each <= HOUR and grid.bars >= 60)
    default = next(full, min(grids, key=lambda offered: abs(offered - HOUR)))
    chosen = next((offered for offered in grids if str(offered) == span), default)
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


def _is_local(host: str, private: bool) -> bool:
    """Whether no other site could own this name, and so point it here to read the posts."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback or not private
    internal = "." not in host or host.endswith((".svc", ".local", ".internal"))
    return host == "localhost" or (internal and not private)


def _host_of(request: web.Request) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{request.host}").hostname or "."
    return "."
