"""Says which of a cell's doings need the user's approval.

Reading the code and watching it run both end here, so the two cannot disagree.
"""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from .masking import holds_credentials, names_secret

_INSTALL = re.compile(
    r"(?:^|[\s/\\])(?:pip[\d.]*|uv|conda|(?:micro)?mamba|apt(?:-get)?|brew|npm|poetry)(?:\.exe)?"
    r"(?:\s+-\S+)*\s+(?:install|add)\b([^;&|\n]*)"
)
_STARTER = re.compile(r"^(?:\S*\b(?:(?:ba)?sh -c|python[\d.]*(?:\.exe)? -m) )+")
_URL = re.compile(r"(?!file:|sqlite:|memory:)[a-z][a-z\d+]+://", re.I)
_CACHE = re.compile(r"__pycache__|\..*cache.*", re.I)
# Where libraries keep what they can make or fetch again.
_HOME_CACHES = (
    ".matplotlib",
    ".config/matplotlib",
    ".keras",
    "Library/Caches",
    "AppData/Local",
    "scikit_learn_data",
)
_CACHE_VARIABLES = ("XDG_CACHE_HOME", "MPLCONFIGDIR", "NUMBA_CACHE_DIR", "JOBLIB_TEMP_FOLDER")
_RESERVED = [(), ("trace.jsonl",), ("blobs",), ("history",)]
UNKNOWN = "…"


class Act(NamedTuple):
    """An empty target stands for any, and a path that ends in a slash for all that is in it."""

    kind: str
    target: str

    def covers(self, other: Act) -> bool:
        if self.kind != other.kind or self.target in ("", other.target):
            return self.kind == other.kind
        if self.kind == "process":
            return program(self.target) in (program(other.target), UNKNOWN)
        if self.kind == "install":
            # IPython adds the environment's folder, and fills in variables.
            named = set(self.target.split())
            return named <= set(other.target.split()) or bool(re.search("[…{$]", self.target))
        whole = self.kind == "delete" or self.target.endswith("/")
        return whole and other.target.startswith(self.target.rstrip("/") + "/")


def program(command: str) -> str:
    """The program that a command runs, past a shell or a Python that only starts it."""
    name = os.path.basename((_STARTER.sub("", command).split() or [""])[0])
    return re.sub(r"^python[\d.]*(?:\.exe)?$", "python", name)


def _real(name: str | Path) -> Path:
    return Path(os.path.realpath(name))


class Bounds:
    """What belongs to a run, and what is the user's."""

    def __init__(self, run_dir: str, inputs: list[str]) -> None:
        self.run_dir = _real(run_dir)
        self.inputs = [_real(name) for name in inputs]
        home = _real(os.path.expanduser("~"))
        self._theirs = [self.run_dir.parent, home, *(path.parent for path in self.inputs)]
        self._secrets = {name for name, value in os.environ.items() if names_secret(name, value)}
        named = filter(None, map(os.environ.get, _CACHE_VARIABLES))
        folders = [tempfile.gettempdir(), "/tmp", "/dev", *named]
        self._scratch = [*map(_real, folders), *(home / name for name in _HOME_CACHES)]

    def act(self, doing: str, target: str) -> Act | None:
        """The approval that this needs, if any. Raises PermissionError if none can allow it."""
        if doing == "secret":
            secret = not target or target in self._secrets or names_secret(target)
            return Act(doing, target) if secret else None
        if doing == "process":
            install = _INSTALL.search(target)
            # Whatever else a compound command does must be shown too.
            if install is None or re.search(r"[;&|\n]", target):
                return Act(doing, target)
            return Act("install", " ".join(word for word in install[1].split() if word[0] != "-"))
        if _URL.match(target):
            return Act("network", urlsplit(target).hostname or "")
        if doing == "read":
            path = Path(os.path.abspath(target))
            found = holds_credentials(path) and _real(path) not in self.inputs
            return Act("credentials", path.as_posix()) if found else None
        if doing in ("write", "delete"):
            return self._change(doing, target)
        return Act(doing, target.lower())

    def _change(self, doing: str, name: str) -> Act | None:
        if name == os.devnull or name.startswith(("/dev/std", "/dev/fd/")):
            return None
        folder, last = os.path.split(os.path.abspath(name))
        # Deleting a link leaves what it points to.
        path = _real(folder) / last if doing == "delete" else _real(name)
        advice = f"{name}. Write to RUN_DIR / 'new name'."
        if any(protected.is_relative_to(path) for protected in self.inputs):
            raise PermissionError(f"Input files cannot be changed: {advice}")
        inside = path.is_relative_to(self.run_dir)
        if self.run_dir.is_relative_to(path) or (
            inside and path.relative_to(self.run_dir).parts[:1] in _RESERVED
        ):
            raise PermissionError(f"That name is kept for the record of the run: {advice}")
        return None if inside or self._is_scratch(path) else Act(doing, path.as_posix())

    def _is_scratch(self, path: Path) -> bool:
        """The user's own folders may lie in a temporary one, or the other way round."""
        for folder in path.parents:
            if folder in self._scratch:
                return folder != self.run_dir.parent or path.name.startswith("tmp")
            if folder in self._theirs:
                return False
            if _CACHE.fullmatch(folder.name):
                return True
        return False
