"""The kernel's side of copying files to and from a server with which it shares no disk.

Paths are from the folder in which the kernel started.
"""

from __future__ import annotations

import base64
import os
import tempfile
from pathlib import Path
from typing import IO, Any

from IPython.core.getipython import get_ipython

from .files import _hash

# By the transfer's id. These files have no name, so one that is given up leaves nothing behind.
_arriving: dict[str, IO[bytes]] = {}


def _path(path: str) -> Path:
    shell: Any = get_ipython()
    return Path(shell.starting_dir, path)


def claim(run_dir: str) -> bool:
    """False if it is taken. A gateway starts the kernels of all notebooks in one folder."""
    try:
        _path(run_dir).mkdir()
    except FileExistsError:
        return False
    return True


def describe(path: str, largest: int) -> dict[str, Any] | None:
    """A file that is larger gets no hash."""
    if not (file := _path(path)).is_file():
        return None
    size = file.stat().st_size
    return {"size": size, "hash": "" if size > largest else _hash(file)[0]}


def read(path: str, offset: int, limit: int) -> dict[str, str]:
    with _path(path).open("rb") as file:
        file.seek(offset)
        # Masking, which would spoil base64, leaves this field alone.
        return {"image/png": base64.b64encode(file.read(limit)).decode()}


def receive(transfer: str, data: str) -> None:
    if transfer not in _arriving:
        _arriving[transfer] = tempfile.TemporaryFile()  # noqa: SIM115
    _arriving[transfer].write(base64.b64decode(data))


def keep(transfer: str, path: str) -> None:
    """The file appears whole or not at all, and never in the place of another."""
    target = _path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{transfer}.part")
    try:
        with _arriving.pop(transfer) as arrived:
            arrived.seek(0)
            partial.write_bytes(arrived.read())
        if os.path.lexists(target):
            raise FileExistsError("a file of that name is there")
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)
