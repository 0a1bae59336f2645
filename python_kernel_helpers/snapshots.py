"""Takes snapshots of the live kernel, and starts the keeper that owns them."""

from __future__ import annotations

import atexit
import contextlib
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.getipython import get_ipython

from .scratch_confine import LEVELS
from .scratch_copy import save, variables
from .scratch_fork import can_fork, detach, drop_freed_memory, fork, pause_threads, unwarned
from .scratch_processes import kill_family, remove_folder, room
from .scratch_wire import LINUX, POINTER, WINDOWS, Channel, Message, dial, launch
from .scratch_worker import describe, hold
from .snapshot_history import history

_ROUTES = ("fork", "spawn", "copy")
# Without fork, a snapshot holds up the kernel while it is written. The rest waits until needed.
_COPIED_UNASKED = 256 * 2**20
_COPYING_SECONDS = 0.5
_FORK_SECONDS = 20
_LONGEST_SOCKET_FOLDER = 70
_shell: Any = get_ipython()


def _choice(name: str, choices: tuple[str, ...]) -> str:
    value = os.environ.get(name) or choices[0]
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(choices)}.")
    return value


def _megabytes(name: str) -> int | None:
    value = os.environ.get(name)
    if value and not value.isdigit():
        raise ValueError(f"{name} is {value!r}, but must be a whole number of megabytes.")
    return int(value) * 2**20 if value else None


def _budget() -> int | None:
    """The administrator's limit, which the user's variable can only lower."""
    given = map(_megabytes, ("KERNEL_MUSE_SNAPSHOT_MEMORY_MB", "MUSE_SNAPSHOT_MEMORY_MB"))
    return min((size for size in given if size is not None), default=None)


def _view() -> Message:
    """The notebook's folder, or the one that a cell has moved to if that lies outside it."""
    root = Path(_shell.starting_dir).resolve()
    with contextlib.suppress(OSError):
        root = root if Path.cwd().is_relative_to(root) else Path.cwd()
    return {"root": str(root), "at": str(root), "layers": []}


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds an interrupt back until the end.

    A fork's hooks would print and swallow it, and a child that got it would go on as the kernel.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    came: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: came.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL if handler is None else handler)
        if came:
            signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def _between_cells() -> Iterator[None]:
    """An interrupt here was meant for the person's cells, so those that wait do not run."""
    try:
        yield
    except KeyboardInterrupt:
        subshell = _shell.kernel.get_parent().get("header", {}).get("subshell_id")
        _shell.kernel._abort_queues(*([subshell] if subshell else []))


