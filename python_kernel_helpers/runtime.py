"""Loads the other helpers into the kernel and calls them, out of sight of its cells."""

from __future__ import annotations

import json
import math
import sys
import types
from typing import Any


class _Reply:
    """The kernel sends back an expression's repr."""

    def __init__(self, **reply: Any) -> None:
        self.text = json.dumps(reply)

    def __repr__(self) -> str:
        return self.text


def _plain(value: Any) -> Any:
    """JSON data for a result, which may hold NumPy values, dates and NaN."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [_plain(item) for item in value]
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def load(name: str, version: str, source: str) -> _Reply:
    """Does nothing if that version is there, since a helper may install hooks as it loads."""
    if getattr(sys.modules.get(f"{__name__}.{name}"), "__version__", None) == version:
        return _Reply(value=None)
    module = types.ModuleType(f"{__name__}.{name}")
    module.__package__ = __name__
    sys.modules[module.__name__] = module
    exec(compile(source, f"<muse {name}>", "exec"), module.__dict__)
    module.__dict__.update(__version__=version, __source__=source)
    return _Reply(value=None)


def call(name: str, version: str, function: str, arguments: str) -> _Reply:
    module = sys.modules.get(f"{__name__}.{name}")
    masking = sys.modules.get(f"{__name__}.masking")
    if masking is None or getattr(module, "__version__", None) != version:
        return _Reply()
    mask = masking.masker()
    try:
        return _Reply(value=mask(_plain(getattr(module, function)(**json.loads(arguments)))))
    except Exception as error:
        return _Reply(ename=type(error).__name__, message=mask(str(error)))
