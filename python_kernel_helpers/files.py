"""A run's files, and the earlier versions of them under its history folder."""

from __future__ import annotations

import base64
import codecs
import hashlib
import os
import shutil
from pathlib import Path
from typing import Any

HISTORY_BUDGET = 512 * 2**20
_NOT_OUTPUTS = {"trace.jsonl", "blobs", "history"}
_hashes: dict[Path, tuple[tuple[int, int, int], str]] = {}


def home() -> str:
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    path = Path(os.path.relpath(shell.starting_dir)).as_posix()
    return "" if path == "." else path


def exists(path: str) -> bool:
    return os.path.exists(path)


def read_text(path: str, offset: int, limit: int) -> dict[str, Any]:
    size = os.path.getsize(path)
    with open(path, "rb") as file:
        file.seek(offset)
        data = file.read(limit)
        # Ending on a whole line keeps a secret in one piece, so that it is masked.
        data += file.readline(1000)
    end = offset + len(data)
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    text = decoder.decode(data, final=end >= size)
    end -= len(decoder.getstate()[0])
    return {"text": text, "size": size, "next": end if end < size else None}


def read_base64(path: str) -> str:
    return base64.b64encode(Path(path).read_bytes()).decode()


def write_text(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode(errors="replace"))


def _hash(path: Path) -> tuple[str, bool]:
    """A file's hash, and whether the file has changed since it was last asked for."""
    stat = path.stat()
    stamp = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    changed = path not in _hashes or _hashes[path][0] != stamp
    if changed:
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
        _hashes[path] = (stamp, digest.hexdigest()[:32])
    return _hashes[path][1], changed


def _versions(run_dir: str) -> Path:
    folder = Path(run_dir, "history", "versions")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _trim(versions: Path) -> None:
    """Keeps the newest versions that fit the budget."""
    room = HISTORY_BUDGET
    for path in sorted(versions.iterdir(), key=lambda path: -path.stat().st_mtime_ns):
        room -= path.stat().st_size
        if room < 0:
            path.unlink()


def snapshot(run_dir: str) -> list[dict[str, Any]]:
    found = []
    for folder, subfolders, names in os.walk(run_dir):
        skipped = _NOT_OUTPUTS if folder == run_dir else set()
        subfolders[:] = [name for name in subfolders if name not in skipped and name[0] != "."]
        for path in (Path(folder, name) for name in sorted(names) if name not in skipped):
            if not path.is_file():
                continue
            digest, changed = _hash(path.absolute())
            size = path.stat().st_size
            if changed and size <= HISTORY_BUDGET // 2:
                kept = _versions(run_dir) / digest
                if not kept.exists():
                    shutil.copyfile(path, kept)
                kept.touch()
                _trim(kept.parent)
            name = path.relative_to(run_dir).as_posix()
            found.append({"name": name, "hash": digest, "size": size})
    return found


def retire(run_dir: str, names: list[str]) -> None:
    root = Path(run_dir).resolve()
    for path in (root / name for name in names):
        # The names come from the trace, which may have come from anywhere.
        if path.is_file() and path.resolve().is_relative_to(root):
            path.replace(_versions(run_dir) / _hash(path)[0])
