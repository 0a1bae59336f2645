"""The keeper: a small process beside a kernel, which owns its snapshots and answers for them.

It shares nothing with the kernel, so it answers while that is busy. When the kernel ends, however
it ends, the keeper ends every snapshot and worker and removes its folder.
"""

from __future__ import annotations

import contextlib
import json
import os
import queue
import signal
import sys
import threading
from multiprocessing import AuthenticationError
from multiprocessing.connection import Listener, answer_challenge, deliver_challenge
from typing import Any

from . import scratch_linux as linux
from .scratch_confine import try_out
from .scratch_jobs import Call, Cancelled, Job
from .scratch_processes import kill_children, kill_family, read, remove_folder
from .scratch_requests import KINDS, Requests
from .scratch_store import Gone, Snapshot, Store
from .scratch_wire import LINUX, Channel, Message

_WATCH_SECONDS = 0.2


def _in_thread(work: Any, *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


class _Keeper:
    def __init__(self, settings: Message) -> None:
        self.store = Store(settings["kernel"], settings["budget"])
        self._requests = Requests(settings, self.store)
        self._key = settings["keeper"]["key"].encode()

    def listen(self, listener: Listener) -> None:
        while True:
            with contextlib.suppress(OSError):
                _in_thread(self._greet, Channel(listener.accept()))

    def _greet(self, channel: Channel) -> None:
        try:
            deliver_challenge(channel.connection, self._key)
            answer_challenge(channel.connection, self._key)
        except (AuthenticationError, EOFError, OSError):
            return
        request = channel.receive() or {}
        if request.get("kind") == "join" and request["job"] in Job.waiting:
            Job.waiting[request["job"]].join(channel)
        elif request.get("kind") == "hold":
            state = request["state"]
            snapshot = Snapshot(request["public"], state, None if "saved" in state else channel)
            # The answer goes first on this channel, since a frozen process reads it itself.
            with self.store.lock:
                self.store.add(snapshot)
                channel.send({"type": "end", "result": self._requests.describe(snapshot)})
        elif request.get("kind") == "lend":
            self._lend(request["snapshot"], channel)
        else:
            self._answer(request, channel)

    def _lend(self, name: str, channel: Channel) -> None:
        """The kernel gets a worker of its own, and the snapshot is kept until it hangs up."""
        using = self.store.using(name, checking=False)
        with contextlib.suppress(Gone, OSError), channel, using as snapshot:
            channel.send({"public": snapshot.public, "forked": bool(snapshot.channel)})
            with contextlib.ExitStack() as closing:
                for number in (numbers := channel.take()[1]):
                    closing.callback(os.close, number)
                if snapshot.channel and numbers:
                    snapshot.channel.hand(b"f", *numbers)
            channel.receive()

    def _answer(self, request: Message, channel: Channel) -> None:
        # A reader that is slow must not hold up the watch over a worker's limits.
        outbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        call = Call(request, outbox.put)

        def send() -> None:
            with contextlib.suppress(OSError, EOFError), channel:
                while not channel.connection.poll():
                    with contextlib.suppress(queue.Empty):
                        if (event := outbox.get(timeout=0.05)) is None:
                            break
                        channel.send(event)
            call.cancelled.set()

        _in_thread(send)
        try:
            if request.get("kind") not in KINDS:
                raise ValueError(f"unknown request {request.get('kind')!r}")
            call.send({"type": "end", "result": getattr(self._requests, request["kind"])(call)})
        except (Gone, Cancelled):
            call.send({"type": "failed", "gone": True})
        except Exception as error:
            call.send({"type": "failed", "message": f"{type(error).__name__}: {error}"})
        finally:
            outbox.put(None)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _await_end(ended: threading.Event) -> None:
    os.read(0, 1)
    ended.set()


def main(settings: Message) -> None:
    folder, pointer = settings["folder"], settings["pointer"]
    address = json.dumps(settings["keeper"])
    ended = threading.Event()
    try:
        trials = os.path.join(folder, "trials")
        settings.update(try_out(trials, settings["strongest"]))
        remove_folder(trials)
        settings["protected"].append(os.getpid())
        if LINUX:
            linux.adopt_orphans()
        for name in ("SIGTERM", "SIGHUP", "SIGINT"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), lambda *_: sys.exit())
        keeper = _Keeper(settings)
        _in_thread(keeper.listen, Listener(settings["keeper"]["address"], backlog=64))
        with contextlib.suppress(OSError, TypeError), open(pointer, "w", opener=_private) as file:
            file.write(address)
        print("ready", flush=True)
        _in_thread(_await_end, ended)
        # A process that the kernel forked may keep the pipe open after the kernel has died.
        parent = os.getppid()
        evicted = False
        # Snapshots share pages, so several may have to go before any memory is free.
        while not ended.wait(_WATCH_SECONDS / (5 if evicted else 1)) and os.getppid() == parent:
            evicted = keeper.store.trim()
    finally:
        try:
            if pointer and read(pointer) == address:
                os.remove(pointer)
            for pid in Job.running():
                kill_family(pid)
            kill_children()
            remove_folder(folder)
        finally:
            os._exit(0)
