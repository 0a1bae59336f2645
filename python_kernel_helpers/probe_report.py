"""What the probes find while one cell runs, and the bounds on their room and time."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any, ClassVar

Entry = dict[str, Any]

# The limits of `measurementSchema`, which counts UTF-16 units.
FEW = 8
_ENTRIES = 16
_TEXT = 100
_REMEMBERED = 32
# Sampling keeps the probes far below this. It stops them in a cell that sampling cannot help.
_SPARE_SECONDS = 0.5
_SHARE_OF_CELL = 0.05
_IGNORE = ("ignore", None, Warning, None, 0)
_DECORATORS = {"wrapper", "wrapped", "out", "inner_f"}


def compact(value: Any) -> Any:
    """Plain data, with short texts and lists, and without what is empty."""
    if isinstance(value, dict):
        pairs = ((key, compact(item)) for key, item in value.items())
        return {key: item for key, item in pairs if item is not None and item != []}
    if isinstance(value, list):
        return [compact(item) for item in value[:FEW]]
    if isinstance(value, str):
        return value if len(value) <= _TEXT else f"…{value[1 - _TEXT :]}"
    value = value.item() if hasattr(value, "item") else value
    return float(f"{value:.10g}") if isinstance(value, float) else value


def remember(store: dict[Any, Any], key: Any, value: Any) -> None:
    """Forgets the oldest item of a store that is full."""
    store.pop(key, None)
    store[key] = value
    if len(store) > _REMEMBERED:
        del store[next(iter(store))]


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals.get("__package__") != __package__:
            yield frame
        frame = frame.f_back


def library_entry() -> str | None:
    """The library function that the user's code called, if that is not the watched one itself."""
    entry = None
    for frame in _callers():
        if "-packages" not in frame.f_code.co_filename:
            break
        if frame.f_code.co_name not in _DECORATORS:
            entry = frame.f_code.co_name
    return entry


def call_site() -> tuple[str, int] | None:
    """The place in the user's code that made this call, which may be inside a function."""
    own = (frame for frame in _callers() if "-packages" not in frame.f_code.co_filename)
    return next(((frame.f_code.co_name, frame.f_lasti) for frame in own), None)


class Report:
    current: ClassVar[Report | None] = None

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.lists: dict[str, list[Entry]] = {}
        self.partial = False
        # The statement that is running, its first line, and what to add to its line numbers.
        self.code: CodeType | None = None
        self.first_line = 1
        self.offset = 0
        # The innermost watched function that is running.
        self.inside: str | None = None
        self._calls: dict[tuple[Any, ...], Entry] = {}
        self._thread = threading.get_ident()
        self._measuring = False
        self._started = time.perf_counter()
        self._spent = 0.0

    @classmethod
    def active(cls) -> Report | None:
        """The running cell's report, unless the caller is another thread or a probe."""
        report = cls.current
        if report and not report._measuring and report._thread == threading.get_ident():
            return report
        return None

    def attempt(self, probe: Callable[..., Any], *arguments: Any) -> Any:
        """Runs a probe, which then neither raises nor warns. Only an interrupt gets out."""
        allowed = _SPARE_SECONDS + _SHARE_OF_CELL * (time.perf_counter() - self._started)
        if self._spent > allowed:
            self.partial = True
            return None
        started, nested = time.thread_time(), self._measuring
        errstate = getattr(sys.modules.get("numpy"), "errstate", None)
        # `catch_warnings` would make Python forget which warnings it has already shown.
        filters: Any = warnings.filters
        try:
            self._measuring = True
            filters.insert(0, _IGNORE)
            with errstate(all="ignore") if errstate else contextlib.nullcontext():
                return probe(*arguments)
        except Exception:
            self.partial = True
            return None
        finally:
            with contextlib.suppress(ValueError):
                filters.remove(_IGNORE)
            self._measuring = nested
            self._spent += 0 if nested else time.thread_time() - started

    def line(self) -> int:
        frame = sys._getframe(1)
        while frame.f_code is not self.code and frame.f_back:
            frame = frame.f_back
        return frame.f_lineno + self.offset if frame.f_code is self.code else self.first_line

    def has_room(self, kind: str) -> bool:
        room = len(self.lists.get(kind, ())) < _ENTRIES
        self.partial |= not room
        return room

    def add(self, kind: str, entry: Entry) -> None:
        if self.has_room(kind):
            self.lists.setdefault(kind, []).append(entry)

    def call(self, kind: str, *identity: Any) -> Entry | None:
        """The start of a call's entry, or None if this line made such a call before."""
        line = self.line()
        earlier = self._calls.get((kind, line, *identity))
        if earlier:
            earlier["times"] = earlier.get("times", 1) + 1
        if earlier or not self.has_room(kind):
            return None
        entry = self._calls[(kind, line, *identity)] = {"line": line, "within": library_entry()}
        return entry

    def measurement(self) -> Entry:
        lists = {kind: [compact(entry) for entry in self.lists[kind]] for kind in self.lists}
        return {**lists, "partial": True} if self.partial else lists
