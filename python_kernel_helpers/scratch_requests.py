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
from .scratch_store import Snapshot, Store
from .scratch_wire import Message

KINDS = ("list", "run", "rebuild", "release", "supply")
_COPY_SECONDS = 120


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
        request = call.request
        state = base.state if base else self._settings["fresh"]
        cells, needs = request["cells"], request.get("needs")
        wanted = set(needs or ()).union(*(words(cell["source"]) for cell in cells))
        if lasting or (needs is None and any("prepare" in cell for cell in cells)):
            wanted.update(state["names"])
        work = {"cells": cells, "needs": needs or [], "wanted": sorted(wanted), "lasting": lasting}
        with self._slot(call), contextlib.ExitStack() as folders:

            def start(parent: Snapshot | None) -> Job:
                job = Job(call, self._settings, state, parent)
                folders.callback(lambda: job in kept or remove_folder(job.private))
                return job

            def finish(job: Job, work: Message) -> Message:
                done = job.run(work, request["seconds"])
                if not done or not lasting:
                    return {}
                kept.append(job)
                return {"snapshot": self._keep(call, job, done["state"], base)}

            kept: list[Job] = []
            if base and base.channel:
                # A process that was cut off from the network cannot be given it back.
                offline = request.get("network") and state.get("offline")
                if not (self._settings["spawn"] or offline or wanted & {*state["unforkable"]}):
                    with contextlib.suppress(Hung):
                        return finish(start(base), work)
                    call.send({"type": "output", "output": CLEAR})
                try:
                    done = start(base).run({"export": work["wanted"]}, _COPY_SECONDS)
                except Hung:
                    lost = dict.fromkeys(wanted & {*state["names"]}, "copying hung")
                    result = {"status": "stopped", "cause": "copy", "detail": lost}
                    call.send({"type": "cell", "result": result})
                    return {}
                return finish(start(None), {**work, "saved": done["saved"]}) if done else {}
            saved = state.get("saved", {})
            large = [
                n for n in closure(saved, wanted) if saved.get(n, {}).get("problem") == "large"
            ]
            if large and not request.get("supplied"):
                return {"large": large}
            return finish(start(None), {**work, "saved": saved})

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
