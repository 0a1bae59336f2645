"""Reads the user's files while the kernel is busy: in the server, or in a remote kernel."""

from __future__ import annotations

import base64
import functools
import hashlib
import os
from pathlib import Path

from .masking import holds_credentials

# The most bytes that are sent of a whole text, of the start of one, and of an image.
LIMITS = {"text": 4 * 2**20, "start": 2**16, "image": 2**20}


@functools.lru_cache(maxsize=256)
def _hash(path: Path, *stamp: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()[:32]


def _is_hidden(path: Path, folder: Path) -> bool:
    parts = Path(os.path.relpath(path, folder)).parts
    return any(part.startswith(".") and part != ".." for part in parts)


def peek(root: Path, home: str, name: str, what: str) -> dict[str, str | bool]:
    """A file's `hash` or `content`, or the `problem` with it. Empty if there is no such file.

    Content is marked as `outside` unless it is a visible file of `home`, once links are followed,
    and as `credentials` if its file may hold some.
    """
    path = Path(os.path.normpath(root / home / name))
    if not path.is_relative_to(root):
        return {"problem": "is outside the folder that Jupyter serves"}
    if _is_hidden(path, root) and (
        # A server can be set to show a hidden folder, and a notebook can then be in one.
        _is_hidden(path, root / home) or not any((root / home).glob("*.ipynb"))
    ):
        return {"problem": "is a hidden file"}
    try:
        if not path.is_file():
            return {}
        if what == "hash":
            stat = path.stat()
            return {"hash": _hash(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)}
        with path.open("rb") as file:
            data = file.read(LIMITS[what])
            more = bool(file.read(1))
    except OSError as error:
        return {"problem": f"cannot be read ({error.strerror})"}
    if more and what != "start":
        return {"problem": "is too large to read"}
    real, folder = path.resolve(), (root / home).resolve()
    inside = real.is_relative_to(folder) and not _is_hidden(real, folder)
    found = _content(data, more, what)
    if holds_credentials(path):
        found["credentials"] = True
    return found if inside else {**found, "outside": True}


def _content(data: bytes, more: bool, what: str) -> dict[str, str | bool]:
    if what == "image":
        # Masking leaves this field alone.
        return {"image/png": base64.b64encode(data).decode()}
    if b"\0" in data:
        return {"problem": "is not a text file"}
    if more:
        # Ending on a whole line keeps a secret in one piece, so that it is masked.
        return {"content": data.rpartition(b"\n")[0].decode(errors="replace"), "more": True}
    digest = hashlib.sha256(data).hexdigest()[:32]
    return {"content": data.decode(errors="replace"), "hash": digest}
