"""Keeps a fork from harming the threads that a notebook has started."""

from __future__ import annotations

import contextvars
import gc
import sys
import threading
import time
from typing import Any

from .scratch_processes import is_asleep

_AT_WORK_SECONDS = 0.02
_PATIENCE_SECONDS = 1
# The last one frees the messages that the kernel has sent, and starts with the first large one.
_KERNELS_OWN = ("ipykernel.", "IPython.", "zmq.utils.garbage")
# The threads of Dask's client and scheduler never rest for long, and run no task.
_MESSENGERS = ("distributed.utils", "distributed.profile", "distributed.process")


def _others(*ignored: str) -> list[int]:
    """The ids of the other threads that can run a notebook's code, except these modules' own."""

    def is_ignored(thread: threading.Thread) -> bool:
        origin = str(getattr(getattr(thread, "_target", None) or thread, "__module__", ""))
        return origin.startswith((*_KERNELS_OWN, *ignored)) and "subshell" not in origin

    others = set(threading.enumerate()) - {threading.current_thread()}
    return [one.native_id for one in others if one.native_id and not is_ignored(one)]


def _processor_time(thread: int) -> float:
    try:
        # Linux's clock for that thread. `pthread_getcpuclockid` crashes if it has just ended.
        return time.clock_gettime(~thread << 3 | 6)
    except OSError:
        return 0


def come_to_rest() -> bool:
    """Whether the other threads all sleep, which they are given a moment for.

    A fork never returns if another thread is inside OpenBLAS. No thread can get there until the
    caller gives up the interpreter lock, so it must fork at once.
    """
    if not (threads := _others(*_MESSENGERS)):
        return True
    # IPython does this as a fork begins, and gives up the lock meanwhile.
    manager = getattr(sys.modules.get("IPython.core.history"), "HistoryManager", None)
    getattr(manager, "_stop_thread", lambda: None)()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    first = last = sum(map(_processor_time, threads))
    while last - first < _AT_WORK_SECONDS and time.monotonic() < deadline:
        time.sleep(0.001)
        asleep = all(map(is_asleep, threads))
        earlier, last = last, sum(map(_processor_time, threads))
        if asleep and last == earlier:
            return True
    return False


def belongings() -> list[Any]:
    """What only the other threads hold.

    A fork drops it at once unless this list is kept, and its finalisers would then remove
    temporary files, write buffers a second time and roll back databases.
    """
    kinds = (threading.local, contextvars.Context)
    found = [one for one in gc.get_objects() if issubclass(type(one), kinds)] if _others() else []
    return [found, gc.get_referents(*gc.get_referents(*found))]
