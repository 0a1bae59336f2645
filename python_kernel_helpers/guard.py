"""Keeps the agent's cells from changing the user's files.

It guards against mistakes, and is no sandbox. An audit hook stops what Python itself would write.
Native code and subprocesses get past that, so the input files are also copied, and put back.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

COPY_BUDGET = 1024 * 2**20
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
# The arguments of each audit event that name a path that is changed.
_CHANGED = {"open": 1, "os.remove": 1, "os.truncate": 1, "os.rename": 2, "shutil.rmtree": 1}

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


class Guard:
    """Applies to the thread that enters it, until it is left."""

    def __init__(self, run_dir: str, inputs: list[str]) -> None:
        self.run_dir = Path(run_dir).resolve()
        self.inputs = [Path(name).resolve() for name in inputs]
        self.thread = 0
        project = self.run_dir.parent
        tools = (Path(folder).resolve() for folder in (sys.prefix, tempfile.gettempdir()))
        self.scratch = [folder for folder in tools if folder.is_relative_to(project)]

    def enter(self) -> None:
        global _active
        for path in self.inputs:
            if path not in _inputs or _inputs[path].stamp != _stamp(path):
                _inputs[path] = _Input(path)
        self.thread = threading.get_ident()
        _active = self

    def leave(self) -> list[str]:
        global _active
        _active = None
        restored = (_inputs[path].restore(self.run_dir) for path in self.inputs if path in _inputs)
        return [message for message in restored if message]

    def refusal(self, path: Path) -> str | None:
        if any(protected.is_relative_to(path) for protected in self.inputs):
            return "Input files cannot be changed"
        if not path.is_relative_to(self.run_dir.parent):
            return None
        if path.is_relative_to(self.run_dir):
            own = path.relative_to(self.run_dir).parts[:1]
            reserved = own in [(), ("trace.jsonl",), ("blobs",), ("history",)]
            return "That name is kept for the record of the run" if reserved else None
        parts = path.relative_to(self.run_dir.parent).parts
        cache = any(part[0] == "." or part == "__pycache__" for part in parts[:-1])
        if cache or any(path.is_relative_to(folder) for folder in self.scratch):
            return None
        return "The agent's files belong in the run's folder"


_active: Guard | None = None


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if _active is None or event not in _CHANGED or threading.get_ident() != _active.thread:
        return
    # `tempfile` reports the folder itself as the file that it opens.
    if event == "open" and (not arguments[2] & _WRITING or os.path.isdir(arguments[0])):
        return
    # A name relative to an open folder comes from rmtree, which was checked as a whole.
    if event == "os.remove" and arguments[1] not in (None, -1):
        return
    for name in arguments[: _CHANGED[event]]:
        reason = not isinstance(name, int) and _active.refusal(Path(os.fsdecode(name)).resolve())
        if reason:
            raise PermissionError(f"{reason}: {os.fsdecode(name)}. Write to RUN_DIR / 'new name'.")


sys.addaudithook(_audit)
