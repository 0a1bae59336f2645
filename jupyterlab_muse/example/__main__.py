"""Writes those of the example's files that a folder lacks.

Usage: python -m jupyterlab_muse.example FOLDER [NAME]...
"""

import sys
from contextlib import suppress
from pathlib import Path

from . import files

folder, *names = sys.argv[1:]
texts = files()
for name in names or texts:
    with suppress(FileExistsError), Path(folder, name).open("xb") as file:
        file.write(texts[name].encode())
