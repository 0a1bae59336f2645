"""Keeps the list of the cells that this kernel has run, which says what a snapshot shows."""

from __future__ import annotations

import hashlib
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython


def _ran(source: str, **known: Any) -> dict[str, Any]:
    digest = hashlib.sha256(source.encode(errors="replace")).hexdigest()[:32]
    return {"cellId": None, "hash": digest, "count": None, "ok": None, "endedAt": None, **known}


class History:
    def __init__(self, shell: Any) -> None:
        earlier = enumerate(shell.history_manager.input_hist_raw)
        self.ran = [_ran(source, count=count) for count, source in earlier if source.strip()]
        # Called with True as a cell starts, and with False once it is in the list.
        self.on_cell: Callable[[bool], None] = lambda running: None
        self._shell = shell
        # By thread, the request and its cell. A subshell can run one beside the main one.
        self._running: dict[int, tuple[str, Any]] = {}
        shell.events.register("pre_run_cell", self._start)
        shell.events.register("post_run_cell", self._end)

    def _start(self, info: Any) -> None:
        request = self._shell.kernel.get_parent().get("header", {}).get("msg_id")
        # A cell can run other cells, as %%capture does.
        thread = threading.get_ident()
        if thread in self._running and self._running[thread][0] == request:
            return
        self._running[thread] = request, info
        # The probes and the guard must have finished with a cell before a snapshot is taken.
        self._shell.events.unregister("post_run_cell", self._end)
        self._shell.events.register("post_run_cell", self._end)
        self.on_cell(True)

    def _end(self, result: Any) -> None:
        _, info = self._running.get(threading.get_ident(), (None, None))
        # There is no result if a cell that awaits was interrupted.
        if info is None or (result and result.info is not info):
            return
        del self._running[threading.get_ident()]
        self.ran.append(
            _ran(
                info.raw_cell,
                cellId=getattr(info, "cell_id", None) or None,
                count=result.execution_count if result and info.store_history else None,
                ok=bool(result and result.success),
                endedAt=time.time() * 1000,
            )
        )
        if not self._running:
            self.on_cell(False)


def history() -> History:
    """It is kept on the shell, since two pages may each load this module."""
    shell: Any = get_ipython()
    if not hasattr(shell, "_muse_history"):
        shell._muse_history = History(shell)
    kept: History = shell._muse_history
    return kept


def attach() -> None:
    history()
    # When another process takes a core, OpenMP's spinning threads slow training tenfold or more.
    # This makes them sleep sooner. It counts only if it is set before the library loads.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
