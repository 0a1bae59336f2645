"""Measures every cell that the kernel runs, and keeps the latest measurements."""

from __future__ import annotations

import hashlib
import time
from collections import deque
from typing import Any

from IPython.core.getipython import get_ipython

_taken: deque[dict[str, Any]] = deque(maxlen=256)


def attach() -> None:
    shell: Any = get_ipython()
    shell.events.register("post_run_cell", _after)


def take(after: int) -> list[dict[str, Any]]:
    return [cell for cell in _taken if cell["cursor"] > after]


def _after(result: Any) -> None:
    digest = hashlib.sha256(result.info.raw_cell.encode()).hexdigest()[:32]
    cursor = time.time_ns() // 1000
    _taken.append(
        {"cursor": cursor, "cellId": result.info.cell_id, "hash": digest, "measurement": {}}
    )
