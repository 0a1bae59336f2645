"""Linux's means of confining a process. Each raises OSError where the host does not offer it."""

from __future__ import annotations

import ctypes
import errno
import os
import platform
import signal
import struct
from collections.abc import Iterable
from functools import cache
from typing import Any

_NEW_MOUNTS, _NEW_IPC, _NEW_USER, _NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _LANDLOCK_CREATE, _LANDLOCK_ADD, _LANDLOCK_RESTRICT = 442, 444, 445, 446
_NO_NEW_PRIVILEGES = 38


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
    options = f"lowerdir={lower},upperdir={escaped(upper)},workdir={escaped(work)},userxattr"
    _mount("overlay", target, "overlay", options=options)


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
    """Allows writing only there, or with None anywhere, and signals only to this one's offspring."""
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
        call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        call("syscall", _LANDLOCK_RESTRICT, ruleset, 0)
    finally:
        os.close(ruleset)


# System calls by purpose. Those from 424 on have one number everywhere.
_CALLS: dict[str, dict[str, Any]] = {
    "x86_64": {
        "arch": 0xC000003E,
        "socket": 41,
        "connect": [42, 50],
        "signal": [62, 129, 200, 234, 297],
        "debug": [101, 311],
        "truncate": [76],
        "attributes": [
            90,
            91,
            92,
            93,
            94,
            132,
            188,
            189,
            190,
            197,
            198,
            199,
            235,
            260,
            261,
            268,
            280,
        ],
    },
    "aarch64": {
        "arch": 0xC00000B7,
        "socket": 198,
        "connect": [203, 201],
        "signal": [129, 130, 131, 138, 240],
        "debug": [117, 271],
        "truncate": [45],
        "attributes": [5, 6, 7, 14, 15, 16, 52, 53, 54, 55, 88],
    },
}
_IO_URING, _PIDFD_SIGNAL, _NEWER_ATTRIBUTES = 425, 424, [452, 463, 466, 469]
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _ERROR = 0x7FFF0000, 0x50000

Step = tuple[int, int, int, int]


def filter_calls(protected: list[int], network: bool, attributes: bool) -> None:
    """Refuses signals to those processes, and unless allowed, connections and changes of mode.

    A network namespace leaves local sockets open, such as a database's, and Landlock leaves a
    file's mode and dates open. Changing those succeeds and does nothing, so that copying works.
    """
    calls = _CALLS.get(platform.machine())
    if calls is None or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, "seccomp: unknown processor")

    def answer(values: Iterable[int], result: int) -> list[Step]:
        pairs = (((_IF_EQUAL, 0, 1, value % 2**32), (_RETURN, 0, 0, result)) for value in values)
        return [step for pair in pairs for step in pair]

    def within(number: int, steps: list[Step]) -> list[Step]:
        return [(_IF_EQUAL, 0, len(steps), number), *steps]

    allow, refuse = (_RETURN, 0, 0, _ALLOW), _ERROR | errno.EPERM
    first, second = (_LOAD, 0, 0, 16), (_LOAD, 0, 0, 24)
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, calls["arch"]), (_RETURN, 0, 0, refuse)]
    steps += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, 0x40000000), (_RETURN, 0, 0, refuse)]
    steps += answer([*calls["debug"], _IO_URING, _PIDFD_SIGNAL], refuse)
    targets = {-1, *protected, *(-pid for pid in protected)}
    for number in calls["signal"]:
        steps += within(number, [first, *answer(targets, refuse), allow])
    if not network:
        unreachable = _ERROR | errno.ENETUNREACH
        steps += answer(calls["connect"], unreachable)
        # Only a stream socket must connect before it can send.
        streams = [second, (_AND, 0, 0, 15), *answer([1], _ALLOW), (_RETURN, 0, 0, unreachable)]
        steps += within(calls["socket"], streams)
    if not attributes:
        steps += answer(calls["attributes"] + _NEWER_ATTRIBUTES, _ERROR)
        steps += answer(calls["truncate"], refuse)
    code = b"".join(struct.pack("HBBI", *step) for step in [*steps, allow])
    buffer = ctypes.create_string_buffer(code)
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    call("prctl", 22, 2, struct.pack("HP", len(code) // 8, ctypes.addressof(buffer)), 0, 0)