class _Keeper:
    """The kernel's side of the keeper."""

    def __init__(self) -> None:
        self.route = _choice("MUSE_SCRATCH_ROUTE", _ROUTES)
        settings: Message = {
            "strongest": _choice("MUSE_SCRATCH_ISOLATION", LEVELS),
            "budget": _budget(),
            "memory": _megabytes("MUSE_SCRATCH_MEMORY_MB"),
        }
        short = WINDOWS or len(tempfile.gettempdir()) <= _LONGEST_SOCKET_FOLDER
        folder = tempfile.mkdtemp(prefix="muse-scratch-", dir=None if short else "/tmp")
        self.folder = os.path.realpath(folder)
        self.busy = Path(self.folder, "busy")
        pipe = rf"\\.\pipe\{os.path.basename(folder)}"
        socket = os.path.join(folder, "socket")
        self.address = {"address": pipe if WINDOWS else socket, "key": secrets.token_hex(16)}
        self.latest: tuple[Any, str] | None = None
        self.frozen: list[int] = []
        try:
            self.process = self._launch(settings)
        except BaseException:
            remove_folder(self.folder)
            raise
        atexit.register(self.stop)

    def _launch(self, settings: Message) -> subprocess.Popen[bytes]:
        package = Path(self.folder, "code", str(__package__))
        package.mkdir(parents=True)
        for name, module in list(sys.modules.items()):
            if name.startswith(f"{__package__}.") and hasattr(module, "__source__"):
                (package / f"{name.partition('.')[2]}.py").write_bytes(module.__source__.encode())
        (package / "__init__.py").write_bytes((package / "runtime.py").read_bytes())
        connection = getattr(_shell.kernel.parent, "abs_connection_file", None)
        start = os.path.realpath(_shell.starting_dir)
        view = {"root": start, "at": start, "layers": []}
        family = [os.getpid(), os.getppid(), *([] if WINDOWS else [os.getpgrp()])]
        settings.update(
            folder=self.folder,
            code=str(package.parent),
            busy=str(self.busy),
            keeper=self.address,
            pointer=connection and connection + POINTER,
            kernel=os.getpid(),
            protected=[pid for pid in family if pid],
            fork=self.route != "copy",
            spawn=self.route != "fork",
            fresh={**describe(_shell, view), "cwd": start, "names": []},
        )
        flags = ("-S",) if LINUX else ()
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "cwd": package.anchor}
        process = launch(settings["code"], "scratch_keeper", settings, *flags, **streams)
        assert process.stdout
        said = []
        with process.stdout:
            for line in process.stdout:
                if line.strip() == b"ready":
                    return process
                said.append(line.decode(errors="replace").strip())
        process.wait()
        raise OSError(f"The process that keeps snapshots did not start. {''.join(said[-1:])}")

    def stop(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self.process.stdin.write(b"q")
            self.process.wait(2)

    def ask(self, request: Message) -> Any:
        with dial(self.address, request) as channel:
            return (channel.receive() or {}).get("result")

    def reap(self) -> None:
        for pid in list(self.frozen):
            with contextlib.suppress(ChildProcessError):
                if os.waitpid(pid, os.WNOHANG)[0] == 0:
                    continue
            self.frozen.remove(pid)

    def freeze(self, request: Message) -> Any:
        """Returns what the keeper answered, or None if the fork did not come to life."""
        pause_threads()
        ours, theirs = Pipe(duplex=False)
        with theirs, _uninterrupted():
            pid = fork() or self._frozen(request, theirs)
            self.frozen.append(pid)
        with Channel(ours) as child:
            answer = child.receive() if ours.poll(_FORK_SECONDS) else None
        if not answer:
            kill_family(pid)
        return answer and answer["result"]

    def _frozen(self, request: Message, parent: Any) -> NoReturn:
        try:
            detach(keep=parent.fileno())
            request["state"]["pid"] = os.getpid()
            channel = dial(self.address, request)
            with Channel(parent) as kernel:
                kernel.send(channel.receive() or {})
            drop_freed_memory()
            if not hold(_shell, channel):
                remove_folder(self.folder)
        finally:
            os._exit(1)


def _keeper() -> _Keeper:
    """It is kept on the shell, since two pages may each load this module."""
    keeper: _Keeper | None = getattr(_shell, "_muse_keeper", None)
    if keeper is None or keeper.process.poll() is not None:
        if keeper:
            remove_folder(keeper.folder)
        frozen = keeper.frozen if keeper else []
        keeper = _shell._muse_keeper = _Keeper()
        keeper.frozen = frozen
        history().on_cell = _on_cell
    keeper.reap()
    return keeper


def _on_cell(running: bool) -> None:
    # Nothing here may disturb the user's cell.
    with contextlib.suppress(Exception):
        if running:
            _shell._muse_keeper.busy.touch()
            return
        _shell._muse_keeper.busy.unlink(missing_ok=True)
        if _scored() and threading.current_thread() is threading.main_thread():
            with _between_cells():
                take()


def _scored() -> bool:
    """Whether the probes saw a metric in the latest cell."""
    taken, ran = getattr(getattr(_shell, "_muse_probes", None), "taken", None), history().ran
    last = taken[-1] if taken and ran else None
    return bool(last and last["hash"] == ran[-1]["hash"] and "metrics" in last["measurement"])


def _fingerprint() -> Any:
    """A widget or a thread can rebind a variable while no cell runs."""
    return len(history().ran), [(name, id(value)) for name, value in variables(_shell).items()]


def start() -> None:
    _keeper()


def taken() -> Any:
    """It starts no keeper, since looking changes nothing."""
    return _keeper().ask({"kind": "list"})["snapshots"] if hasattr(_shell, "_muse_keeper") else []


def mark() -> None:
    with _between_cells():
        take("stage")


def take(mark: str | None = None) -> Any:
    """The snapshot of the variables as they are now, which may have been taken earlier."""
    keeper, fingerprint = _keeper(), _fingerprint()
    if keeper.latest and keeper.latest[0] == fingerprint:
        for snapshot in taken():
            if snapshot["id"] == keeper.latest[1]:
                if mark:
                    keeper.ask({"kind": "mark", "snapshot": snapshot["id"], "mark": mark})
                return snapshot
    name = secrets.token_hex(8)
    public = {"id": name, "takenAt": time.time() * 1000, "history": history().ran, "rebuilt": False}
    state = {**describe(_shell, _view()), "scored": _scored()}
    state.update({mark: time.time()} if mark else {})
    request = {"kind": "hold", "public": public, "state": state}
    snapshot = None
    if keeper.route != "copy" and can_fork():
        with contextlib.suppress(OSError):
            snapshot = keeper.freeze(request)
    if not snapshot:
        folder = state["folder"] = os.path.join(keeper.folder, name)
        with unwarned():
            state["saved"] = save(
                variables(_shell), state["names"], folder, _COPIED_UNASKED, seconds=_COPYING_SECONDS
            )
        snapshot = keeper.ask(request)
    keeper.latest = fingerprint, name
    return snapshot


def supply(snapshot: str, names: list[str]) -> None:
    """Saves large variables for a snapshot that is no fork, if they are still as it shows them."""
    keeper = _keeper()
    if keeper.latest == (_fingerprint(), snapshot):
        folder = os.path.join(keeper.folder, snapshot, secrets.token_hex(4))
        with unwarned():
            saved = save(variables(_shell), names, folder, room()[1] / 2)
        keeper.ask({"kind": "supply", "snapshot": snapshot, "saved": saved})
