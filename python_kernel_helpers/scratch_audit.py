"""Watches what Python itself does in a worker. Native code and other programs get past this.

Where the host confines the worker, it only notices a try at the network and prepares a mirror's
files for writing. Elsewhere it is all the protection that there is.
"""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable
from typing import Any

from .scratch_workspace import is_within, own

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_NETWORK = {"connect", "sendto", "getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo"}
# For each event that changes a folder's entries: the places of a path and of its folder's handle.
_ENTRIES: dict[str, list[tuple[int, int | None]]] = {
    "os.remove": [(0, 1)],
    "os.rmdir": [(0, 1)],
    "os.mkdir": [(0, 2)],
    "os.rename": [(0, 2), (1, 3)],
    "os.link": [(0, 2), (1, 3)],
    "os.symlink": [(1, 2)],
    "shutil.rmtree": [(0, None)],
}
_CONTENTS = {"open", "sqlite3.connect", "os.truncate", "os.chmod", "os.chown", "os.utime"}


class Audit:
    """A hook cannot be removed, so a worker that is forked from another replaces `current`."""

    current: Audit | None = None

    def __init__(self, private: str, protected: list[int], network: bool, alone: bool) -> None:
        self.on_network: Callable[[], None] = lambda: None
        self.network = network
        self._private, self._protected, self._alone = private, protected, alone
        if Audit.current is None:
            sys.addaudithook(_hook)
        Audit.current = self

    def see(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _CONTENTS:
            flags = arguments[2] if event == "open" else os.O_RDWR
            if flags & _WRITING and not isinstance(arguments[0], int):
                self._write(os.fsdecode(arguments[0]), event, keep=not flags & os.O_TRUNC)
        elif event in _ENTRIES and self._alone:
            for place, handle in _ENTRIES[event]:
                path = os.path.abspath(os.fsdecode(arguments[place]))
                # A name within an open folder comes from rmtree, which was checked as a whole.
                relative = handle is not None and arguments[handle] not in (None, -1)
                if not relative and not (event == "os.mkdir" and os.path.isdir(path)):
                    folder, name = os.path.split(path)
                    self._require_private(os.path.join(os.path.realpath(folder), name))
        elif event.startswith("socket.") and event[7:] in _NETWORK and not self.network:
            if not _is_internal():
                self.on_network()
                raise OSError(errno.ENETUNREACH, "The network is out of reach until you allow it")
        elif event in ("os.kill", "os.killpg") and abs(arguments[0]) in (1, *self._protected):
            raise PermissionError(errno.EPERM, "A scratch cell cannot signal the notebook")

    def _write(self, name: str, event: str, keep: bool) -> None:
        own(os.path.abspath(name), self._private, keep)
        # A database is opened in the same way for reading.
        if self._alone and event != "sqlite3.connect" and name != os.devnull:
            path = os.path.realpath(name)
            if not path.startswith(("/dev/", "/proc/")):
                self._require_private(path)

    def _require_private(self, path: str) -> None:
        if not is_within(path, self._private):
            raise PermissionError(errno.EACCES, "A scratch cell cannot change your files", path)


def _is_internal() -> bool:
    """On Windows a pair of sockets, which asyncio needs, is made by connecting."""
    return "socketpair" in sys._getframe(3).f_code.co_name


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if Audit.current:
        Audit.current.see(event, arguments)
