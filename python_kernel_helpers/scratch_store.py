"""The keeper's snapshots, and the budget that they live within."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from .scratch_processes import memory_share, own_memory, remove_folder, room, used_memory
from .scratch_wire import Channel, Message

MOST_SNAPSHOTS = 16
# How many of each mark are spared. They leave room for a few that have none.
_SPARED = {"stage": 8, "rewind": 4}
_BUDGET_SHARE = 0.25
# Some container runtimes kill every process when one reaches the limit, so this much stays free.
_RESERVE_SHARE = 0.1
_LARGEST_RESERVE = 2**30
_WORTH_FREEING = 64 * 2**20
_IN_USE_SECONDS = 60
_MEASURE_SECONDS = 10


class Gone(Exception):
    """The snapshot was evicted or released, or belongs to a kernel that has restarted."""


def spare_memory() -> int:
    total, free = room()
    return free - min(int(total * _RESERVE_SHARE), _LARGEST_RESERVE)


class Snapshot:
    """`state` is from `describe`. It is a frozen process with a channel, or else `saved` files."""

    def __init__(self, public: Message, state: Message, channel: Channel | None) -> None:
        self.public, self.state, self.channel = public, state, channel
        self.folder: str | None = state.get("folder")
        # A rebuilt snapshot needs the files of the one that it started from, and may be its child.
        self.base: Snapshot | None = None
        self.users = 0
        self.used_at = -float(_IN_USE_SECONDS)
        self.exits: dict[int, int] = {}

    def worth(self, rewinds: bool = False) -> tuple[bool, bool, bool, float]:
        in_use = time.monotonic() - self.used_at < _IN_USE_SECONDS
        return in_use, rewinds, self.state.get("scored", False), self.public["takenAt"]


def _for_rewinds(snapshots: list[Snapshot], newest: list[Snapshot]) -> list[Snapshot]:
    """The last stage ends that lead up to the present, and both ends of the last rewinds."""
    present = newest[0].public.get("history", []) if newest else []
    stages = [one for one in snapshots if "stage" in one.state]
    stages = [s for s in stages if s.public["history"] == present[: len(s.public["history"])]]
    ends = sorted((s for s in snapshots if "rewind" in s.state), key=lambda s: s.state["rewind"])
    return stages[-_SPARED["stage"] :] + ends[-_SPARED["rewind"] :]


class Store:
    def __init__(self, kernel: int, budget: int | None) -> None:
        self._kernel = kernel
        self._budget = int(room()[0] * _BUDGET_SHARE) if budget is None else budget
        self._snapshots: dict[str, Snapshot] = {}
        self.lock = threading.RLock()
        # Until when, and down to how much spare memory, the snapshots are known to fit.
        self._fits = (0.0, 0)

    def all(self) -> list[Snapshot]:
        with self.lock:
            return list(self._snapshots.values())

    def add(self, snapshot: Snapshot) -> None:
        with self.lock:
            snapshot.users += 1
            if snapshot.base:
                snapshot.base.users += 1
            self._snapshots[snapshot.public["id"]] = snapshot
            self._fits = (0.0, 0)
        if snapshot.channel:
            threading.Thread(target=self._listen, args=(snapshot,), daemon=True).start()

    def renew(self, name: str) -> None:
        """The kernel has gone back to it, so it counts as the newest."""
        with self.lock:
            if name in self._snapshots:
                self._snapshots[name] = self._snapshots.pop(name)

    def _listen(self, snapshot: Snapshot) -> None:
        assert snapshot.channel
        while ended := snapshot.channel.receive():
            if "code" in ended:
                snapshot.exits[ended["pid"]] = ended["code"]
        self.drop(snapshot.public["id"])

    @contextlib.contextmanager
    def using(self, name: str, checking: bool = True) -> Iterator[Snapshot]:
        with self.lock:
            if name not in self._snapshots:
                raise Gone
            snapshot = self._snapshots[name]
            snapshot.users += 1
        try:
            yield snapshot
        finally:
            if checking:
                snapshot.used_at = time.monotonic()
            self._let_go(snapshot)

    def drop(self, name: str) -> None:
        """It ends once no job and no other snapshot uses it."""
        with self.lock:
            snapshot = self._snapshots.pop(name, None)
        if snapshot:
            self._let_go(snapshot)

    def _let_go(self, snapshot: Snapshot) -> None:
        with self.lock:
            snapshot.users -= 1
            if snapshot.users:
                return
        if snapshot.channel:
            with contextlib.suppress(OSError):
                snapshot.channel.hand(b"q")
        if snapshot.folder:
            remove_folder(snapshot.folder)
        if snapshot.base:
            self._let_go(snapshot.base)

    def _cost(self, memory: Callable[[int], int]) -> int:
        """What the snapshots hold beyond what the kernel would hold without them."""
        snapshots = self.all()
        frozen = [one.state["pid"] for one in snapshots if one.channel]
        files = sum(e.get("size", 0) for s in snapshots for e in s.state.get("saved", {}).values())
        if not frozen:
            return files
        return files + sum(map(memory, [self._kernel, *frozen])) - used_memory(self._kernel)

    def _give_up(self, newest: Snapshot) -> bool:
        """The newest goes only if memory is short and it holds what the kernel has let go of."""
        if not newest.channel or newest.users > 1 or spare_memory() > 0:
            return False
        if own_memory(newest.state["pid"]) < _WORTH_FREEING:
            return False
        self.drop(newest.public["id"])
        return True

    def trim(self) -> bool:
        """Evicts the least useful snapshot if there is need."""
        snapshots = self.all()
        newest = [one for one in snapshots if not one.public["rebuilt"]][-1:]
        idle = [one for one in snapshots if one not in newest and one.users == 1]
        if not idle and newest:
            return self._give_up(newest[0])
        if not idle or len(snapshots) == 1:
            return False
        spare = spare_memory()
        if len(snapshots) <= MOST_SNAPSHOTS and spare > 0:
            # Measuring walks every page, so it waits until the answer can have changed.
            if time.monotonic() < self._fits[0] and spare >= self._fits[1]:
                return False
            # Nor is there need for it if they fit even with every shared page counted in full.
            for memory in (used_memory, memory_share):
                if (left := self._budget - self._cost(memory)) >= 0:
                    self._fits = time.monotonic() + _MEASURE_SECONDS, spare - left
                    return False
            # One that a check is using goes only when memory is really short.
            idle = [one for one in idle if not (one.public["rebuilt"] and one.worth()[0])]
        if idle:
            spared = _for_rewinds(snapshots, newest)
            self.drop(min(idle, key=lambda one: one.worth(one in spared)).public["id"])
        return bool(idle)
