"""Forks a process that holds a notebook's variables, and cuts the child's ties to it."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import gc
import mmap
import os
import random
import signal
import stat
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from . import scratch_linux as linux
from .scratch_processes import read, thread_names
from .scratch_threads import belongings, come_to_rest
from .scratch_wire import LINUX

_IGNORE = ("ignore", None, Warning, None, 0)
_COPIED_MAPPINGS = 64 * 2**20
_SMALL_MAPPING = 2**16
_GPUS = ("/dev/nvidia-uvm", "/dev/kfd", "/dev/dxg", "/dev/accel")
_MAP_FIXED = 0x10
_THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "RAYON", "NUMBA")
ONE_THREAD = {
    **{f"{library}_NUM_THREADS": "1" for library in _THREAD_COUNTS},
    **dict.fromkeys(("VECLIB_MAXIMUM_THREADS", "POLARS_MAX_THREADS", "LOKY_MAX_CPU_COUNT"), "1"),
    "JOBLIB_MULTIPROCESSING": "0",
}
_PAUSE = "omp_pause_resource_all"
_THREADED = ("gomp", "omp", "iomp", "openblas", "scipy_openblas", "mkl_rt", "_lightgbm")
_THREAD_SETTERS = (
    "omp_set_num_threads",
    "MKL_Set_Num_Threads",
    "LGBM_SetMaxThreads",
    *(f"{a}openblas_set_num_threads{b}" for a in ("", "scipy_") for b in ("", "64_")),
)
_inherited: list[Any] = []


def _mappings(*words: str) -> list[list[str]]:
    """The fields of those of this process's mappings that mention any of the words."""
    text, lines = read("/proc/self/maps"), set()
    for word in words:
        end = 0
        while (place := text.find(word, end)) >= 0:
            end = text.index("\n", place)
            lines.add(text[text.rfind("\n", 0, place) + 1 : end])
    return [[*line.split(None, 5), ""][:6] for line in lines]


@functools.lru_cache(maxsize=1)
def _thread_controls(modules: int) -> dict[str, list[Any]]:
    """The loaded libraries' functions by name. Finding them is slow, and imports bring new ones."""
    found: dict[str, list[Any]] = {name: [] for name in (_PAUSE, *_THREAD_SETTERS)}
    for path in {fields[5] for fields in _mappings(*(f"/lib{name}" for name in _THREADED))}:
        with contextlib.suppress(OSError):
            library = ctypes.CDLL(path, mode=os.RTLD_NOLOAD)
            for name in found:
                if hasattr(library, name) and (name != _PAUSE or "/libgomp" in path):
                    found[name].append(getattr(library, name))
    return found


def can_fork() -> bool:
    """A forked process cannot use its parent's GPU, nor many of macOS's libraries."""
    if not LINUX:
        return False
    with os.scandir("/proc/self/fd") as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if os.readlink(entry.path).startswith(_GPUS):
                    return False
    return come_to_rest()


def stuck_libraries() -> list[str]:
    """Those that would wait for ever, in a fork, for threads that were left behind."""
    names = thread_names() if "polars" in sys.modules else []
    started = any(name.startswith(("polars", "rayon", "async-exec")) for name in names)
    return ["polars"] if started else []


def pause_threads() -> None:
    """GNU OpenMP hangs in a fork unless its threads are ended first. It restarts them on demand."""
    for pause in _thread_controls(len(sys.modules))[_PAUSE]:
        pause(1)


@contextlib.contextmanager
def unwarned() -> Iterator[None]:
    """`catch_warnings` would make Python forget which warnings it has already shown."""
    filters: Any = warnings.filters
    filters.insert(0, _IGNORE)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):
            filters.remove(_IGNORE)


@contextlib.contextmanager
def _unheard() -> Iterator[None]:
    """Native libraries complain of a fork on standard error, which the kernel shows in a cell."""
    errors = os.dup(2)
    try:
        with open(os.devnull, "wb") as null:
            os.dup2(null.fileno(), 2)
        yield
    finally:
        os.dup2(errors, 2)
        os.close(errors)


