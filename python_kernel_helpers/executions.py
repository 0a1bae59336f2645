"""Watches the agent's cells, and only those: guards files, masks outputs, remembers the outcome.

A page that was reloaded in mid-cell asks for the outcome, and so need not run the cell again.
"""

from __future__ import annotations

import contextlib
import io
import math
import os
import sys
import uuid
from typing import Any

from IPython.core.getipython import get_ipython

from .guard import Guard
from .guard_acts import Act, Bounds
from .masking import masker

_SHOWN = {
    "stream",
    "display_data",
    "update_display_data",
    "execute_result",
    "error",
    "clear_output",
}
_INCARNATION = uuid.uuid4().hex[:12]
_shell: Any = get_ipython()


class _Execution:
    def __init__(self, execution_id: str, source: str, guard: Guard, most: float) -> None:
        self.id = execution_id
        self.source = source
        self.guard = guard
        self.request: str | None = None
        self.status: str | None = None
        self.count: int | None = None
        self.kept: list[dict[str, Any]] = []
        self.room = self.most = most
        self.notices: list[str] = []

    def remember(self, kind: str, content: dict[str, Any]) -> None:
        last = self.kept[-1] if self.kept else {}
        if kind == "clear_output":
            self.kept, self.room = [], self.most
        elif kind == last.get("type") == "update_display_data" and (
            content.get("transient") == last["content"].get("transient")
        ):
            last["content"] = dict(content)
        elif self.room > 0 or kind == "error":
            self.room -= len(content["text"] if kind == "stream" else str(content))
            if kind == last.get("type") == "stream" and content["name"] == last["content"]["name"]:
                last["text"].write(content["text"])
            else:
                self.kept.append({"type": kind, "content": dict(content)})
                if kind == "stream":
                    self.kept[-1]["text"] = io.StringIO(newline="")
                    self.kept[-1]["text"].write(content["text"])

    def messages(self) -> list[dict[str, Any]]:
        """A stream's text is joined only now, since joining each piece would copy all before it."""
        return [
            {"type": "stream", "content": {**each["content"], "text": each["text"].getvalue()}}
            if "text" in each
            else each
            for each in self.kept
        ]


_expected: _Execution | None = None
_latest: _Execution | None = None


def incarnation() -> str:
    """Identifies this kernel process, and so the variables that it holds."""
    return _INCARNATION


def review(run_dir: str, inputs: list[str], doings: list[list[str]]) -> list[dict[str, str]]:
    """Which of these doings need approval. One that is refused outright fails when it is tried."""
    bounds = Bounds(run_dir, inputs)
    acts: list[Act | None] = []
    for doing, target in doings:
        with contextlib.suppress(PermissionError, ValueError):
            acts.append(bounds.act(doing, os.path.expanduser(target)))
    return [act._asdict() for act in dict.fromkeys(acts) if act]


def expect(
    execution_id: str,
    source: str,
    run_dir: str,
    inputs: list[str],
    approved: list[dict[str, str]] | None,
    most_characters: float = math.inf,
) -> str:
    """Announces the agent's next cell, and returns the incarnation that will run it.

    A person's cell may still run before it. The last outcome is remembered until it starts.
    """
    global _expected
    acts = None if approved is None else [Act(**act) for act in approved]
    _expected = _Execution(
        execution_id, source, Guard(Bounds(run_dir, inputs), acts), most_characters
    )
    return _INCARNATION


def outcome(execution_id: str, with_outputs: bool) -> dict[str, Any] | None:
    """How the cell ended, or None if this kernel did not run it."""
    if _latest is None or _latest.id != execution_id or _latest.status is None:
        return None
    # The cell's own request may ask, while the last of what it printed is still held back.
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    # A secret that was printed in pieces shows only once they are joined.
    messages = _latest.messages()
    with_outputs = with_outputs or masker()(messages) != messages
    return {
        "status": _latest.status,
        "count": _latest.count,
        "notices": _latest.notices,
        "stopped": [act._asdict() for act in _latest.guard.stopped],
        "messages": messages if with_outputs else None,
    }


def _before(info: Any) -> None:
    global _expected, _latest
    if _expected and info.raw_cell == _expected.source:
        _latest, _expected = _expected, None
        _latest.request = _shell.kernel.get_parent()["header"]["msg_id"]
        _latest.guard.enter()


def _after(result: Any) -> None:
    if _latest is None or _latest.status is not None:
        return
    # A cell can run other cells, as %run does with a notebook.
    if result is not None and result.info.raw_cell != _latest.source:
        return
    interrupted = result is None or isinstance(result.error_in_exec, KeyboardInterrupt)
    _latest.status = "interrupted" if interrupted else "ok" if result.success else "error"
    _latest.count = result.execution_count if result else None
    _latest.notices = _latest.guard.leave()


def _serialize(message: dict[str, Any], *arguments: Any, **options: Any) -> Any:
    """Every message leaves the kernel through here, whatever made it."""
    request = message["parent_header"].get("msg_id")
    if _latest and request and request == _latest.request and isinstance(message["content"], dict):
        message = {**message, "content": masker()(message["content"])}
        if message["header"]["msg_type"] in _SHOWN:
            _latest.remember(message["header"]["msg_type"], message["content"])
    return _unmasked_serialize(message, *arguments, **options)


# When another process takes a core, OpenMP's spinning threads slow training tenfold or more. This
# makes them sleep sooner. It counts only if it is set before the library loads.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")

_unmasked_serialize = _shell.kernel.session.serialize
_shell.kernel.session.serialize = _serialize
_shell.events.register("pre_run_cell", _before)
_shell.events.register("post_run_cell", _after)
