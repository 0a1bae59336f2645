"""Takes back what a snapshot does not: measurements, and variables where there is no snapshot."""

from __future__ import annotations

import time
from typing import Any

from IPython.core.getipython import get_ipython


def forget(names: list[str]) -> None:
    shell: Any = get_ipython()
    for name in names:
        if name not in shell.user_ns_hidden:
            shell.user_ns.pop(name, None)


def set_measured(entries: list[dict[str, Any]]) -> None:
    """Adds to the probes' records, of which a cell's last counts. The probes must be attached."""
    shell: Any = get_ipython()
    taken = shell._muse_probes.taken
    for entry in entries:
        cursor = max(time.time_ns() // 1000, taken[-1]["cursor"] + 1 if taken else 0)
        taken.append({**entry, "cursor": cursor})
