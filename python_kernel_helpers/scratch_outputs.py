"""Caps and masks what one cell shows, on its way from a worker to the page."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from .scratch_wire import Message

_TEXT_SHOWN = 100_000
_RICH_SHOWN = 8 * 2**20
_MOST_OUTPUTS = 200
# A cell may log much and still give a result. One that shows this much is ended.
_FLOOD = 32 * 2**20
_LEFT_OUT = {"name": "stderr", "text": "\n[The rest of the output is left out.]\n"}


class Outputs:
    """Text goes out by whole lines, so that a secret printed in pieces is masked as one."""

    def __init__(self, mask: Callable[[Any], Any], send: Callable[[Message], None]) -> None:
        self._mask, self._send = mask, send
        self._kept: list[Message] = []
        self._held, self._stream = "", "stdout"
        self._text = self._rich = self._total = 0
        self._cut = False

    @property
    def flooded(self) -> bool:
        return self._total > _FLOOD

    def add(self, output: Message) -> None:
        kind, content = output["type"], output["content"]
        if kind == "stream":
            # Short writes cost far more than their letters.
            self._total += len(content["text"]) + 50
            return self._write(content["name"], content["text"])
        size = len(json.dumps(content))
        self._total += size
        self._rich += size
        self.flush(everything=True)
        if kind == "error" or (self._rich <= _RICH_SHOWN and len(self._kept) < _MOST_OUTPUTS):
            self._emit(kind, content)
        else:
            self._leave_out()

    def _write(self, name: str, text: str) -> None:
        if not text:
            return
        if self._text > _TEXT_SHOWN or len(self._kept) >= _MOST_OUTPUTS:
            return self._leave_out()
        if name != self._stream:
            self.flush(everything=True)
        self._stream = name
        self._held += text
        self._text += len(text)
        if self._text > _TEXT_SHOWN:
            # The cut falls between words, since half of a secret would not be recognised.
            shown = self._mask(self._held)[: len(self._held) - (self._text - _TEXT_SHOWN)]
            self._held = shown[: max(shown.rfind(" "), shown.rfind("\n"), len(shown) - 500, 0)]
            self._leave_out()

    def _leave_out(self) -> None:
        if not self._cut:
            self._cut = True
            self.flush(everything=True)
            self._emit("stream", _LEFT_OUT)

    def flush(self, everything: bool = False) -> None:
        end = len(self._held) if everything else max(map(self._held.rfind, "\r\n")) + 1
        text, self._held = self._held[:end], self._held[end:]
        if text:
            self._emit("stream", {"name": self._stream, "text": text})

    def _emit(self, kind: str, content: Message) -> None:
        output = {"type": kind, "content": content}
        self._send({"type": "output", "output": self._mask(output)})
        last = self._kept[-1] if self._kept else {}
        if kind == last.get("type") == "stream" and last["content"]["name"] == content["name"]:
            last["content"]["text"] += content["text"]
        else:
            self._kept.append({"type": kind, "content": dict(content)})

    def finish(self) -> None:
        """A secret of several lines shows only once they are joined, so all is then sent again."""
        self.flush(everything=True)
        masked = self._mask(self._kept)
        if masked != self._kept:
            for output in [CLEAR, *masked]:
                self._send({"type": "output", "output": output})


CLEAR = {"type": "clear_output", "content": {"wait": False}}
