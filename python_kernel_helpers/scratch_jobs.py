"""Starts a worker for a request, and watches it against its limits."""

from __future__ import annotations

import codecs
import contextlib
import os
import queue
import secrets
import select
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

from .masking import masker, names_secret
from .scratch_fork import ONE_THREAD
from .scratch_outputs import Outputs
from .scratch_processes import (
    family,
    fills_cores,
    kill_children,
    kill_family,
    own_memory,
    pause_family,
    used_memory,
    waiting_since,
)
from .scratch_spare import spare
from .scratch_store import Gone, Snapshot, spare_memory
from .scratch_wire import END_OF_PRINTS, Channel, Message, launch

_TICK = 0.05
_PAUSE = 3 * _TICK
_TICKS_FOR_LAST_WORDS = 40
_START_SECONDS = 120
_HANG_SECONDS = 1.5
_LEAST_MEMORY = 64 * 2**20
# A worker dies with the thread that started it, so one lasting thread starts them all.
_starter = ThreadPoolExecutor(1)
_spawned: set[int] = set()


class Cancelled(Exception):
    pass


class Hung(Exception):
    """A forked worker waits for a thread that its parent had and it has not."""


class Call:
    """A request, and the way back to whoever made it."""

    def __init__(self, request: Message, send: Callable[[Message], None]) -> None:
        self.request, self.send = request, send
        self.cancelled = threading.Event()


