"""How the processes behind scratch cells start and talk: JSON over a Unix socket or a named pipe.

A connection to the keeper carries one request, with a `kind`, and then events, each with a `type`.
The last event is `end`, with a `result`, or `failed`, with a `message`. Hanging up cancels.
"""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
from multiprocessing.connection import Client
from typing import Any

Message = dict[str, Any]

LARGEST_MESSAGE = 32 * 2**20
# Beside a kernel's connection file, a file with this ending tells its server where the keeper is.
POINTER = ".muse"
# A worker prints this after a cell, so that the keeper knows that it has all that was printed.
END_OF_PRINTS = "\0end of prints\0"
WINDOWS = os.name == "nt"
LINUX = sys.platform == "linux"


class Channel:
    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def send(self, message: Message) -> None:
        self.connection.send_bytes(json.dumps(message).encode())

    def receive(self) -> Message | None:
        """None once the other side has gone."""
        try:
            message = json.loads(self.connection.recv_bytes(LARGEST_MESSAGE))
        except (EOFError, OSError, ValueError):
            return None
        return message if isinstance(message, dict) else None

    def _socket(self) -> socket.socket:
        line = socket.socket(fileno=os.dup(self.connection.fileno()))
        # A default timeout that the notebook has set would change the shared descriptor.
        line.setblocking(True)
        return line

    def hand(self, order: bytes, *descriptors: int) -> None:
        """Sends one byte outside any message, and open files with it. Not on Windows."""
        with self._socket() as line:
            socket.send_fds(line, [order], descriptors)

    def take(self) -> tuple[bytes, list[int]]:
        with self._socket() as line:
            return socket.recv_fds(line, 1, 2)[:2]

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Channel:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def dial(keeper: Message, request: Message) -> Channel:
    """Sends the request only once the other side has shown that it knows the keeper's key."""
    channel = Channel(Client(keeper["address"], authkey=keeper["key"].encode()))
    channel.send(request)
    return channel


def launch(
    code: str, module: str, settings: Message, *flags: str, **options: Any
) -> subprocess.Popen[bytes]:
    """Calls `main(settings)` of a helper in a new Python, out of reach of the kernel's interrupts.

    `code` is a folder that holds the helpers as a package.
    """
    start = (
        f"import json, sys; sys.path[:] = [sys.argv[1], *filter(None, sys.path)]; "
        f"from {__package__}.{module} import main; main(json.loads(sys.stdin.readline()))"
    )
    if WINDOWS:
        options["creationflags"] = 0x08000200  # No window, and a process group of its own.
    else:
        start = f"import os; os.setpgid(0, 0); {start}"
    command = [sys.executable, *flags, "-c", start, code]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **options)
    assert process.stdin
    process.stdin.write(json.dumps(settings).encode() + b"\n")
    return process
