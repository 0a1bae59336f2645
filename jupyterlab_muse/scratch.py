"""Relays a request to the keeper of a kernel's snapshots, and streams the events back as lines."""

import asyncio
import json
import threading
from collections.abc import Callable
from multiprocessing import AuthenticationError
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web
from tornado.iostream import StreamClosedError

from python_kernel_helpers.scratch_wire import POINTER, Message, dial

from .relay import KEEP_ALIVE

# The keeper's other kinds name files and processes, and are for the kernel alone.
KINDS = ("list", "expect", "run", "rebuild", "release")


class ScratchHandler(APIHandler):
    auth_resource = "kernels"

    def initialize(self, mask: Callable[[Any], Any]) -> None:
        # The kernel does not know the server's keys, yet a cell can read one from a file.
        self._mask = mask
        self._left = threading.Event()

    def on_connection_close(self) -> None:
        self._left.set()

    @web.authenticated
    @authorized(action="execute")  # type: ignore[untyped-decorator]
    async def post(self, kernel_id: str) -> None:
        request = self.get_json_body()
        if not isinstance(request, dict) or request.get("kind") not in KINDS:
            raise web.HTTPError(400, "That is not a request for a scratch cell.")
        if kernel_id not in self.kernel_manager:
            raise web.HTTPError(410, "The notebook's kernel has stopped.")
        connection_file = getattr(self.kernel_manager.get_kernel(kernel_id), "connection_file", "")
        events: asyncio.Queue[Message] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def post(event: Message) -> None:
            loop.call_soon_threadsafe(events.put_nowait, event)

        # A pool's thread would hold up the server's exit, and other work while cells run long.
        arguments = (connection_file, request, post)
        threading.Thread(target=self._relay, args=arguments, daemon=True).start()
        self.set_header("Content-Type", "application/x-ndjson")
        self.set_header("Cache-Control", "no-store, no-transform")
        self.set_header("X-Accel-Buffering", "no")
        connection: Any = self.request.connection
        connection.stream.set_nodelay(True)
        event: Message = {"type": "waiting"}
        while event["type"] not in ("end", "failed", "absent") and not self._left.is_set():
            try:
                event = await asyncio.wait_for(events.get(), KEEP_ALIVE)
            except asyncio.TimeoutError:
                event = {"type": "waiting"}
            self.write(json.dumps(self._mask(event)) + "\n")
            try:
                await self.flush()
            except StreamClosedError:
                self._left.set()

    def _relay(self, connection_file: str, request: Message, post: Any) -> None:
        try:
            if not connection_file:
                raise FileNotFoundError
            channel = dial(json.loads(Path(connection_file + POINTER).read_bytes()), request)
        except (OSError, EOFError, ValueError, KeyError, AuthenticationError):
            # There is no snapshot yet, or the kernel is on another machine.
            post({"type": "absent"})
            return
        with channel:
            while not self._left.is_set():
                if channel.connection.poll(0.05):
                    event = channel.receive() or {"type": "failed", "gone": True}
                    post(event)
                    if event["type"] in ("end", "failed"):
                        return
        post({"type": "failed", "gone": True})
