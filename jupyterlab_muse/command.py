"""`jupyter muse`: hands over to the command line, which is a Node program."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def main() -> int:
    node = shutil.which("node")
    if node is None:
        print(
            "jupyter muse needs Node.js 20 or newer, and none is on the PATH. "
            "Install it from https://nodejs.org, or use MUSE in JupyterLab, which needs no Node.",
            file=sys.stderr,
        )
        return 2
    os.environ["MUSE_PYTHON"] = sys.executable
    command = [node, str(Path(__file__).parent / "cli" / "muse.mjs"), *sys.argv[1:]]
    if sys.platform == "win32":
        return subprocess.call(command)
    os.execv(node, command)
