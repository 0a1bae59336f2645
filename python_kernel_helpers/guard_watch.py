"""Sees what Python is about to do to files, programs, the network and secrets.

The standard library's functions are stood in for, and put back after the cell. An audit hook would
see a little more, but can never be removed, and would slow a person's cells for good.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import io
import os
import pathlib
import shutil
import socket
import subprocess
import sys
import sysconfig
import types
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

from IPython.core.getipython import get_ipython

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_STANDARD = sysconfig.get_path("stdlib")
# These modules keep names of their own for `open`.
_ALIASING = ("IPython.core.interactiveshell", "tarfile", "bz2")

Doings = Iterator[tuple[str, str]]
# Called with what is about to be done, and to what. It raises to prevent that.
Watcher = Callable[[str, str], None]

_watcher: Watcher | None = None
# The name that each address was looked up by.
_hosts: dict[str, str] = {}


def _open(file: Any, mode: str = "r", *_: Any, opener: Any = None, **__: Any) -> Doings:
    # With an opener the name may be a folder's, and the opener's own call is seen.
    if not isinstance(file, int) and opener is None:
        yield "write" if set(mode) & set("wax+") else "read", os.fsdecode(file)


def _os_open(path: Any, flags: int, *_: Any, dir_fd: Any = None, **__: Any) -> Doings:
    if dir_fd is None and not os.path.isdir(path):
        yield "write" if flags & _WRITING else "read", os.fsdecode(path)


def _write(path: Any, *_: Any, **__: Any) -> Doings:
    yield "write", os.fsdecode(path)


def _delete(path: Any, *_: Any, dir_fd: Any = None, **__: Any) -> Doings:
    # A name within an open folder comes from rmtree, which was seen as a whole.
    if dir_fd is None and os.path.lexists(path):
        yield "delete", os.fsdecode(path)


def _link(src: Any, dst: Any, *_: Any, **__: Any) -> Doings:
    yield "write", os.fsdecode(dst)


def _move(src: Any, dst: Any, **_: Any) -> Doings:
    yield from _delete(src)
    yield from _write(dst)


def _run(command: Any, *_: Any, **__: Any) -> Doings:
    words = command if isinstance(command, (list, tuple)) else [command]
    yield "process", " ".join(map(os.fsdecode, words)).strip()


def _popen(_: Any, args: Any, *__: Any, **___: Any) -> Doings:
    return _run(args)


def _exec(path: Any, argv: Any, *_: Any, **__: Any) -> Doings:
    return _run([path, *argv[1:]])


def _look_up(host: Any, *_: Any, **__: Any) -> Doings:
    name = os.fsdecode(host or "")
    # Asking for this machine's own address sends nothing.
    if name not in ("", "localhost", "127.0.0.1", "::1", socket.gethostname()):
        yield "network", name


def _connect(end: socket.socket, *arguments: Any) -> Doings:
    # On Windows a pair of sockets, which asyncio needs, is made by connecting.
    paired = any("socketpair" in frame.f_code.co_name for frame in callers())
    if end.family in (socket.AF_INET, socket.AF_INET6) and not paired:
        address = arguments[-1][0]
        yield "network", _hosts.get(address, address)


def _read_variable(_: Any, name: str) -> Doings:
    yield "secret", name


class _StandIn:
    """A library imported during the cell may keep one, so it passes for the function itself."""

    def __init__(self, real: Any, describe: Callable[..., Doings]) -> None:
        functools.update_wrapper(self, real)
        self.real, self._describe = real, describe

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        watcher = _watcher
        if watcher:
            doings: list[tuple[str, str]] = []
            # The function itself says best what is wrong with its arguments.
            with contextlib.suppress(TypeError, ValueError, IndexError):
                doings.extend(self._describe(*args, **kwargs))
            for doing, target in doings:
                watcher(doing, target)
        try:
            result = self.real(*args, **kwargs)
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise
        if watcher and self._describe is _look_up and args and args[0]:
            found = [result] if isinstance(result, str) else [entry[4][0] for entry in result]
            _hosts.update(dict.fromkeys(found, os.fsdecode(args[0])))
        return result

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        binds = instance is not None and hasattr(self.real, "__get__")
        return types.MethodType(self, instance) if binds else self

    def __eq__(self, other: object) -> bool:
        return bool(self.real == getattr(other, "real", other))

    def __hash__(self) -> int:
        return hash(self.real)

    def __reduce__(self) -> Any:
        return getattr, (sys.modules[self.real.__module__], self.real.__name__)


_FUNCTIONS = {
    id(stand_in.real): stand_in
    for owner, names, describe in [
        (io, "open", _open),
        (os, "open", _os_open),
        (os, "truncate chmod", _write),
        (os, "remove unlink rmdir", _delete),
        (shutil, "rmtree", _delete),
        (os, "rename replace", _move),
        (os, "link symlink", _link),
        (os, "system startfile", _run),
        (os, "execv execve posix_spawn posix_spawnp", _exec),
        (socket, "getaddrinfo gethostbyname", _look_up),
    ]
    for name in names.split()
    if hasattr(owner, name)
    for stand_in in [_StandIn(getattr(owner, name), describe)]  # type: ignore[arg-type]
}


def _swap(exchange: Callable[[Any], Any]) -> None:
    """Also among the notebook's names, where `from os import remove` leaves one."""
    shell: Any = get_ipython()
    owners = [builtins, io, os, shutil, socket, shell.user_module, *map(sys.modules.get, _ALIASING)]
    # Before Python 3.11, pathlib calls the functions through this class.
    for owner in filter(None, [*owners, getattr(pathlib, "_NormalAccessor", None)]):
        for name, value in list(vars(owner).items()):
            other = exchange(value)
            if other is not value:
                setattr(owner, name, other)


@contextlib.contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    global _watcher
    shell = get_ipython()
    methods: list[tuple[Any, str, Callable[..., Doings]]] = [
        (subprocess.Popen, "__init__", _popen),
        (shell, "system", _run),
        (type(os.environ), "__getitem__", _read_variable),
        *((socket.socket, name, _connect) for name in ("connect", "connect_ex", "sendto")),
    ]
    with contextlib.ExitStack() as stack:
        for owner, name, describe in methods:
            stack.enter_context(patch.object(owner, name, _StandIn(getattr(owner, name), describe)))
        _swap(lambda value: _FUNCTIONS.get(id(value), value))
        _watcher = watcher
        try:
            yield
        finally:
            _watcher = None
            _hosts.clear()
            _swap(lambda value: value.real if type(value) is _StandIn else value)


def callers() -> Iterator[types.FrameType]:
    """The frames that led here, innermost first, without the guard's own."""
    frame: types.FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_globals.get("__name__", "").startswith(f"{__package__}.guard"):
            yield frame
        frame = frame.f_back


def _is_library(frame: types.FrameType) -> bool:
    name = frame.f_code.co_filename
    installed = "site-packages" in name or "dist-packages" in name
    return installed or name.startswith((_STANDARD, "<frozen", "<muse"))


def is_librarys(go_betweens: set[str]) -> bool:
    """Whether a library does this for its own ends, and not just as a go-between for the cell."""
    for frame in callers():
        if frame.f_globals.get("__name__", "").partition(".")[0] not in go_betweens:
            return _is_library(frame)
    return False


def is_importing() -> bool:
    """Whether an installed library is setting itself up."""
    for frame in callers():
        if not _is_library(frame) or frame.f_globals.get("__name__") == "__main__":
            return False
        if frame.f_code.co_name == "<module>":
            return True
    return False
