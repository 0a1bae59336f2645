"""Counts the tokens of one request, from the provider's reports or else from its size."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

# Prose has about four bytes to a token and numbers fewer, so an estimate errs on the high side.
_BYTES_PER_TOKEN = 3
# Providers scale an image down to about this many tokens, whatever the size of its file.
_IMAGE = 1600
# The most that a model writes in one reply, for a request that sets no limit.
_LONGEST_REPLY = 65_536

# What each count of Claude's and Gemini's reports adds. As in the panel, a token read from the
# cache counts a tenth. Gemini's prompt count includes its cached tokens.
_INPUT = {
    "input_tokens": 1,
    "cache_creation_input_tokens": 1,
    "cache_read_input_tokens": 0.1,
    "promptTokenCount": 1,
    "toolUsePromptTokenCount": 1,
    "cachedContentTokenCount": -0.9,
}
_OUTPUT = {"output_tokens": 1, "candidatesTokenCount": 1, "thoughtsTokenCount": 1}
# The fields of a reply that hold what the model wrote.
_WRITTEN = ("text", "thinking", "partial_json", "args", "input")


def _size(data: Any) -> int:
    """In bytes, with an image as text of the same cost."""
    if isinstance(data, list):
        return sum(_size(item) for item in data)
    if not isinstance(data, dict):
        return len(str(data).encode(errors="replace"))
    if str(data.get("media_type") or data.get("mimeType")).startswith("image/"):
        return _IMAGE * _BYTES_PER_TOKEN
    return sum(len(name) + _size(item) for name, item in data.items())


def _tokens_in(size: int) -> int:
    return math.ceil(size / _BYTES_PER_TOKEN)


class Meter:
    def __init__(self, request: Mapping[str, Any]) -> None:
        self._sent = _tokens_in(_size(request))
        limit = request.get("max_tokens")
        # What the request may come to.
        self.most = self._sent + (limit if isinstance(limit, int) and limit > 0 else _LONGEST_REPLY)
        self._counts: dict[str, int] = {}
        self._written = 0
        self._ended = False
        self._unstreamed = bytearray()

    def feed(self, events: bytes) -> None:
        """Takes whole events of a stream, or a piece of an answer that is not streamed."""
        for line in events.splitlines():
            if line.startswith(b"data:"):
                with suppress(ValueError):
                    self._read(json.loads(line[5:]))
            elif not line.startswith((b"event:", b":")):
                self._unstreamed += line

    def total(self) -> tuple[int, bool]:
        """The tokens, and whether they are exactly what the provider reported."""
        try:
            self._read(json.loads(self._unstreamed))
        except ValueError:
            self._written += len(self._unstreamed)
        self._unstreamed.clear()
        sent, written = (
            sum(weight * self._counts.get(name, 0) for name, weight in weights.items())
            for weights in (_INPUT, _OUTPUT)
        )
        # The last report comes with the end of the reply, so one that is cut off lacks it.
        exact = self._ended and sent > 0 and (written > 0 or self._written == 0)
        if not exact:
            sent, written = sent or self._sent, max(written, _tokens_in(self._written))
        return round(sent + written), exact

    def _read(self, data: Any) -> None:
        if isinstance(data, list):
            for item in data:
                self._read(item)
        elif isinstance(data, dict):
            for name, item in data.items():
                if name in _WRITTEN:
                    # Never looked into, so a model cannot be made to write its own report.
                    self._written += _size(item)
                elif name in ("usage", "usageMetadata") and isinstance(item, dict):
                    # A report is a running total, and may leave out what has not changed.
                    self._counts |= {key: n for key, n in item.items() if isinstance(n, int)}
                elif name in ("stop_reason", "finishReason", "blockReason"):
                    self._ended |= bool(item)
                else:
                    self._read(item)
