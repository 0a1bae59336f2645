"""Notes the data files that a cell reads and writes."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

from .probe_report import Report, remember
from .probe_statements import Statement

_CODE = (".py", ".pyc", ".so", ".pyd", ".ttf", ".mplstyle")
_SYSTEM = (sys.prefix, sys.base_prefix, "/proc/", "/sys/", "/dev/", "/etc/", "/usr/")
_TOOLS = re.compile(r"(^|[\\/])(\.[^.]|__pycache__|(site|dist)-packages)")
_SAVES = re.compile(r"to_|write|sink_|save|dump|system$")
_MOST_WATCHED = 64

Stamp = tuple[int, int]


def is_data(path: Any) -> bool:
    """A quick first test, since an import opens thousands of files."""
    return not isinstance(path, int) and not os.fsdecode(path).endswith(_CODE)


def _stamp(path: str) -> Stamp | None:
    if not os.path.isfile(path):
        return None
    stat = os.stat(path)
    return stat.st_size, stat.st_mtime_ns


def _is_installed(path: str) -> bool:
    package = os.path.join(os.path.dirname(path), "__init__.py")
    return path.startswith(_SYSTEM) or os.path.exists(package)


def _shown(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), "")).replace(os.sep, "/")


class Files:
    def __init__(self) -> None:
        self._inputs: dict[str, None] = {}
        self._watched: dict[str, tuple[int, Stamp | None]] = {}

    def before(self, report: Report, statement: Statement) -> None:
        """Native code opens files unseen, so a statement that saves is judged by the inputs."""
        saves = any(map(_SAVES.match, statement.words))
        inputs = self._inputs if saves else {}
        self._watched = {path: (report.first_line, _stamp(path)) for path in inputs}

    def opening(self, report: Report, name: Any, flags: int) -> None:
        path = os.path.abspath(os.fsdecode(name))
        shown = _shown(path)
        if _TOOLS.search(shown) or (os.path.isabs(shown) and _is_installed(path)):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            if len(self._watched) < _MOST_WATCHED:
                self._watched.setdefault(path, (report.line(), _stamp(path)))
        elif os.path.isfile(path):
            remember(self._inputs, path, None)
            self._note(report, report.line(), path, "reads")

    def after(self, report: Report) -> None:
        watched, self._watched = self._watched, {}
        for path, (line, stamp) in watched.items():
            if _stamp(path) not in (stamp, None):
                self._note(report, line, path, "writes")

    def _note(self, report: Report, line: int, path: str, access: str) -> None:
        entry = {"line": line, "path": _shown(path), "access": access}
        if entry not in report.lists.get("files", ()):
            report.add("files", entry)
