"""Moves large buffers from a snapshot's worker to the live kernel, or shows that they are the same.

A fork keeps addresses, so an array that has not been replaced lies at one address in both.
"""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os
from typing import Any

from . import scratch_linux as linux
from .scratch_wire import Channel

_SET_PIPE_SIZE = 1031
_PIPE = 2**20
# What is compared at a time. It stays in the processor's cache.
_PIECE = 2**18
_LONGEST_SPAN = 2**25
_PAGES_IN_BLOCK = 64
# The top byte of a page's entry if it is in memory, belongs to no file and has several users.
_SHARED_IN_MEMORY = 0x80
_FRAME_NUMBER = 2**55 - 1


def at(address: int, size: int) -> memoryview:
    """The caller holds on to whatever owns that memory."""
    view: Any = ctypes.pythonapi["PyMemoryView_FromMemory"]
    view.restype, view.argtypes = (
        ctypes.py_object,
        (ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int),
    )
    found: memoryview = view(address, size, 0x200)
    return found


def lend(pipe: int, address: int, size: int) -> None:
    """In the worker. The pipe is given the pages themselves, where the system can do that."""
    end = address + size
    while address < end:
        try:
            span = (ctypes.c_size_t * 2)(address, end - address)
            address += linux.call("vmsplice", pipe, span, 1, 0)
        except OSError:
            address += os.write(pipe, at(address, end - address))


def _frames(pid: int, first: int, pages: int) -> bytes:
    with open(f"/proc/{pid}/pagemap", "rb", buffering=0) as file:
        return os.pread(file.fileno(), 8 * pages, 8 * first)


def unshared(pid: int, address: int, size: int) -> list[tuple[int, int]]:
    """The spans, each a start and an end, that the two processes are not known to hold as one.

    Only a privileged process is told the number of a page in memory. For others that is all of it.
    """
    first, end = address // mmap.PAGESIZE, address + size
    pages = (end - 1) // mmap.PAGESIZE + 1 - first
    try:
        if not int.from_bytes(_frames(os.getpid(), first, 1), "little") & _FRAME_NUMBER:
            return [(address, end)]
        # Ours are read twice, since the system may move a page and give its number to another.
        ours, theirs, again = (
            _frames(one, first, pages) for one in (os.getpid(), pid, os.getpid())
        )
    except OSError:
        return [(address, end)]
    spans: list[tuple[int, int]] = []
    pending = [(0, pages)]
    while pending:
        low, high = pending.pop()
        block = slice(8 * low, 8 * high)
        is_equal = ours[block] == theirs[block] == again[block]
        if is_equal and ours[block][7::8].count(_SHARED_IN_MEMORY) == high - low:
            continue
        if high - low > _PAGES_IN_BLOCK:
            pending += [((low + high) // 2, high), (low, (low + high) // 2)]
            continue
        start = max(address, (first + low) * mmap.PAGESIZE)
        if spans and spans[-1][1] == start:
            start = spans.pop()[0]
        spans.append((start, min(end, (first + high) * mmap.PAGESIZE)))
    return spans


class Memory:
    """The live kernel's way to a worker's memory. It raises ConnectionError if the worker ends."""

    def __init__(self, channel: Channel, pid: int) -> None:
        import fcntl

        self._channel, self._pid = channel, pid
        self._piece = bytearray(_PIECE)
        self._pipe, theirs = os.pipe()
        try:
            with contextlib.suppress(OSError):
                fcntl.fcntl(theirs, _SET_PIPE_SIZE, _PIPE)
            channel.hand(b"p", theirs)
        finally:
            os.close(theirs)

    def close(self) -> None:
        os.close(self._pipe)

    def _read(self, into: memoryview) -> None:
        while into:
            count = os.readv(self._pipe, [into])
            if not count:
                raise ConnectionError
            into = into[count:]

    def copy(self, address: int, into: memoryview) -> None:
        self._channel.send({"address": address, "size": len(into)})
        self._read(into)

    def is_same(self, address: int, size: int) -> bool:
        """Whether both processes have the same bytes there. The caller holds the kernel's."""
        ours = at(address, size)
        for start, end in unshared(self._pid, address, size):
            # What was asked for must be read, so the spans start short.
            length = _PIECE
            while start < end:
                if not self._matches(
                    start, ours[start - address : min(end, start + length) - address]
                ):
                    return False
                start, length = start + length, min(4 * length, _LONGEST_SPAN)
        return True

    def _matches(self, address: int, ours: memoryview) -> bool:
        self._channel.send({"address": address, "size": len(ours)})
        same = True
        for start in range(0, len(ours), _PIECE):
            part = ours[start : start + _PIECE]
            self._read(memoryview(self._piece)[: len(part)])
            # A bytearray compares by memcmp, and a memoryview item by item.
            same = same and self._piece.startswith(part)
        return same
