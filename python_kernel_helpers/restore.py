"""Takes the live kernel back to one of its snapshots, wholly or not at all."""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import time
from collections.abc import Iterator
from multiprocessing import Pipe
from typing import Any

from IPython.core.getipython import get_ipython

from .restore_arrays import Buffers
from .restore_memory import Memory
from .restore_settings import PROBES, SETTINGS, get_setting, put_setting
from .scratch_copy import variables
from .scratch_fork import uncollected, unwarned
from .scratch_processes import kill_family, waiting_since
from .scratch_wire import Channel, Message, dial
from .snapshot_history import history
from .snapshots import take

_HANG_SECONDS = 1.5
_LONGEST_SECONDS = 120
_shell: Any = get_ipython()


class Gone(Exception):
    """The snapshot was evicted, or belongs to a kernel that has restarted."""


class NoFork(Exception):
    """Its variables were saved one by one, so what they shared is lost."""


class _LeaveOut(Exception):
    """Carries a variable's name, and why it cannot be brought back."""


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        # Pickled by name alone, it would be whatever has that name now.
        if module == "__main__":
            raise TypeError(f"it is known only by its name, {name}")
        return super().find_class(module, name)


def _keeper() -> Any:
    keeper = getattr(_shell, "_muse_keeper", None)
    if not keeper or keeper.process.poll() is not None:
        raise Gone
    return keeper


@contextlib.contextmanager
def _worker(snapshot: str) -> Iterator[tuple[Channel, int, Message]]:
    """A fork of the snapshot, its process id, and what the keeper says of the snapshot."""
    with dial(_keeper().address, {"kind": "lend", "snapshot": snapshot}) as lease:
        answer = lease.receive()
        if not answer:
            raise Gone
        if not answer["forked"]:
            raise NoFork
        ours, theirs = Pipe()
        with Channel(ours) as channel:
            with theirs, open(os.devnull, "wb") as output:
                lease.hand(b"f", theirs.fileno(), output.fileno())
            if not (started := channel.receive()):
                raise Gone
            try:
                yield channel, started["pid"], answer["public"]
            except KeyboardInterrupt:
                # It may be stuck in a variable's code, and would not see the kernel hang up.
                kill_family(started["pid"])
                raise


def _pickled(channel: Channel, pid: int) -> Message:
    """Waits for the worker, which a variable's own code can crash or hang."""
    message: Message | None = {}
    while message is not None and "names" not in message:
        name, began = message.get("copying"), time.monotonic()
        ticks, still = None, began
        while not channel.connection.poll(0.1):
            if (now := waiting_since(pid)) is None or now != ticks:
                ticks, still = now, time.monotonic()
            if time.monotonic() > min(still + _HANG_SECONDS, began + _LONGEST_SECONDS):
                kill_family(pid)
        message = channel.receive()
    if message is None:
        raise _LeaveOut(name, "copying it hung or crashed") if name else Gone()
    return message


def _bind(values: Message) -> None:
    """Names that IPython provides, such as `open`, get their own meaning back."""
    namespace, hidden = _shell.user_ns, _shell.user_ns_hidden
    for name in variables(_shell):
        del namespace[name]
        if name in hidden:
            namespace[name] = hidden[name]
    namespace.update(values)


def _load(snapshot: str, before: Message, problems: Message) -> tuple[Message, Message]:
    """Binds the snapshot's variables, and returns its settings and its description."""
    with _worker(snapshot) as (channel, pid, public):
        channel.send({"restore": list(problems)})
        with contextlib.closing(Memory(channel, pid)) as memory:
            Buffers.current = Buffers(before.values())
            Buffers.current.memory = memory
            try:
                pickled = _pickled(channel, pid)
                problems.update(pickled["problems"])
                unpickler = _Unpickler(io.BytesIO(channel.connection.recv_bytes()))
                return _unpickle(unpickler, pickled["names"]), public
            finally:
                del Buffers.current


def _unpickle(unpickler: _Unpickler, names: list[str]) -> Message:
    settings: Message = {}
    _bind({})
    for name in names:
        try:
            (settings if name in SETTINGS else _shell.user_ns)[name] = unpickler.load()
        except (ConnectionError, MemoryError):
            raise
        except Exception as error:
            raise _LeaveOut(name, f"{error}"[:200] or type(error).__name__) from None
    return settings


def prepare(snapshot: str) -> None:
    """Keeps the state that is about to be left, and not at the cost of the one to go back to."""
    _keeper().ask({"kind": "mark", "snapshot": snapshot, "mark": "rewind"})
    take("rewind")


def restore(snapshot: str) -> list[Message]:
    """Returns what could not be brought back."""
    before, ran = variables(_shell), history().ran
    earlier: Message = {}
    problems: Message = {}
    # Loading makes many objects and no garbage.
    with unwarned(), uncollected():
        for name in SETTINGS:
            # The working folder may have been deleted.
            with contextlib.suppress(OSError):
                earlier[name] = get_setting(name)
        try:
            while True:
                try:
                    settings, public = _load(snapshot, before, problems)
                    break
                except _LeaveOut as error:
                    problems[error.args[0]] = error.args[1]
            for name, value in {PROBES: None, **settings}.items():
                put_setting(name, value)
            history().ran = public["history"]
        except BaseException as error:
            _bind(before)
            history().ran = ran
            for name, value in earlier.items():
                put_setting(name, value)
            if isinstance(error, (ConnectionError, EOFError)):
                raise Gone from None
            raise
    _shell._muse_keeper.latest = None
    # While the next cell runs, checks use the newest snapshot, which must not show what was left.
    with contextlib.suppress(OSError, EOFError):
        _shell._muse_keeper.ask({"kind": "renew", "snapshot": snapshot})
    return [{"name": name, "reason": why} for name, why in problems.items() if name != PROBES]
