"""Measures every cell that the kernel runs, and keeps the latest measurements.

IPython compiles and runs a cell one top-level statement at a time. So the probes can work between
the statements, and the cell's code runs exactly as it was written. An audit hook would see the same
and more, but would slow down every `id()` in the kernel for good.
"""

from __future__ import annotations

import hashlib
import os
import sys
import time
from collections import deque
from types import CodeType
from typing import Any

from IPython.core.getipython import get_ipython

from .probe_files import Files
from .probe_frames import Frames
from .probe_joins import observe_join
from .probe_models import Models
from .probe_report import Entry, Report
from .probe_spies import spy_on, spy_on_method
from .probe_statements import Statement, first_line

_KEPT_CELLS = 256


class _Probes:
    def __init__(self, shell: Any) -> None:
        self.taken: deque[Entry] = deque(maxlen=_KEPT_CELLS)
        self._shell = shell
        self._frames, self._files = Frames(), Files()
        self._models = Models(self._frames.coded)
        self._modules = 0
        self._watches_pandas = False
        self._cell: Any = None
        self._request: str | None = None
        self._filename: str | None = None
        self._blank_lines = 0
        shell.events.register("pre_run_cell", self._start)
        shell.events.register("post_run_cell", self._end)
        compiler: Any = type(shell.compile)
        compiler.__call__ = spy_on(compiler.__call__, self._compiling)

    def _start(self, info: Any) -> None:
        request = self._shell.kernel.get_parent().get("header", {}).get("msg_id")
        # A cell can run other cells, as %%capture does, and a subshell can run one beside it.
        if Report.current and (request == self._request or Report.active() is None):
            return
        self._cell, self._request, self._filename = info, request, None
        source = info.raw_cell
        # IPython drops these before it numbers the lines.
        self._blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
        Report.current = Report(self._shell.user_ns)

    def _compiling(self, report: Report, /, *_: Any, **__: Any) -> Any:
        self._finish_statement(report)
        return lambda code: self._start_statement(report, code)

    def _start_statement(self, report: Report, code: CodeType) -> None:
        self._filename = self._filename or code.co_filename
        # The code of a cell magic starts on the next line, and that of a line magic has no lines.
        in_cell_magic = self._cell.raw_cell.lstrip().startswith("%%")
        is_own = code.co_filename == self._filename
        report.code = code if is_own or in_cell_magic else None
        if report.code:
            report.offset = self._blank_lines + (not is_own)
            report.first_line = first_line(code) + report.offset
        if len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            report.attempt(self._watch_pandas)
            report.attempt(self._models.watch)
        statement = Statement(code, report.namespace)
        self._files.before(report, statement)
        self._frames.before(report, statement)

    def _finish_statement(self, report: Report) -> None:
        # What an earlier cell left unfinished, for lack of time, is not this cell's.
        if self._filename is None:
            return
        report.attempt(self._files.after, report)
        report.attempt(self._frames.after, report)

    def _watch_pandas(self) -> None:
        merging: Any = sys.modules.get("pandas.core.reshape.merge")
        if self._watches_pandas or merging is None:
            return
        self._watches_pandas = True
        pandas: Any = sys.modules["pandas"]
        # pandas points a warning at the first frame outside its own folder.
        filename = os.path.join(os.path.dirname(pandas.__file__), "<muse>")
        spy_on_method(merging._MergeOperation, "_get_join_info", observe_join, filename=filename)
        files = pandas.io.common
        files._get_filepath_or_buffer = spy_on(
            files._get_filepath_or_buffer, self._files.opening, filename=filename
        )
        for name in ("dropna", "drop_duplicates"):
            spy_on_method(pandas.DataFrame, name, self._frames.offer, filename=filename)

    def _end(self, result: Any) -> None:
        report = Report.active()
        # There is no result if a cell that awaits was interrupted.
        if report is None or (result is not None and result.info is not self._cell):
            return
        try:
            self._finish_statement(report)
        finally:
            Report.current = None
        if report.partial:
            self._frames.forget()
        source = self._cell.raw_cell.encode(errors="replace")
        # The clock, so that a cursor from before a restart is still behind.
        cursor = max(time.time_ns() // 1000, self.taken[-1]["cursor"] + 1 if self.taken else 0)
        self.taken.append(
            {
                "cursor": cursor,
                "cellId": getattr(self._cell, "cell_id", None),
                "hash": hashlib.sha256(source).hexdigest()[:32],
                "measurement": report.measurement(),
            }
        )


def _attached() -> Any:
    """They are kept on the shell, since two pages may each load this module."""
    return getattr(get_ipython(), "_muse_probes", None)


def attach() -> None:
    shell: Any = get_ipython()
    if _attached() is None:
        shell._muse_probes = _Probes(shell)


def take(after: int) -> list[Entry]:
    return [cell for cell in _attached().taken if cell["cursor"] > after] if _attached() else []
