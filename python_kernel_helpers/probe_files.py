"""Notes the files that a cell reads and writes.

pandas is watched as it opens a file. Other code, which may be native, is judged by whether a file
that the statement names, or that was read earlier, has changed.
"""

from __future__ import annotations

import os
import re
from pathlib import PurePath
from typing import Any

from .probe_report import Report, remember
from .probe_statements import Statement

_LOADS = re.compile(r"read_|load|open$|genfromtxt$")
_SAVES = re.compile(r"to_|write|sink_|save|dump|system$|[wax][bt]?\+?$")
_MOST_NAMED = 32

Stamp = tuple[int, int]


def _stamp(path: str) -> Stamp | None:
    if not os.path.isfile(path):
        return None
    stat = os.stat(path)
    return stat.st_size, stat.st_mtime_ns


def _paths(values: list[Any]) -> list[str]:
    texts = [str(one) for one in values if type(one) is str or issubclass(type(one), PurePath)]
    return [os.path.abspath(text) for text in texts if "." in text[-12:]][:_MOST_NAMED]


class Files:
    def __init__(self) -> None:
        self._inputs: dict[str, None] = {}
        self._watched: dict[str, tuple[int, Stamp | None]] = {}
        self._loaded: list[str] = []

    def before(self, report: Report, statement: Statement) -> None:
        self._watched, self._loaded = {}, []
        saves, loads = (any(map(kind.match, statement.words)) for kind in (_SAVES, _LOADS))
        if not saves and not loads:
            return
        named = _paths([*statement.words, *map(report.namespace.get, statement.reads)])
        if saves:
            paths = [*named, *self._inputs]
            self._watched = {path: (report.first_line, _stamp(path)) for path in paths}
        else:
            self._loaded = list(filter(os.path.isfile, named))

    def opening(self, report: Report, name: Any, /, *_: Any, mode: str = "r", **__: Any) -> None:
        self._loaded = []
        for path in _paths([name]):
            if mode.startswith("r"):
                self._read(report, report.line(), path)
            else:
                self._watched[path] = (report.line(), _stamp(path))

    def after(self, report: Report) -> None:
        watched, loaded = self._watched, self._loaded
        self._watched, self._loaded = {}, []
        # Of several files, some may only have been tested for.
        if len(loaded) == 1:
            self._read(report, report.first_line, loaded[0])
        for path, (line, stamp) in watched.items():
            if _stamp(path) not in (stamp, None):
                _note(report, line, path, "writes")

    def _read(self, report: Report, line: int, path: str) -> None:
        if os.path.isfile(path):
            remember(self._inputs, path, None)
            _note(report, line, path, "reads")


def _note(report: Report, line: int, path: str, access: str) -> None:
    shown = path.removeprefix(os.path.join(os.getcwd(), "")).replace(os.sep, "/")
    entry = {"line": line, "path": shown, "access": access}
    if entry not in report.lists.get("files", ()):
        report.add("files", entry)
