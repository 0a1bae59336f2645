"""Lets the probes measure cells in a scratch worker, whose shell has had its hooks removed."""

from __future__ import annotations

import builtins
from types import SimpleNamespace
from typing import Any

from IPython.core.getipython import get_ipython

from . import probes


def install(name: str) -> None:
    """Makes `name(source)` run a cell as the kernel would, and return its measurement."""
    shell: Any = get_ipython()
    probes.attach()
    attached = probes._attached()
    # The probes ask the kernel which request is running, and a worker may have no kernel.
    attached._shell = SimpleNamespace(
        kernel=SimpleNamespace(get_parent=dict), user_ns=shell.user_ns
    )
    shell.events.register("pre_run_cell", attached._start)
    shell.events.register("post_run_cell", attached._end)

    def measure(source: str) -> Any:
        shell.run_cell(source).raise_error()
        return attached.taken[-1]["measurement"]

    # Among the built-ins, it is no variable of the notebook's.
    setattr(builtins, name, measure)