class Job:
    """One worker. `results` has one entry for each cell that ended, the last maybe not well."""

    waiting: ClassVar[dict[str, Job]] = {}

    def __init__(self, call: Call, settings: Message, state: Message, parent: Snapshot | None):
        self.id = secrets.token_hex(6)
        # Under Landlock a process can write only within the folder of the one that it came from.
        home = (parent and parent.folder) or settings["folder"]
        self.private = os.path.join(home, self.id)
        self.channel: Channel | None = None
        self.copying: str | None = None
        self.results: list[Message] = []
        self._call, self._settings, self._state, self._parent = call, settings, state, parent
        self._inbox: queue.Queue[Message] = queue.Queue(64)
        self._over = False
        self._pid: int | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._secrets: set[str] = set()
        self._learn(state["environment"])
        self._outputs = Outputs(self._mask, call.send)
        self._memory = settings["memory"] or max(_LEAST_MEMORY, spare_memory() // 2)
        self._disk = shutil.disk_usage(settings["folder"]).free // 2
        self._baseline: dict[int, int] = {}
        self._still: tuple[int | None, float] = (None, 0.0)
        self._silent_ticks = 0
        self._raw = -1
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def _learn(self, environment: dict[str, str]) -> None:
        self._secrets |= {value for name, value in environment.items() if names_secret(name, value)}
        self._masker = masker(self._secrets, {})

    def _mask(self, data: Any) -> Any:
        return self._masker(data)

    @staticmethod
    def running() -> list[int]:
        """The workers that the keeper started itself. A snapshot ends those that it forked."""
        return list(_spawned)

    def _start(self) -> None:
        os.mkdir(self.private)
        if self._parent and self._parent.channel:
            channel, self._raw = spare.take(self._parent)
            threading.Thread(target=self._read_raw, daemon=True).start()
            return self.join(channel)
        self._raw, output = os.pipe()
        threading.Thread(target=self._read_raw, daemon=True).start()
        try:
            Job.waiting[self.id] = self
            self._process = _starter.submit(self._spawn, output).result()
            self._pid = self._process.pid
        except BrokenPipeError:
            raise Gone from None
        finally:
            os.close(output)

    def _spawn(self, output: int) -> subprocess.Popen[bytes]:
        process = launch(
            self._settings["code"],
            "scratch_worker",
            {"keeper": self._settings["keeper"], "job": self.id},
            cwd=self.private,
            env={**self._state["environment"], **ONE_THREAD},
            stdout=output,
            stderr=output,
        )
        assert process.stdin
        process.stdin.close()
        _spawned.add(process.pid)
        return process

    def _post(self, message: Message) -> None:
        while not self._over:
            with contextlib.suppress(queue.Full):
                return self._inbox.put(message, timeout=_TICK)

    def join(self, channel: Channel) -> None:
        def read() -> None:
            while (message := channel.receive()) and message.get("type") != "done":
                if message.get("type") == "alarm":
                    alarm = channel.take()[1][0]
                    threading.Thread(target=self._await_alarm, args=(alarm,), daemon=True).start()
                self._post(message)
            self._post(message or {"type": "gone"})

        self.channel = channel
        threading.Thread(target=read, daemon=True).start()

    def _await_alarm(self, alarm: int) -> None:
        """It rings when native code or another program tries the network."""
        waiting = select.poll()
        waiting.register(alarm, select.POLLIN)
        rung: list[tuple[int, int]] = []
        while not rung and not self._over:
            rung = waiting.poll(10)
        if rung and rung[0][1] & select.POLLIN:
            self._post({"type": "cell", "result": {"status": "blocked", "cause": "network"}})
            # Closing would let the program go on, with an error.
            while not self._over:
                time.sleep(0.01)
        os.close(alarm)

    def _read_raw(self) -> None:
        """What native code and other programs print."""
        while data := os.read(self._raw, 2**16):
            self._post({"type": "raw", "text": self._decoder.decode(data)})
        os.close(self._raw)

    def run(self, work: Message, seconds: float) -> Message | None:
        """Returns the worker's last message, or None if a cell did not end well."""
        settings, state = self._settings, self._state
        view = state["view"] if self._parent else {**state["view"], "lower": state["view"]["root"]}
        work = {
            **{key: settings[key] for key in ("level", "filtered", "protected", "fork")},
            **{"private": self.private, "view": view, "cwd": state["cwd"], "path": state["path"]},
            "network": bool(self._call.request.get("network")),
            "memory": self._memory,
            "disk": self._disk,
            **{"lasting": False, **work},
        }
        done = None
        try:
            self._start()
            done = self._watch(work, seconds)
            return done
        finally:
            self._over = True
            Job.waiting.pop(self.id, None)
            frozen = done and "state" in done and "saved" not in done["state"]
            if not frozen:
                self._end()
            if self._process:
                threading.Thread(target=self._bury, daemon=True).start()

    def _end(self) -> None:
        if self._pid and self._exit_code() is None:
            kill_family(self._pid)
        if self.channel and self._pid is None:
            # It has not said who it is, and leaves when it is given nothing to do.
            with contextlib.suppress(OSError):
                self.channel.connection.send_bytes(b"null")
        self.channel = None

    def _bury(self) -> None:
        assert self._process
        self._process.wait()
        _spawned.discard(self._process.pid)
        with contextlib.suppress(RuntimeError):
            _starter.submit(kill_children, _spawned)

    def _exit_code(self) -> int | None:
        if self._process:
            return self._process.poll()
        return self._parent.exits.get(self._pid or 0) if self._parent else None

    def _watch(self, work: Message, seconds: float) -> Message | None:
        checked = time.monotonic()
        deadline = checked + max(seconds, _START_SECONDS)
        while True:
            try:
                message = self._inbox.get(timeout=_TICK)
            except queue.Empty:
                message = {"type": "tick"}
            if message["type"] == "done":
                return message
            result = self._handle(message, work)
            if message["type"] == "begin":
                deadline = time.monotonic() + seconds
            if self._inbox.empty():
                self._outputs.flush()
            if not result and time.monotonic() - checked >= _TICK:
                self._outputs.flush()
                deadline += self._give_way()
                checked = time.monotonic()
                result = self._check(checked > deadline, seconds)
            if result:
                self._outputs.finish()
                self._outputs = Outputs(self._mask, self._call.send)
                self.results.append(self._mask(result))
                self._call.send({"type": "cell", "result": self.results[-1]})
                if result["status"] != "ok":
                    return None

    def _give_way(self) -> float:
        """Returns how long the worker was paused.

        Training's threads wait for each other, so sharing a core with even a nice process slows
        them several times over. Taking turns costs them only the worker's turn.
        """
        if not (self._pid and self._exit_code() is None and fills_cores(self._settings["kernel"])):
            return 0
        pause_family(self._pid, _PAUSE)
        return _PAUSE

    def _handle(self, message: Message, work: Message) -> Message | None:
        kind = message["type"]
        if kind == "started":
            assert self.channel
            self._pid = message["pid"]
            if self._parent:
                # An earlier worker may have had the same number.
                self._parent.exits.pop(message["pid"], None)
            self._baseline[message["pid"]] = used_memory(message["pid"]) if self._parent else 0
            self.channel.send(work)
        elif kind == "begin":
            self._call.send({"type": "begin", "index": len(self.results)})
        elif kind == "environment":
            self._learn(message["environment"])
        elif kind == "copying":
            self.copying = message["name"]
        elif kind == "raw":
            text = message["text"].replace(END_OF_PRINTS, "")
            self._outputs.add({"type": "stream", "content": {"name": "stdout", "text": text}})
            if text != message["text"] and self.channel:
                self.channel.send({})
        elif kind == "output":
            self._outputs.add(message["output"])
        elif kind == "cell":
            return dict(message["result"])
        elif kind == "gone":
            return self._crash()
        return _stopped("output") if self._outputs.flooded else None

    def _crash(self) -> Message:
        deadline = time.monotonic() + 1
        while self._pid and self._exit_code() is None and time.monotonic() < deadline:
            time.sleep(0.005)
        return _stopped("crash", self._exit_code())

    def _check(self, late: bool, seconds: float) -> Message | None:
        if self._call.cancelled.is_set():
            raise Cancelled
        if late:
            return _stopped("time", seconds)
        if self._pid is None:
            return None
        # A process that it started may keep its connection open, and it may never have connected.
        if self._exit_code() is not None:
            self._silent_ticks += self._inbox.empty()
            return self._crash() if self._silent_ticks > _TICKS_FOR_LAST_WORDS else None
        own = used_memory(self._pid)
        grown = own - self._baseline.get(self._pid, 0)
        for member in family(self._pid)[1:]:
            used = used_memory(member)
            # A process that it forks starts with all of its pages, shared.
            grown += used - self._baseline.setdefault(member, used if used > own / 2 else 0)
        short = spare_memory() < 0 and max(grown, own_memory(self._pid)) > _LEAST_MEMORY
        if short or grown > self._memory:
            return _stopped("memory")
        if shutil.disk_usage(self.private).free < self._disk / 2:
            return _stopped("disk")
        # Code that may have used the network is not run twice.
        if self._parent and (self.copying or not self._call.request.get("network")):
            ticks = waiting_since(self._pid)
            if ticks is None or self._still[0] is None or ticks > self._still[0] + 1:
                self._still = ticks, time.monotonic()
            elif time.monotonic() - self._still[1] > _HANG_SECONDS:
                raise Hung
        return None


def _stopped(cause: str, detail: Any = None) -> Message:
    return {"status": "stopped", "cause": cause, "detail": detail}
