"""Describes variables and images for the agent, in bounded time and without running user code."""

from __future__ import annotations

import base64
import inspect
import io
import reprlib
import sys
from typing import Any

from IPython.core.getipython import get_ipython

_SAMPLE_ROWS = 200_000
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 2000
_brief.maxlist = _brief.maxtuple = _brief.maxdict = _brief.maxset = 50


def _variables() -> dict[str, Any]:
    shell: Any = get_ipython()
    return {
        name: value
        for name, value in shell.user_ns.items()
        if name[0] != "_" and name not in shell.user_ns_hidden and not inspect.ismodule(value)
    }


def _variable(name: str) -> Any:
    variables = _variables()
    if name not in variables:
        raise NameError(f"There is no variable named {name!r}.")
    return variables[name]


def _is(value: Any, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return bool(loaded) and isinstance(value, tuple(getattr(loaded, name) for name in classes))


def _kind(value: Any) -> str:
    name = type(value).__name__
    # Asking a lazy frame for its shape would compute it.
    if _is(value, "pandas", "DataFrame", "Series") or _is(value, "numpy", "ndarray"):
        return f"{name} {value.shape}"
    return f"{name} of {len(value)}" if isinstance(value, (list, tuple, dict, set)) else name


def list_variables() -> str:
    return "\n".join(f"{name}: {_kind(value)}" for name, value in _variables().items())


def describe(name: str) -> str:
    value = _variable(name)
    if not _is(value, "pandas", "DataFrame", "Series"):
        return f"{_kind(value)}\n{_brief.repr(value)}"
    frame = value if value.ndim == 2 else value.to_frame()
    sample = frame.iloc[:: len(frame) // _SAMPLE_ROWS + 1]
    counted = f", distinct values among {len(sample)} rows" if len(sample) < len(frame) else ""
    lines = [f"{_kind(value)}{counted}"]
    for position, column in enumerate(frame.columns):
        present = sample.iloc[:, position].dropna()
        values = (present.astype(str) if present.dtype == object else present).drop_duplicates()
        shown = ", ".join(repr(item)[:40] for item in values.head(5).tolist())
        missing = frame.iloc[:, position].isna().sum()
        lines.append(
            f"{column!r}: {present.dtype}, {missing} missing, {len(values)} distinct: {shown}"
        )
    return "\n".join(lines)


def echo(text: str) -> str:
    """Like every helper's result, this is masked on its way out."""
    return text


def columns(name: str) -> list[str]:
    return [str(column) for column in _variable(name).columns]


def shrink(data: str, longest: int) -> str:
    """An image as a PNG of at most this many pixels a side. Both are base64."""
    from PIL import Image

    image = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGBA")
    image.thumbnail((longest, longest))
    smaller = io.BytesIO()
    image.save(smaller, "PNG")
    return base64.b64encode(smaller.getvalue()).decode()
