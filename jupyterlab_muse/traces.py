"""A run's trace on disk, and the lease that lets one writer at a time add to it."""

import json
import re
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .seals import Seal, foreign_part

LEASE_SECONDS = 15


class Conflict(Exception):
    """Another writer holds the run, or has added to it."""


class Gone(Exception):
    """The trace that the writer was adding to has been moved or deleted."""


class Stray(Exception):
    """A link in the run's folder leads out of it."""


class Trace:
    def __init__(self, folder: Path, mask: Callable[[Any], Any], secret: bytes) -> None:
        self.folder = folder
        self._secret = secret
        self._seal = Seal.after(secret, b"")
        self.mask = mask
        self._holder = ""
        self._expiry = 0.0
        self._appender = ""
        # What came from elsewhere, as of the last read.
        self.foreign: dict[str, Any] | None = None
        # Where each whole line starts, and where the next one will.
        self._starts = [0]
        self._left_as: tuple[int, int] | None = None

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not path.resolve().is_relative_to(self.folder):
            raise Stray(name)
        return path

    @property
    def _path(self) -> Path:
        return self.file("trace.jsonl")

    @property
    def leased(self) -> bool:
        return time.monotonic() < self._expiry

    def acquire(self, writer: str) -> None:
        if self.leased and writer != self._holder:
            raise Conflict
        self._holder, self._expiry = writer, time.monotonic() + LEASE_SECONDS

    def release(self, writer: str) -> None:
        if writer == self._holder:
            self._expiry = 0

    def _stamp(self) -> tuple[int, int]:
        stat = self._path.stat()
        return stat.st_size, stat.st_ctime_ns

    def _whole_lines(self) -> bytes:
        """The file without a last line that was torn by a crash or a full disk."""
        data = self._path.read_bytes() if self._path.exists() else b""
        return data[: data.rfind(b"\n") + 1]

    @property
    def size(self) -> int:
        return self._stamp()[0] if self._path.exists() else 0

    def _survey(self, afresh: bool) -> None:
        """Reads the file only if someone else has changed it, so that a poll costs little."""
        stamp = self._stamp() if self._path.exists() else None
        if stamp == self._left_as and not afresh:
            return
        whole = self._whole_lines()
        self._seal = Seal.after(self._secret, whole)
        self.foreign = foreign_part(self._secret, whole) if self._seal.foreign else None
        self._starts = [0, *(end.end() for end in re.finditer(b"\n", whole))]
        self._left_as = stamp

    def read(self, start: int) -> bytes:
        """The whole lines from line `start` on."""
        self._survey(afresh=start == 0)
        if start >= len(self._starts) - 1:
            return b""
        with self._path.open("rb") as file:
            file.seek(self._starts[start])
            return file.read(self._starts[-1] - self._starts[start])

    def append(self, writer: str, start: int, lines: list[str]) -> None:
        """`start` fences off a writer whose lease lapsed while another one went on."""
        self.acquire(writer)
        events = [self._masked(line, separators=(",", ":")) for line in lines]
        if start > 0 and not self._path.exists():
            raise Gone
        self.folder.mkdir(exist_ok=True)
        with self._path.open("ab") as file:
            self._survey(afresh=False)
            end = self._starts[-1]
            if self.size > end:
                file.truncate(end)
            if start != len(self._starts) - 1:
                raise Conflict
            sealed, seal = self._seal.over(events)
            file.write(sealed)
        self._seal, self._left_as = seal, self._stamp()
        self._starts += [end + line.end() for line in re.finditer(b"\n", sealed)]
        self._appender = writer

    def put(self, writer: str, name: str, text: str) -> None:
        self.acquire(writer)
        if writer == self._appender and not self._path.exists():
            raise Gone
        path = self.file(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix in (".py", ".md"):
            data = self.mask(text).encode(errors="replace")
        else:
            data = self._masked(text, indent=2 if path.suffix == ".json" else None)
        # A full disk must not cut short what is there already.
        draft = path.with_name(f".{uuid.uuid4().hex}")
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _masked(self, text: str, **layout: Any) -> bytes:
        masked = json.dumps(self.mask(json.loads(text)), ensure_ascii=False, **layout)
        # Half of a surrogate pair has no UTF-8 form, and this writes it as its JSON escape.
        return masked.encode(errors="backslashreplace")
