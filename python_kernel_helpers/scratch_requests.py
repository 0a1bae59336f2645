"""What the keeper does for each kind of request. A new kind is a new method in `KINDS`."""

from __future__ import annotations

import contextlib
import os
import secrets
import threading
import time
from collections.abc import Iterator

from .scratch_copy import closure, words
from .scratch_jobs import Call, Cancelled, Hung, Job
from .scratch_outputs import CLEAR
from .scratch_processes import remove_folder
from .scratch_spare import spare
from .scratch_store import Snapshot, Store
from .scratch_wire import Message

KINDS = ("list", "expect", "run", "rebuild", "release", "supply", "mark", "renew")
_COPY_SECONDS = 120


class _Task:
    """Runs a request's cells in a fork if that can be, and else in a new Python."""

    def __init__(self, call: Call, settings: Message, base: Snapshot | None, lasting: bool) -> None:
        self.jobs: list[Job] = []
        self._call, self._settings, self._base = call, settings, base
        self._state = base.state if base else settings["fresh"]
        cells, needs = call.request["cells"], call.request.get("needs")
        self._wanted = set(needs or ()).union(*(words(cell["source"]) for cell in cells))
        if lasting or (needs is None and any("prepare" in cell for cell in cells)):
            self._wanted.update(self._state["names"])
        self._work = {"cells": cells, "needs": needs or [], "wanted": sorted(self._wanted)}
        self._work["lasting"] = lasting

    def unsaved(self) -> list[str]:
        """The variables that the kernel should be asked for first."""
        saved = {} if self._call.request.get("supplied") else self._state.get("saved", {})
        wanted = closure(saved, self._wanted) & saved.keys()
        return [name for name in wanted if saved[name].get("problem") == "large"]

    def _job(self, parent: Snapshot | None, work: Message, seconds: float = 0) -> Message | None:
        self.jobs.append(Job(self._call, self._settings, self._state, parent))
        return self.jobs[-1].run(work, seconds or self._call.request["seconds"])

    def _can_fork(self) -> bool:
        # A process that was cut off from the network cannot be given it back.
        offline = self._call.request.get("network") and self._state.get("offline")
        stuck = self._wanted.intersection(self._state["unforkable"])
        return not (self._settings["spawn"] or offline or stuck)

    def run(self) -> Message | None:
        """Returns the worker's last message, or None if a cell did not end well."""
        if not self._base or not self._base.channel:
            return self._job(None, {**self._work, "saved": self._state.get("saved", {})})
        if self._can_fork():
            with contextlib.suppress(Hung):
                return self._job(self._base, self._work)
            self._call.send({"type": "output", "output": CLEAR})
        hung: list[str | None] = []
        while True:
            try:
                export = {"export": self._work["wanted"], "hung": hung}
                copied = self._job(self._base, export, _COPY_SECONDS)
                break
            except Hung:
                if self.jobs[-1].copying in hung:
                    raise
                hung.append(self.jobs[-1].copying)
        return copied and self._job(None, {**self._work, "saved": copied["saved"]})


class Requests:
    def __init__(self, settings: Message, store: Store) -> None:
        self._settings, self._store = settings, store
        self._slots = threading.Semaphore(max(2, (os.cpu_count() or 1) // 2))

    def describe(self, snapshot: Snapshot) -> Message:
        return {**snapshot.public, **{key: self._settings[key] for key in ("level", "filtered")}}

    def list(self, call: Call) -> Message:
        live = [self.describe(one) for one in self._store.all() if not one.public["rebuilt"]]
        return {"snapshots": live, "busy": os.path.exists(self._settings["busy"])}

    def release(self, call: Call) -> Message:
        for snapshot in self._store.all():
            if snapshot.public["id"] == call.request["snapshot"] and snapshot.public["rebuilt"]:
                self._store.drop(call.request["snapshot"])
        return {}

    def supply(self, call: Call) -> Message:
        """The kernel has saved variables that were too large to save unasked."""
        with self._store.using(call.request["snapshot"]) as snapshot:
            snapshot.state["saved"].update(call.request["saved"])
        return {}

    def mark(self, call: Call) -> Message:
        for snapshot in self._store.all():
            if snapshot.public["id"] == call.request["snapshot"]:
                snapshot.state[call.request["mark"]] = time.time()
        return {}

    def renew(self, call: Call) -> Message:
        self._store.renew(call.request["snapshot"])
        return {}

    def expect(self, call: Call) -> Message:
        with self._store.using(call.request["snapshot"]) as snapshot:
            if snapshot.channel:
                spare.expect(snapshot)
        return {}

    def run(self, call: Call) -> Message:
        with self._store.using(call.request["snapshot"]) as snapshot:
            return self._work(call, snapshot, lasting=False)

    def rebuild(self, call: Call) -> Message:
        if "snapshot" not in call.request:
            return self._work(call, None, lasting=True)
        with self._store.using(call.request["snapshot"]) as snapshot:
            return self._work(call, snapshot, lasting=True)

    @contextlib.contextmanager
    def _slot(self, call: Call) -> Iterator[None]:
        while not self._slots.acquire(timeout=0.05):
            if call.cancelled.is_set():
                raise Cancelled
        try:
            yield
        finally:
            self._slots.release()

    def _work(self, call: Call, base: Snapshot | None, lasting: bool) -> Message:
        with self._slot(call):
            task = _Task(call, self._settings, base, lasting)
            try:
                if large := task.unsaved():
                    return {"large": large}
                done = task.run()
                if not done or not lasting:
                    return {}
                return {"snapshot": self._keep(call, task.jobs.pop(), done["state"], base)}
            finally:
                for job in task.jobs:
                    remove_folder(job.private)

    def _keep(self, call: Call, job: Job, state: Message, base: Snapshot | None) -> Message:
        now = time.time() * 1000
        ran = [
            {"cellId": cell["id"], "hash": cell["hash"], "count": None, "ok": True, "endedAt": now}
            for cell in call.request["cells"]
            if "id" in cell
        ]
        history = [*(base.public["history"] if base else ()), *ran]
        public = {"id": secrets.token_hex(8), "takenAt": now, "history": history, "rebuilt": True}
        state.update(folder=job.private, offline=not call.request.get("network"))
        snapshot = Snapshot(public, state, job.channel)
        snapshot.base, snapshot.used_at = base, time.monotonic()
        self._store.add(snapshot)
        return self.describe(snapshot)
