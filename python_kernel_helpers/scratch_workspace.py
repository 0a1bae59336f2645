"""A worker's private copy of the notebook's folder: an overlay, or else a mirror made of links.

A view says where a process's files are. `root` is the notebook's folder and `at` is where the
process sees it. `layers` hold an overlay's changes, newest first, and `lower` shows the root as
it is beneath them.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import shutil
from collections import deque
from pathlib import Path

from . import scratch_linux as linux
from .scratch_wire import Message

_MIRRORED_ENTRIES = 2000
_MIRRORED_ANCESTORS = 3
_SMALL_FILE = 2**18
_COPIED_BYTES = 16 * 2**20
_TOOLS = {"node_modules", "__pycache__", "site-packages"}


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def overlay(view: Message, private: str) -> Message | None:
    """Lays one over the root itself, so that absolute paths work too. None if that cannot be."""
    root: str = view["root"]
    if view["at"] != root or is_within(private, root):
        return None
    upper, work, lower = (os.path.join(private, name) for name in ("upper", "work", "lower"))
    try:
        for folder in (upper, work, lower):
            os.mkdir(folder)
        linux.bind(view.get("lower", root), lower)
        linux.mount_overlay(root, [*view["layers"], lower], upper, work)
    except OSError:
        if view["layers"]:
            raise
        return None
    return {**view, "layers": [upper, *view["layers"]], "lower": lower}


def mirror(view: Message, private: str) -> Message:
    """Small files are copied, and the rest are linked until `own` is called for them."""
    at = _surroundings(view["at"], os.path.join(private, "workspace"))
    queue = deque([(view["at"], at)])
    entries, spare = 0, _COPIED_BYTES
    while queue:
        source, target = queue.popleft()
        name = os.path.basename(source)
        skip = name.startswith(".") or name in _TOOLS or os.path.exists(f"{source}/pyvenv.cfg")
        with contextlib.suppress(OSError):
            found = [] if skip and target != at else list(os.scandir(source))
            crowded = entries + len(found) > _MIRRORED_ENTRIES
            if target != at and (skip or crowded or is_within(private, source)):
                _link(source, target)
                continue
            os.mkdir(target)
            entries += len(found)
            for entry in found:
                copy = os.path.join(target, entry.name)
                if entry.is_dir(follow_symlinks=False):
                    queue.append((entry.path, copy))
                    continue
                size = entry.stat().st_size if entry.is_file(follow_symlinks=False) else None
                if size is not None and size <= min(_SMALL_FILE, spare):
                    spare -= max(size, _SMALL_FILE // 4)
                    _copy(entry.path, copy)
                else:
                    _link(entry.path, copy)
    return {**view, "at": at}


def _surroundings(source: str, top: str) -> str:
    """Links what lies around a folder, so that `../data` works. Returns the folder's place."""
    chain = [Path(source), *Path(source).parents][: _MIRRORED_ANCESTORS + 1]
    for folder, child in reversed(list(zip(chain[1:], chain))):
        os.mkdir(top)
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in itertools.islice(entries, _MIRRORED_ENTRIES // 4):
                if entry.name != child.name:
                    with contextlib.suppress(OSError):
                        os.symlink(entry.path, os.path.join(top, entry.name), entry.is_dir())
        top = os.path.join(top, child.name)
    return top


def _copy(source: str, target: str) -> None:
    with contextlib.suppress(OSError):
        shutil.copyfile(source, target)


def _link(source: str, target: str) -> None:
    try:
        os.symlink(source, target, target_is_directory=os.path.isdir(source))
    except OSError:
        # Windows lets few users make links.
        if os.path.isfile(source):
            _copy(source, target)


def own(path: str, private: str, keep: bool) -> None:
    """Turns a mirror's link into a file of its own, before that is written to."""
    if os.path.islink(path) and is_within(os.path.realpath(os.path.dirname(path)), private):
        original = os.path.realpath(path)
        if os.path.isfile(original) and not is_within(original, private):
            os.unlink(path)
            if keep:
                shutil.copyfile(original, path)
