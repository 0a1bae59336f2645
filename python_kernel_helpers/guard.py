"""Stops the agent's cells short of what the user has not approved, and keeps the input files.

It guards against mistakes, and is no sandbox. It sees what Python itself would do. Native code and
other programs get past that, so the input files are also copied, and put back.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import threading
import urllib.request
from pathlib import Path
from typing import IO

from .guard_acts import Act, Bounds, program
from .guard_watch import is_importing, is_librarys, watching

COPY_BUDGET = 1024 * 2**20
# The packages through which a cell does these things itself. Any other does so for its own ends, as
# joblib does to count the cores.
_LAUNCHERS = "os subprocess pty asyncio concurrent threading IPython ipykernel pexpect sh plumbum"
GO_BETWEENS = {"process": set(_LAUNCHERS.split()), "secret": {"os", "collections"}}
_FETCHERS = ("curl", "wget", "ssh", "scp", "rsync")

Stamp = tuple[int, int, int]


def _stamp(path: Path) -> Stamp | None:
    if not path.is_file():
        return None
    stat = path.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


class _Input:
    """An input file as it was before a cell. The copy has no name, so it dies with the kernel."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stamp = _stamp(path)
        self.copy: IO[bytes] | None = None
        if self.stamp and self.stamp[1] <= COPY_BUDGET:
            self.copy = tempfile.TemporaryFile()  # noqa: SIM115
            with path.open("rb") as file:
                shutil.copyfileobj(file, self.copy)

    def restore(self, run_dir: Path) -> str | None:
        """Undoes any change, and says what happened."""
        if _stamp(self.path) == self.stamp:
            return None
        if self.copy is None:
            return f"The input file {self.path.name} was changed, and is too large to restore."
        # The change may be a person's, made while the cell ran, so it is kept too.
        aside = run_dir / f"overwritten_{self.path.name}"
        if self.path.is_file():
            shutil.copyfile(self.path, aside)
        self.copy.seek(0)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("wb") as file:
            shutil.copyfileobj(self.copy, file)
        self.stamp = _stamp(self.path)
        kept = f" The changed file is {aside.name} in RUN_DIR." if aside.exists() else ""
        return f"The input file {self.path.name} was changed, and has been restored.{kept}"


_inputs: dict[Path, _Input] = {}


class NeedsApproval(BaseException):
    """Not an Exception, so that a cell does not catch it and go on with a fallback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Guard:
    """Applies to the thread that enters it and those started later, until it is left."""

    def __init__(self, bounds: Bounds, approved: list[Act] | None) -> None:
        """With `approved` None, only what no approval could allow is refused."""
        self.stopped: list[Act] = []
        self._bounds, self._approved = bounds, approved
        self._watch = contextlib.ExitStack()
        self._files: dict[Path, IO[bytes]] = {}

    def enter(self) -> None:
        for path in self._bounds.inputs:
            if path not in _inputs or _inputs[path].stamp != _stamp(path):
                _inputs[path] = _Input(path)
        self._files = {
            path: self._watch.enter_context(path.open("rb"))
            for path in self._bounds.inputs
            if _inputs[path].copy
        }
        self._home = os.getpid(), threading.current_thread()
        self._others = set(threading.enumerate()) - {threading.current_thread()}
        self._watch.enter_context(watching(self._see))

    def leave(self) -> list[str]:
        moved = self._moved_by_a_person()
        self._watch.close()
        kept = (_inputs[path] for path in self._bounds.inputs if path in _inputs.keys() - moved)
        return list(filter(None, (file.restore(self._bounds.run_dir) for file in kept)))

    def _moved_by_a_person(self) -> set[Path]:
        """The inputs that still exist under another name. A cell can move one only by a program."""
        if any(act.kind == "process" for act in self._approved or []):
            return set()
        return {
            path
            for path, file in self._files.items()
            if not path.exists() and os.fstat(file.fileno()).st_nlink > 0
        }

    def _see(self, doing: str, target: str) -> None:
        __tracebackhide__ = True
        thread = threading.current_thread()
        if thread in self._others or type(thread).__module__.startswith("ipykernel"):
            return
        act = self._bounds.act(doing, target)
        if act is None or self._approved is None or self._allows(act, self._approved):
            return
        act = self._widened(act, self._approved)
        if not any(earlier.kind == act.kind for earlier in self.stopped):
            self.stopped.append(act)
        # A pool's worker hangs on anything but an Exception.
        stop = NeedsApproval if (os.getpid(), thread) == self._home else PermissionError
        raise stop(f"MUSE stopped this step, since it needs approval ({act.kind}: {target}).")

    def _allows(self, act: Act, approved: list[Act]) -> bool:
        if any(other.covers(act) for other in approved):
            return True
        if act.kind == "network" and any(other.kind == "network" for other in approved):
            proxies = (url for key, url in urllib.request.getproxies().items() if key != "no")
            if act in [self._bounds.act("network", url) for url in proxies]:
                return True
        if act.kind in GO_BETWEENS and program(act.target) not in _FETCHERS:
            return is_librarys(GO_BETWEENS[act.kind])
        return act.kind != "install" and is_importing()

    @staticmethod
    def _widened(act: Act, approved: list[Act]) -> Act:
        """A loop over files or secrets asks once more for the rest, and not once for each."""
        alike = [other.target for other in approved if other.kind == act.kind]
        folder = os.path.dirname(act.target)
        if act.kind in ("write", "delete") and folder in map(os.path.dirname, alike):
            return Act(act.kind, f"{folder}/")
        return Act(act.kind, "") if act.kind == "secret" and alike else act
