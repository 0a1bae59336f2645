"""Answers for the keeper and the files of a kernel that the server cannot reach on its own disk.

These functions touch no variable, so they can also be called on the kernel's control channel,
while a cell runs. A subshell would fire IPython's events in mid-cell, which closes its figures.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from . import peeking
from .scratch_wire import Channel, Message, dial

_REQUEST = "muse_request"
_shell: Any = get_ipython()
_calls: dict[str, Channel] = {}


def attach() -> None:
    kernel = _shell.kernel
    publish = kernel._publish_status

    def publish_status(status: str, channel: str, *more: Any, **options: Any) -> None:
        # JupyterLab and the server would take this request's `idle` for the end of the cell.
        kind = kernel.get_parent(channel).get("header", {}).get("msg_type")
        if kind != _REQUEST:
            publish(status, channel, *more, **options)

    if _REQUEST not in kernel.control_handlers:
        kernel._publish_status = publish_status
    kernel.control_handlers[_REQUEST] = _answer


def _answer(stream: Any, identities: Any, request: Message) -> None:
    name, arguments = request["content"]["name"], request["content"]["arguments"]
    reply = sys.modules[str(__package__)].call("aside", globals()["__version__"], name, arguments)
    _shell.kernel.session.send(stream, "muse_reply", json.loads(reply.text), request, identities)


def peek(what: str, path: str) -> Any:
    return peeking.peek(Path(_shell.starting_dir), "", path, what)


def open_call(call: str, request: str) -> bool:
    """False if there is no keeper."""
    keeper = getattr(_shell, "_muse_keeper", None)
    if keeper is None or keeper.process.poll() is not None:
        return False
    _calls[call] = dial(keeper.address, json.loads(request))
    return True


def read_call(call: str) -> list[Message]:
    """The events so far. It waits only briefly, since other requests queue up behind it."""
    channel, events = _calls.get(call), list[Message]()
    while channel and len(events) < 100 and channel.connection.poll(0 if events else 0.1):
        events.append(channel.receive() or {"type": "failed", "gone": True})
        if events[-1]["type"] in ("end", "failed"):
            close_call(call)
            break
    return events if channel else [{"type": "failed", "gone": True}]


def close_call(call: str) -> None:
    if channel := _calls.pop(call, None):
        channel.close()
