"""Handlers for a run's trace, lease and blobs. The run's folder is the `folder` argument."""

import asyncio
import functools
import json
import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.gateway.gateway_client import GatewayClient
from tornado import web

from python_kernel_helpers.bounds import stray_link
from python_kernel_helpers.peeking import peek

from .private import is_private
from .traces import Conflict, Gone, Stray, Trace


class RunHandler(APIHandler):
    auth_resource = "contents"

    def initialize(self, trace_in: Callable[[Path], Trace]) -> None:
        self._trace_in = trace_in

    @contextmanager
    def trace(self) -> Iterator[Trace]:
        root = Path(self.settings["server_root_dir"]).expanduser()
        folder = Path(self.get_query_argument("folder", strip=False))
        if folder.anchor or ".." in folder.parts or folder.suffix != ".muse":
            raise web.HTTPError(400, "That is not a run's folder.")
        try:
            yield self._trace_in((root / folder.parent).resolve() / folder.name)
        except Conflict:
            raise web.HTTPError(409, "Another tab has taken over this run.") from None
        except Stray as name:
            path = folder if (root / folder).is_symlink() else folder / str(name)
            message = (
                f"{path.as_posix()} is a link to somewhere outside the analysis's folder, and "
                "MUSE will not read or write through it. Remove the link, and try again."
            )
            raise web.HTTPError(410, message) from None
        except Gone:
            message = (
                "The run's folder is missing. Put it back beside the notebook, "
                "or start a new analysis."
            )
            raise web.HTTPError(410, message) from None
        except OSError as error:
            status = 404 if isinstance(error, FileNotFoundError) else 507
            raise web.HTTPError(status, error.strerror) from None

    @property
    def writer(self) -> str:
        return self.get_query_argument("writer")


class TraceHandler(RunHandler):
    # An idle page polls this, which must not keep an idle culler away. A run's lease does.
    _track_activity = False

    @web.authenticated
    @authorized
    def get(self) -> None:
        """A line about the trace, and then its own lines as they are, which saves quoting them."""
        with self.trace() as trace:
            if trace.size > float(self.get_query_argument("most", "inf")):
                raise web.HTTPError(413, "trace")
            start = int(self.get_query_argument("from"))
            lines = trace.read(start)
            about = {"leased": trace.leased, "foreign": trace.foreign if lines else None}
            self.write(f"{json.dumps(about)}\n")
            self.finish(lines, set_content_type="application/x-ndjson")

    @web.authenticated
    @authorized
    def post(self) -> None:
        lines = self.request.body.decode().split("\n")
        with self.trace() as trace:
            trace.append(self.writer, int(self.get_query_argument("from")), lines)
        self.finish({})


class LeaseHandler(RunHandler):
    @web.authenticated
    @authorized
    def put(self) -> None:
        with self.trace() as trace:
            trace.acquire(self.writer)
        self.finish({})

    @web.authenticated
    @authorized
    def delete(self) -> None:
        with self.trace() as trace:
            trace.release(self.writer)
        self.finish({})


class FileHandler(RunHandler):
    @web.authenticated
    @authorized
    def get(self, name: str) -> None:
        with self.trace() as trace:
            self.finish(trace.file(name).read_bytes())

    @web.authenticated
    @authorized
    def put(self, name: str) -> None:
        with self.trace() as trace:
            trace.put(self.writer, name, self.request.body.decode())
        self.finish({})


class BesideHandler(RunHandler):
    """A file of the notebook's folder, for a question or check that cannot wait for the kernel."""

    @web.authenticated
    @authorized
    async def get(self, what: str, encoded: str) -> None:
        with self.trace() as trace:
            home = posixpath.dirname(self.get_query_argument("folder", strip=False))
            name = bytes.fromhex(encoded).decode(errors="replace")
            root = Path(self.settings["server_root_dir"]).expanduser()
            if is_private(os.path.normpath(root / home / name), self.settings["muse_private"]):
                self.finish({"problem": "holds a key"})
                return
            self.finish(trace.mask(await asyncio.to_thread(peek, root, home, name, what)))


class LinksHandler(RunHandler):
    """Refuses a folder with a link that leads out. A remote kernel cannot see this copy of it."""

    @web.authenticated
    @authorized
    async def get(self) -> None:
        with self.trace() as trace:
            if link := await asyncio.to_thread(stray_link, str(trace.folder)):
                raise Stray(os.path.relpath(link, trace.folder))
        self.finish({})


class GatewayHandler(APIHandler):
    """Whether kernels come from a gateway, and so may see none of this server's files."""

    auth_resource = "kernels"

    @web.authenticated
    @authorized
    def get(self) -> None:
        self.finish({"inUse": GatewayClient.instance().gateway_enabled})


class MaskHandler(APIHandler):
    """Takes the secrets out of the texts of a report that is to be shared."""

    auth_resource = "contents"

    def initialize(self, mask: Callable[[Any], Any]) -> None:
        self._mask = mask

    @web.authenticated
    @authorized("read")  # type: ignore[untyped-decorator]
    async def post(self) -> None:
        self.finish(await asyncio.to_thread(self._mask, self.get_json_body() or {}))


def routes(
    mask: Callable[[Any], Any], secret: Callable[[], bytes]
) -> list[tuple[str, type[APIHandler], dict[str, Any]]]:
    shared = {"trace_in": functools.cache(lambda folder: Trace(folder, mask, secret()))}
    return [
        ("run/gateway", GatewayHandler, {}),
        ("run/mask", MaskHandler, {"mask": mask}),
        ("run/trace", TraceHandler, shared),
        ("run/links", LinksHandler, shared),
        ("run/lease", LeaseHandler, shared),
        (r"run/(blobs/[0-9a-f]{32}|history/\w+\.ipynb)", FileHandler, shared),
        (r"run/(verify/muse_verify_\w+\.(?:py|json|md))", FileHandler, shared),
        (r"run/beside/(hash|start|text|image)/((?:[0-9a-f]{2})*)", BesideHandler, shared),
    ]
