"""Tells the lines of a trace that this user's server wrote from those that came from elsewhere.

Each line ends in `"seal":"<n>-<mac>"`. The MAC covers the whole file up to itself, and `n` counts
the leading lines that were found unsealed. So the last line alone vouches for all the others, and
any change made without the secret makes the whole trace foreign.
"""

import hmac
import re
from dataclasses import dataclass
from typing import Any

_DIGITS = 32
_ENDING = re.compile(rb'"seal":"(\d+)-([0-9a-f]{%d})"}\n\Z' % _DIGITS)
_CLOSE = b'"}\n'


@dataclass(frozen=True)
class Seal:
    """The state after some whole lines."""

    mac: hmac.HMAC
    foreign: int

    @classmethod
    def after(cls, secret: bytes, lines: bytes) -> "Seal":
        ending = _ENDING.search(lines, max(0, len(lines) - 100))
        covered = ending.start(2) if ending else 0
        mac = hmac.new(secret, lines[:covered], "sha256")
        genuine = ending and hmac.compare_digest(ending[2], _digits(mac))
        mac.update(lines[covered:])
        return cls(mac, int(ending[1]) if ending and genuine else lines.count(b"\n"))

    def over(self, events: list[bytes]) -> tuple[bytes, "Seal"]:
        """These JSON objects as sealed lines, and the state after them."""
        mac, lines = self.mac.copy(), []
        for event in events:
            start = event[:-1] + b',"seal":"%d-' % self.foreign
            mac.update(start)
            end = _digits(mac) + _CLOSE
            mac.update(end)
            lines.append(start + end)
        return b"".join(lines), Seal(mac, self.foreign)


def foreign_part(secret: bytes, lines: bytes) -> dict[str, Any] | None:
    """How many lines came from elsewhere, and a mark for them that their author cannot foresee."""
    count = Seal.after(secret, lines).foreign
    if count == 0:
        return None
    part = b"\n".join(lines.split(b"\n", count)[:count])
    key = hmac.digest(secret, b"mark", "sha256")
    return {"lines": count, "mark": _digits(hmac.new(key, part, "sha256")).decode()}


def _digits(mac: hmac.HMAC) -> bytes:
    return mac.hexdigest()[:_DIGITS].encode()
