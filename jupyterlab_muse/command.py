"""`jupyter muse`: hands over to the command line, which is a Node program."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST_NODE = (20, 19)


def node_problem() -> str | None:
    """Why the Node on the PATH will not do, as the end of a sentence. The build asks too."""
    needs = "needs Node.js {}.{} or newer".format(*OLDEST_NODE)
    advice = "Install it from https://nodejs.org."
    node = shutil.which("node")
    if node is None:
        return f"{needs}, and none is on the PATH. {advice}"
    said = subprocess.run([node, "--version"], capture_output=True, text=True, errors="replace")
    version = re.match(r"v(\d+)\.(\d+)\S*", said.stdout)
    if version is None:
        return f"{needs}, and {node} does not start ({said.stderr.strip()}). {advice}"
    if (int(version[1]), int(version[2])) < OLDEST_NODE:
        return f"{needs}, and {node} is {version[0]}. {advice}"
    return None


def main() -> int:
    if problem := node_problem():
        print(f"jupyter muse {problem} MUSE in JupyterLab works without it.", file=sys.stderr)
        return 2
    os.environ["MUSE_PYTHON"] = sys.executable
    command = ["node", str(Path(__file__).parent / "cli" / "muse.mjs"), *sys.argv[1:]]
    if sys.platform == "win32":
        return subprocess.call(command)
    os.execvp("node", command)
