"""Linux's means of confining a process. Each raises OSError where the host does not offer it."""

from __future__ import annotations

import ctypes
import os
import signal
import struct
from collections.abc import Iterable
from functools import cache
from typing import Any

_NEW_MOUNTS, _NEW_IPC, _NEW_USER, _NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _LANDLOCK_CREATE, _LANDLOCK_ADD, _LANDLOCK_RESTRICT = 442, 444, 445, 446


@cache
def libc() -> Any:
    return ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: Any) -> int:
    function = libc()[name]
    function.restype = ctypes.c_long if name in ("syscall", "mmap") else ctypes.c_int
    result: int = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result == -1:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def adopt_orphans() -> None:
    call("prctl", 36, 1, 0, 0, 0)


def die_with_parent() -> None:
    call("prctl", 1, signal.SIGKILL, 0, 0, 0)


def forgo_privileges() -> None:
    call("prctl", 38, 1, 0, 0, 0)


def _mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    call("mount", *map(os.fsencode, (source, target, kind)), flags, os.fsencode(options))


def enter_namespaces(network: bool) -> None:
    """Afterwards no mount that this process makes is seen by any other."""
    flags = _NEW_MOUNTS | _NEW_IPC | (0 if network else _NEW_NETWORK)
    user, group = os.geteuid(), os.getegid()
    try:
        # In a user namespace root could no longer read other users' files.
        call("unshare", flags)
    except OSError:
        call("unshare", flags | _NEW_USER)
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    _mount("none", "/", flags=_RECURSIVE | _PRIVATE)


def bind(source: str, target: str) -> None:
    _mount(source, target, flags=_BIND | _RECURSIVE)


def mount_overlay(target: str, layers: list[str], upper: str, work: str) -> None:
    """`layers` are read from, the first on top."""

    def escaped(path: str) -> str:
        return "".join(f"\\{letter}" if letter in "\\,:" else letter for letter in path)

    lower = ":".join(map(escaped, layers))
    options = f"lowerdir={lower},upperdir={escaped(upper)},workdir={escaped(work)}"
    # Without `volatile`, the end of each worker would flush the whole disk.
    _mount("overlay", target, "overlay", options=f"{options},userxattr,volatile")


def mount_memory(target: str) -> None:
    _mount("tmpfs", target, "tmpfs", options="size=256m")


def set_read_only(path: str, read_only: bool) -> None:
    """Read-only goes for all mounts below too, and writable for that one alone."""
    change = struct.pack("4Q", read_only, not read_only, 0, 0)
    below = 0x8000 if read_only else 0
    call("syscall", _MOUNT_SETATTR, -100, os.fsencode(path), below, change, len(change))


def landlock_version() -> int:
    return call("syscall", _LANDLOCK_CREATE, 0, 0, 1)


def landlock(writable: Iterable[str] | None) -> None:
    """Allows writing only there, or with None anywhere, and signals only to its own offspring."""
    version = landlock_version()
    write, truncate, move = 1 << 1, (version >= 3) << 14, (version >= 2) << 13
    changes = 0 if writable is None else write | truncate | move | 0x1FF0
    rules = struct.pack("3Q", changes, 0, 2 * (version >= 6))
    ruleset = call("syscall", _LANDLOCK_CREATE, rules, len(rules), 0)
    try:
        for path in filter(os.path.exists, writable or ()):
            place = os.open(path, os.O_PATH)
            allowed = changes if os.path.isdir(path) else write | truncate
            call("syscall", _LANDLOCK_ADD, ruleset, 1, struct.pack("=Qi", allowed, place), 0)
            os.close(place)
        forgo_privileges()
        call("syscall", _LANDLOCK_RESTRICT, ruleset, 0)
    finally:
        os.close(ruleset)
