"""Has a snapshot fork a worker, and keeps one waiting for a check that the user is choosing."""

from __future__ import annotations

import os
import select
import threading
from multiprocessing import Pipe

from .scratch_store import Gone, Snapshot
from .scratch_wire import Channel

_WAIT_SECONDS = 60
# The line to a worker, and the pipe that it prints to.
Worker = tuple[Channel, int]


def _fork(snapshot: Snapshot, order: bytes) -> Worker:
    assert snapshot.channel
    (ours, theirs), (raw, output) = Pipe(), os.pipe()
    try:
        with theirs:
            snapshot.channel.hand(order, theirs.fileno(), output)
    except BrokenPipeError:
        os.close(raw)
        raise Gone from None
    finally:
        os.close(output)
    return Channel(ours), raw


def _has_ended(worker: Worker) -> bool:
    waiting = select.poll()
    waiting.register(worker[1], select.POLLHUP)
    return bool(waiting.poll(0))


def _dismiss(worker: Worker | None) -> None:
    if worker:
        worker[0].close()
        os.close(worker[1])


class Spare:
    """At most one worker. It is confined only with its job, and so sees no outdated file."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._worker: Worker | None = None

    def _swap(self, snapshot: Snapshot | None, worker: Worker | None) -> Worker | None:
        earlier, self._snapshot, self._worker = self._worker, snapshot, worker
        return earlier

    def expect(self, snapshot: Snapshot) -> None:
        worker = _fork(snapshot, b"s")
        with self._lock:
            _dismiss(self._swap(snapshot, worker))
        timer = threading.Timer(_WAIT_SECONDS, self._give_up, [worker])
        timer.daemon = True
        timer.start()

    def _give_up(self, worker: Worker) -> None:
        with self._lock:
            if self._worker is worker:
                _dismiss(self._swap(None, None))

    def take(self, snapshot: Snapshot) -> Worker:
        """The one that waits, if it is of this snapshot, and else a new one."""
        with self._lock:
            worker = self._swap(None, None) if self._snapshot is snapshot else None
        if worker and not _has_ended(worker):
            return worker
        _dismiss(worker)
        return _fork(snapshot, b"f")


spare = Spare()