@contextlib.contextmanager
def uncollected() -> Iterator[None]:
    """Python runs the libraries' fork hooks in the child first, which could start a collection."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def fork() -> int:
    """The child has its parent's random state and a process group of its own."""
    state, held = random.getstate(), belongings()
    with unwarned(), _unheard(), uncollected():
        if not come_to_rest():
            raise BlockingIOError("Another thread is at work.")
        if (pid := os.fork()) == 0:
            _inherited.append(held)
            # A session of its own would get as much processor time as the kernel's, however nice.
            os.setpgid(0, 0)
            # Collecting would copy every page, and run the finalisers of what the parent uses.
            gc.freeze()
            random.setstate(state)
    return pid


def detach(keep: int) -> None:
    """Afterwards nothing that was inherited leads to the parent's sockets, files or memory."""
    signal.set_wakeup_fd(-1)
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    sys.settrace(None)
    sys.setprofile(None)
    _unshare_memory()
    reopen_files(keep)
    linux.libc().fflush(None)
    probes = sys.modules.get(f"{__package__}.probe_report")
    if probes:
        probes.Report.current = None


def reopen_files(*keep: int) -> None:
    """Files become read-only, each with an offset of its own, and the rest lead nowhere.

    Nothing is closed, since the objects that own these numbers would then use another's file.
    """
    null = os.open(os.devnull, os.O_RDWR)
    for number in {*map(int, os.listdir("/proc/self/fd"))} - {null, *keep}:
        try:
            regular = stat.S_ISREG(os.fstat(number).st_mode)
        except OSError:
            continue
        source = null
        if regular and number > 2:
            with contextlib.suppress(OSError):
                source = os.open(f"/proc/self/fd/{number}", os.O_RDONLY)
                os.lseek(source, os.lseek(number, 0, os.SEEK_CUR), os.SEEK_SET)
        os.dup2(source, number, inheritable=number <= 2)
        if source != null:
            os.close(source)
    os.close(null)


def _unshare_memory() -> None:
    """The kernel waits for this, so little is copied. The rest is protected from writes."""
    spare = _COPIED_MAPPINGS
    for span, _, offset, _, _, path in _mappings(" rw-s ", " rwxs "):
        first, last = span.split("-")
        start, size = int(first, 16), int(last, 16) - int(first, 16)
        regular = os.path.isfile(path)
        if not regular and (os.path.exists(path) or path.startswith(("anon_inode", "socket"))):
            linux.call("munmap", start, size)
            continue
        access, private = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _MAP_FIXED
        # Locks and a database's index are small, and must not follow the parent's.
        large = size > max(spare, _SMALL_MAPPING)
        if regular and large:
            with open(path, "rb") as file:
                linux.call("mmap", start, size, access, private, file.fileno(), int(offset, 16))
            continue
        if large:
            linux.call("mprotect", start, size, mmap.PROT_READ)
            continue
        spare -= size
        # Reading past the end of a mapped file would kill this process.
        length = min(size, max(0, os.path.getsize(path) - int(offset, 16))) if regular else size
        content = ctypes.string_at(start, length)
        linux.call("mmap", start, size, access, private | mmap.MAP_ANONYMOUS, -1, 0)
        ctypes.memmove(start, content, length)


def drop_freed_memory() -> None:
    """Otherwise a frozen fork keeps what was in each free page that its parent uses again."""
    # Only the GNU C library has this.
    with contextlib.suppress(AttributeError):
        linux.libc().malloc_trim(ctypes.c_size_t(0))


def use_one_thread() -> None:
    """For libraries that are loaded already. Their pools of threads and processes are gone."""
    os.environ.update(ONE_THREAD)
    for name in _THREAD_SETTERS:
        for setter in _thread_controls(len(sys.modules))[name]:
            setter(1)
    if parallel := sys.modules.get("joblib.parallel"):
        sequential = parallel.BACKENDS["sequential"]
        parallel.BACKENDS.update(loky=sequential, multiprocessing=sequential)
    if arrow := sys.modules.get("pyarrow"):
        arrow.set_cpu_count(1)
    _revive_executors()


def _revive_executors() -> None:
    executor: Any = ThreadPoolExecutor
    submit = executor.submit

    def submit_afresh(self: Any, /, *arguments: Any, **options: Any) -> Any:
        if self._threads and not any(thread.is_alive() for thread in self._threads):
            stopped = self._shutdown
            executor.__init__(self, 1, "", *_initializer(self))
            self._shutdown = stopped
        return submit(self, *arguments, **options)

    executor.submit = submit_afresh


def _initializer(executor: Any) -> tuple[Any, Any]:
    return getattr(executor, "_initializer", None), getattr(executor, "_initargs", ())
