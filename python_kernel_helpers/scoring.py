"""Scores a file with a run's last cell, and leaves the notebook and its variables as they are."""

from __future__ import annotations

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from .new_rows_result import result_path, set_aside


def score(source: str, run_dir: str, path: str) -> dict[str, str]:
    """What the cell's `score_file` says about that file, and the name of its result."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    # A model's cell may lean on the variables of earlier ones.
    names = {**shell.user_ns, "RUN_DIR": Path(run_dir)}
    with redirect_stdout(io.StringIO()):
        exec(shell.transform_cell(source), names)
    # A cell that a model wrote whole may write over an earlier result.
    out = result_path(Path(run_dir), Path(path))
    earlier = set_aside(out)
    try:
        with redirect_stdout(io.StringIO()) as said:
            names["score_file"](path)
    finally:
        if earlier and not out.exists():
            earlier.rename(out)
    return {"said": said.getvalue().strip(), "name": out.name}
