"""A filter on system calls, for what namespaces and Landlock leave open.

A network namespace leaves local sockets open, such as a database's, and root can leave it. Landlock
leaves a file's mode and dates open, and in older versions signals and truncation too.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import os
import platform
import socket
import struct
from collections.abc import Iterable

from .scratch_linux import call, forgo_privileges

# The numbers of the calls, on x86-64 and on ARM64.
_PROCESSORS = ("x86_64", "aarch64")
_CALLS = {
    "architecture": ("3221225534", "3221225655"),
    "seccomp": ("317", "277"),
    "socket": ("41", "198"),
    "connect": ("42", "203"),
    "listen": ("50", "201"),
    "signal": ("62 129 200 234 297", "129 130 131 138 240"),
    # ptrace, process_vm_writev, pidfd_send_signal and io_uring_setup.
    "around": ("101 311 424 425", "117 271 424 425"),
    "mount": ("155 165 166 308 428 429 430 433 442", "39 40 41 268 428 429 430 433 442"),
    "truncate": ("76", "45"),
    "open": ("2", ""),
    "openat": ("257", "56"),
    "openat2": ("437", "437"),
    "attributes": (
        "90 91 92 93 94 132 188 189 190 197 198 199 235 260 261 268 280 452 463 466 469",
        "5 6 7 14 15 16 52 53 54 55 88 452 463 466 469",
    ),
}
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _NOTIFY, _ERROR = 0x7FFF0000, 0x7FC00000, 0x50000
_REFUSE, _UNREACHABLE = _ERROR | errno.EPERM, _ERROR | errno.ENETUNREACH
_NEW_LISTENER = 8

Steps = list[tuple[int, int, int, int]]


def _numbers(purpose: str) -> list[int]:
    if platform.machine() not in _PROCESSORS or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, "seccomp: unknown processor")
    return [*map(int, _CALLS[purpose][_PROCESSORS.index(platform.machine())].split())]


def _give(result: int) -> Steps:
    return [(_RETURN, 0, 0, result)]


def _argument(place: int, mask: int = 2**32 - 1) -> Steps:
    return [(_LOAD, 0, 0, 16 + 8 * place), (_AND, 0, 0, mask)]


def _when(values: Iterable[int], steps: Steps) -> Steps:
    """The steps, which must give a result, if what was loaded last is one of the values."""
    return [step for one in values for step in [(_IF_EQUAL, 0, len(steps), one % 2**32), *steps]]


def _network(attempt: int) -> Steps:
    # Only a stream must connect before it can send. The C library tries local sockets unasked.
    internet = _argument(1, 15) + _when([socket.SOCK_STREAM], _give(_ALLOW)) + _give(attempt)
    opening = _argument(0) + _when([socket.AF_INET, socket.AF_INET6], internet)
    return (
        _when(_numbers("socket"), opening + _give(_UNREACHABLE))
        + _when(_numbers("connect"), _give(attempt))
        + _when(_numbers("listen"), _give(_UNREACHABLE))
    )


def _attributes() -> Steps:
    """Changing a mode or a date succeeds and does nothing, so that copying a file still works."""
    steps = _when(_numbers("attributes"), _give(_ERROR))
    steps += _when(_numbers("truncate"), _give(_REFUSE))
    steps += _when(_numbers("openat2"), _give(_ERROR | errno.ENOSYS))
    for name, place in (("open", 1), ("openat", 2)):
        flags = _argument(place, os.O_ACCMODE | os.O_TRUNC)
        steps += _when(_numbers(name), flags + _when([os.O_TRUNC], _give(_REFUSE)) + _give(_ALLOW))
    return steps


def _install(steps: Steps, flags: int) -> int:
    code = b"".join(struct.pack("HBBI", *step) for step in steps + _give(_ALLOW))
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    forgo_privileges()
    return call("syscall", *_numbers("seccomp"), 1, flags, program)


def filter_calls(protected: list[int], network: bool, attributes: bool, mounts: bool) -> int | None:
    """Refuses signals to those processes, and whichever of the other three is false.

    Where the host can, a try at the network waits, and makes the returned descriptor readable.
    """
    [architecture] = _numbers("architecture")
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), *_give(_REFUSE)]
    steps += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, 0x40000000), *_give(_REFUSE)]
    steps += _when(_numbers("around") + ([] if mounts else _numbers("mount")), _give(_REFUSE))
    targets = {-1, *protected, *(-pid for pid in protected)}
    signalling = _argument(0) + _when(targets, _give(_REFUSE)) + _give(_ALLOW)
    steps += _when(_numbers("signal"), signalling) + ([] if attributes else _attributes())
    if not network:
        with contextlib.suppress(OSError):
            return _install(steps + _network(_NOTIFY), _NEW_LISTENER)
    _install(steps + ([] if network else _network(_UNREACHABLE)), 0)
    return None
