"""A run's files, and the earlier versions of them under its history folder."""

from __future__ import annotations

import base64
import codecs
import contextlib
import hashlib
import json
import os
import platform
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HISTORY_BUDGET = 512 * 2**20
_NOT_OUTPUTS = {"trace.jsonl", "blobs", "history"}
_hashes: dict[Path, tuple[tuple[int, int, int], str]] = {}


def _folder_of(run: dict[str, str]) -> Path | None:
    """The folder that holds this run's, if the server that started this kernel shares its disk."""
    # The server's root is one of the folders above the notebook that the kernel was started for.
    for root in Path(os.environ.get("JPY_SESSION_NAME", "")).parents:
        trace = root / run["folder"] / "trace.jsonl"
        with contextlib.suppress(OSError, ValueError), trace.open("rb") as file:
            if json.loads(file.readline()).get("run") == run["id"]:
                return trace.parent.parent.resolve()
    return None


def home(run: dict[str, str] | None = None) -> str:
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    folder = run and _folder_of(run)
    # Jupyter leaves a kernel where it started, even over a restart, and cells use relative paths.
    if folder and folder != Path(shell.starting_dir).resolve():
        os.chdir(folder)
        shell.starting_dir = str(folder)
    path = Path(os.path.relpath(shell.starting_dir)).as_posix()
    return "" if path == "." else path


def whereabouts(run_dir: str) -> str:
    return "\n".join([platform.node(), os.path.expanduser("~"), os.path.realpath(run_dir)])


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


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place once it is whole, so a full disk cuts nothing short."""
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with _replacing(Path(path)) as draft:
        draft.write_bytes(text.encode(errors="replace"))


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


def _spared(versions: Path) -> list[str]:
    path = versions.with_name("spared.txt")
    return path.read_text(errors="replace").split() if path.is_file() else []


def spare(run_dir: str, hashes: list[str]) -> None:
    """These versions stay in the history, and do not count against its budget."""
    if hashes:
        versions = _versions(run_dir)
        path = versions.with_name("spared.txt")
        kept = "\n".join(sorted({*_spared(versions), *hashes}))
        # The folder may have come from anywhere, and a link must not be written through.
        if path.is_symlink():
            path.unlink()
        path.write_text(kept)


def _trim(versions: Path) -> None:
    """Keeps the newest versions that fit the budget. Small ones, such as reports, come first."""

    def rank(path: Path) -> tuple[bool, int]:
        return path.stat().st_size > HISTORY_BUDGET // 512, -path.stat().st_mtime_ns

    room = HISTORY_BUDGET
    spared = _spared(versions)
    for path in sorted((path for path in versions.iterdir() if path.name not in spared), key=rank):
        size = path.stat().st_size
        if size > room:
            path.unlink()
        else:
            room -= size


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
                # Until its version is kept, the file still counts as changed.
                stamp = _hashes.pop(path.absolute())
                kept = _versions(run_dir) / digest
                if not kept.exists():
                    with _replacing(kept) as draft:
                        shutil.copyfile(path, draft)
                _hashes[path.absolute()] = stamp
                kept.touch()
                _trim(kept.parent)
            name = path.relative_to(run_dir).as_posix()
            found.append({"name": name, "hash": digest, "size": size})
    return found


def _output(run_dir: str, name: str) -> Path | None:
    """The names come from the trace, which may have come from anywhere."""
    root = Path(run_dir).resolve()
    path = (root / name).resolve()
    if root not in path.parents or path.relative_to(root).parts[0] in _NOT_OUTPUTS:
        return None
    return root / name


def retire(run_dir: str, names: list[str]) -> None:
    for path in (_output(run_dir, name) for name in names):
        if path and path.is_file():
            kept = _versions(run_dir) / _hash(path)[0]
            # ext4 first writes out a file that is moved over another.
            kept.unlink(missing_ok=True)
            path.replace(kept).touch()


def bring_back(run_dir: str, files: list[dict[str, Any]]) -> list[str]:
    """What a file holds now goes into the history, even if its earlier version is gone."""
    retire(run_dir, [file["name"] for file in files])
    kept = {path.name: path for path in _versions(run_dir).iterdir() if not path.is_symlink()}
    lost = []
    for file in files:
        path = _output(run_dir, file["name"])
        if path and file["hash"] in kept and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with _replacing(path) as draft:
                shutil.copyfile(kept[file["hash"]], draft)
        else:
            lost.append(file["name"])
    return lost
