"""A worker's private copy of the notebook's folder: an overlay, or else a mirror made of links.

A view says where a process's files are. `root` is the notebook's folder and `at` is where the
process sees it. `layers` hold an overlay's changes, newest first, and `lower` shows the root as
it is beneath them.
"""

from __future__ import annotations

import contextlib
import os
import shutil
from collections import deque

from . import scratch_linux as linux
from .scratch_wire import Message

_MIRRORED_ENTRIES = 2000
_SMALL_FILE = 2**18
_COPIED_BYTES = 16 * 2**20
_TOOLS = {"node_modules", "__pycache__", "site-packages"}


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def overlay(view: Message, private: str) -> Message | None:
    """Lays one over the root itself, so that absolute paths work too. None if that cannot be."""
    root = view["root"]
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
    at = os.path.join(private, "workspace")
    queue = deque([(view["at"], at)])
    entries, spare = 0, _COPIED_BYTES
    while queue:
        source, target = queue.popleft()
        name = os.path.basename(target)
        skip = name[0] == "." or name in _TOOLS or os.path.exists(f"{source}/pyvenv.cfg")
        with contextlib.suppress(OSError):
            if target != at and (skip or entries > _MIRRORED_ENTRIES or is_within(private, source)):
                os.symlink(source, target, target_is_directory=True)
                continue
            os.mkdir(target)
            for entry in list(os.scandir(source)):
                entries += 1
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
