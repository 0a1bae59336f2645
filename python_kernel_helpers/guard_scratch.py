"""Stops a model's scratch cell before it reads credentials, or starts a program, which could.

The worker's confinement keeps the files and the network, but all that the cell shows goes to the
model. The worker ends with its cell, so the guard is never taken out.
"""

from __future__ import annotations

import contextlib
import os

from .guard import GO_BETWEENS
from .guard_acts import Act, Bounds
from .guard_watch import is_librarys, watching

_watch = contextlib.ExitStack()


class Unapproved(PermissionError):
    """The page reads the act from its message."""


def watch(inputs: list[str], approved: list[dict[str, str]], doings: list[list[str]]) -> None:
    """`doings` are those that the code shows, which native code may carry out unseen."""
    bounds, allowed = Bounds(".", inputs), [Act(**act) for act in approved]

    def require(doing: str, target: str) -> None:
        found = bounds.act(doing, target) if doing == "read" else None
        if found and found.kind == "credentials":
            # The full path would be that of a private copy, which differs with each try.
            act = Act(found.kind, os.path.normpath(target))
        elif doing == "process":
            act = Act(doing, target)
        else:
            return
        if not any(other.covers(act) for other in allowed):
            raise Unapproved(f"{act.kind} {act.target}")

    def see(doing: str, target: str) -> None:
        if doing != "process" or not is_librarys(GO_BETWEENS[doing]):
            require(doing, target)

    for doing, target in doings:
        require(doing, os.path.expanduser(target))
    _watch.enter_context(watching(see))
