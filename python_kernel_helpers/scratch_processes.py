"""Finds, measures, pauses and ends processes. What a platform cannot tell counts as nothing."""

from __future__ import annotations

import contextlib
import glob
import math
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Collection
from typing import Any

from .scratch_wire import LINUX, WINDOWS


def read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read()
    except OSError:
        return ""


def _field(path: str, name: str, unit: int = 1024) -> int:
    found = re.search(rf"^{name}:?\s+(\d+)", read(path), re.M)
    return int(found[1]) * unit if found else 0


def _stat(pid: int | str) -> list[str]:
    """From the state on."""
    return read(f"/proc/{pid}/stat").rpartition(")")[2].split()


def is_asleep(thread: int) -> bool:
    """A thread of this process. One that has ended counts too."""
    return _stat(f"self/task/{thread}")[:1] in (["S"], [])


def children(pid: int) -> list[int]:
    lists = glob.glob(f"/proc/{pid}/task/*/children")
    if lists or not os.path.exists(f"/proc/{pid}"):
        return [int(child) for path in lists for child in read(path).split()]
    others = filter(str.isdigit, os.listdir("/proc"))
    return [int(other) for other in others if _stat(other)[1:2] == [str(pid)]]


def family(pid: int) -> list[int]:
    return [pid, *(member for child in children(pid) for member in family(child))]


def _send(number: int, pids: Collection[int]) -> None:
    for pid in pids:
        with contextlib.suppress(OSError):
            os.kill(pid, number)


def fills_cores(pid: int) -> bool:
    """Whether it has several threads at work, and one for each core that it may use."""
    threads = glob.glob(f"/proc/{pid}/task/*")
    working = sum(_stat(path.removeprefix("/proc/"))[:1] == ["R"] for path in threads)
    with contextlib.suppress(ProcessLookupError):
        return working > 1 and working >= len(os.sched_getaffinity(pid))
    return False


def pause_family(pid: int, seconds: float) -> None:
    members = family(pid)
    _send(signal.SIGSTOP, members)
    time.sleep(seconds)
    _send(signal.SIGCONT, members)


def kill_family(pid: int) -> None:
    if WINDOWS:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        return
    _send(signal.SIGKILL, [*family(pid), -pid])


def kill_children(spare: Collection[int] = ()) -> None:
    """In a process that adopts orphans, this ends whatever its workers left running."""
    while strays := [child for child in children(os.getpid()) if child not in spare]:
        for stray in strays:
            kill_family(stray)
            with contextlib.suppress(ChildProcessError):
                os.waitpid(stray, 0)


def remove_folder(folder: str) -> None:
    """Also what an overlay or a cell made unreadable, and what a dying process still writes."""
    for _ in range(20):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.lexists(folder):
            return
        for parent, folders, _files in os.walk(folder):
            for path in (os.path.join(parent, name) for name in folders):
                with contextlib.suppress(OSError):
                    if not os.path.islink(path):
                        os.chmod(path, 0o700)
        time.sleep(0.01)


def _psutil() -> Any:
    """For platforms without /proc. ipykernel depends on it."""
    try:
        return None if LINUX else __import__("psutil")
    except ImportError:
        return None


def used_memory(pid: int) -> int:
    """Cheap to read, and it counts shared pages in full."""
    if psutil := _psutil():
        with contextlib.suppress(psutil.Error):
            return int(psutil.Process(pid).memory_info().rss)
    return _field(f"/proc/{pid}/status", "RssAnon")


def memory_share(pid: int) -> int:
    """Shared pages are split among the processes that hold them."""
    path = f"/proc/{pid}/smaps_rollup"
    return _field(path, "Pss_Anon") or _field(path, "Pss")


def own_memory(pid: int) -> int:
    """With the pages that it has copied from its parent, as merely reading Python objects does."""
    return _field(f"/proc/{pid}/smaps_rollup", "Private_Dirty")


def reserved_memory() -> int:
    return _field("/proc/self/status", "VmData")


def allowed_memory() -> float:
    """How much more this process may reserve under `ulimit`."""
    if not LINUX:
        return math.inf
    import resource

    caps = {"VmSize": resource.RLIMIT_AS, "VmData": resource.RLIMIT_DATA}
    limits = {name: resource.getrlimit(cap)[0] for name, cap in caps.items()}
    left = [most - _field("/proc/self/status", name) for name, most in limits.items() if most >= 0]
    return min(left, default=math.inf)


def room(proc: str = "/proc", cgroups: str = "/sys/fs/cgroup") -> tuple[int, int]:
    """All the memory that this process may use, and how much of it is free."""
    total, free = _machine_room(proc, cgroups)
    # JupyterHub announces a user's share, which it may enforce in ways that cannot be seen here.
    if (share := os.environ.get("MEM_LIMIT", "")).isdigit() and 0 < int(share) < total:
        used = sum(memory_share(pid) or used_memory(pid) for pid in (os.getpid(), os.getppid()))
        return int(share), min(free, int(share) - used)
    return total, free


def _machine_room(proc: str, cgroups: str) -> tuple[int, int]:
    if psutil := _psutil():
        return psutil.virtual_memory().total, psutil.virtual_memory().available
    total, free = (
        _field(f"{proc}/meminfo", name) or 2**33 for name in ("MemTotal", "MemAvailable")
    )
    for line in read(f"{proc}/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers == "":
            root, names = cgroups, ("max", "current", "")
        elif "memory" in controllers.split(","):
            root, names = f"{cgroups}/memory", ("limit_in_bytes", "usage_in_bytes", "total_")
        else:
            continue
        # Any ancestor may set a limit, and a container sees its own group as the root.
        parts = path.rstrip("/").split("/")
        for group in (root + "/".join(parts[: depth + 1]) for depth in range(len(parts))):
            limit = read(f"{group}/memory.{names[0]}").strip()
            if limit.isdigit() and int(limit) < 2**60:
                cache = sum(
                    _field(f"{group}/memory.stat", f"{names[2]}{state}_file", 1)
                    for state in ("active", "inactive")
                )
                used = int(read(f"{group}/memory.{names[1]}") or 0) - cache
                total, free = min(total, int(limit)), min(free, int(limit) - used)
    return total, free


def thread_names() -> list[str]:
    return [read(path).strip() for path in glob.glob("/proc/self/task/*/comm")]


def waiting_since(pid: int) -> int | None:
    """If every thread waits for a lock, the processor time used so far. Otherwise None."""
    waits = [read(path) for path in glob.glob(f"/proc/{pid}/task/*/wchan")]
    if not waits or not all("futex" in wait for wait in waits) or children(pid):
        return None
    return sum(map(int, _stat(pid)[11:13]))
