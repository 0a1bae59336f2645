"""Whether paths stay inside a folder, once links are followed."""

from __future__ import annotations

import os
from pathlib import Path


def stray_link(run_dir: str) -> str | None:
    """A link through which work on the run's files would reach something else."""
    if os.path.islink(run_dir):
        return run_dir
    root = os.path.realpath(run_dir)
    for folder, subfolders, names in os.walk(run_dir):
        for path in (os.path.join(folder, name) for name in subfolders + names):
            if os.path.islink(path) and not is_within(path, [root]):
                return path
    return None


def is_within(path: str, places: list[str]) -> bool:
    target = Path(os.path.realpath(os.path.expanduser(path)))
    return any(target.is_relative_to(os.path.realpath(place)) for place in places)
