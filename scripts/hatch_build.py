"""Builds the lab extension and the command line for a wheel or an sdist."""

import runpy
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # `npm run setup` builds an editable install itself, and an sdist holds its build. A
        # checkout is always built, since what it holds may be older than its sources.
        if version == "editable" or (root / "PKG-INFO").exists():
            return
        command = runpy.run_path(str(root / "jupyterlab_muse" / "command.py"))
        if problem := command["node_problem"]():
            self.app.abort(f"Building MUSE {problem} A wheel of MUSE installs without it.")
        npm = shutil.which("npm")
        if npm is None:
            self.app.abort("Building MUSE needs npm, and none is on the PATH.")
        if not (root / "node_modules").exists():
            subprocess.run([npm, "ci"], cwd=root, check=True)
        subprocess.run([npm, "run", "build"], cwd=root, check=True)
