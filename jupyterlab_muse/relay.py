"""Streams a provider's answer to the page. Any Tornado server can use it, given a login."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing

from tornado import web
from tornado.iostream import StreamClosedError

from .upstream import ForwardError, Upstream

# Seconds. Reverse proxies commonly drop a connection that is idle for a minute.
KEEP_ALIVE = 15.0

Forward = Callable[
    [str, str, Mapping[str, str], Mapping[str, str], bytes], AsyncGenerator[bytes, None]
]


class Relay:
    """One request. The handler awaits `run`, and calls `cancel` if its client goes away."""

    def __init__(
        self,
        handler: web.RequestHandler,
        upstream: Upstream,
        path: str,
        forward: Forward | None = None,
    ) -> None:
        """`forward` stands in for the upstream's own, to check or count what passes."""
        self._handler = handler
        self._upstream = upstream
        self._forward = forward or upstream.forward
        self._method = str(handler.request.method)
        if not upstream.allows(self._method, path):
            raise web.HTTPError(404)
        self._streams = self._method == "POST"
        self._started = False
        self._copying = asyncio.create_task(self._copy(path))

    def cancel(self) -> None:
        self._copying.cancel()

    async def run(self) -> None:
        self._handler.set_header("Cache-Control", "no-store, no-transform")
        self._handler.set_header("X-Accel-Buffering", "no")
        while not (await asyncio.wait([self._copying], timeout=KEEP_ALIVE))[0]:
            if self._streams:
                await self._write(b": keep-alive\n\n")
        if self._copying.cancelled():
            return
        try:
            self._copying.result()
        except ForwardError as error:
            await self._fail(error)

    async def _copy(self, path: str) -> None:
        request = self._handler.request
        query = {name: self._handler.get_query_argument(name) for name in request.query_arguments}
        async with aclosing(
            self._forward(self._method, path, query, request.headers, request.body)
        ) as answer:
            async for data in answer:
                await self._write(data)

    async def _write(self, data: bytes) -> None:
        if not self._started:
            self._started = True
            content_type = "text/event-stream" if self._streams else "application/json"
            self._handler.set_header("Content-Type", content_type)
        self._handler.write(data)
        try:
            await self._handler.flush()
        except StreamClosedError:
            self.cancel()

    async def _fail(self, error: ForwardError) -> None:
        if self._started:
            await self._write(self._upstream.error_event(error))
            return
        # To a browser these would be about the Jupyter login, or an address to follow.
        misleading = error.code < 400 or error.code in (401, 403, 407)
        self._handler.set_status(400 if misleading else error.code, "Model Request Failed")
        self._handler.set_header("Content-Type", "application/json")
        self._handler.write(error.body)
