"""Unbinds variables, for going back where there is no snapshot to go back to."""

from __future__ import annotations

from typing import Any

from IPython.core.getipython import get_ipython


def forget(names: list[str]) -> None:
    shell: Any = get_ipython()
    for name in names:
        if name not in shell.user_ns_hidden:
            shell.user_ns.pop(name, None)
