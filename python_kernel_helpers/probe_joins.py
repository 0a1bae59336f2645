"""Measures a pandas merge or join from the row positions that pandas has matched."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any

from .probe_report import Entry, Report


def observe_join(report: Report, operation: Any) -> Any:
    if operation.how == "asof" or getattr(operation, "anti_join", False):
        return None
    entry = report.call("joins", operation.how, operation.right.shape)
    # pandas and seaborn make joins of their own.
    if entry is None or entry.pop("within") not in ("merge", "join"):
        return None
    given = [] if operation.left_on is None else operation.left_on
    keys = [str(key) for key in given if isinstance(key, (str, int))]
    # Older pandas makes a cross join as an inner one, on a column of its own.
    is_cross = "Cross" in type(operation).__name__ or any(key[:7] == "_cross_" for key in keys)
    entry.update({"how": "cross"} if is_cross else {"how": operation.how, "keys": keys})
    entry["validate"] = _validate()

    def finish(result: tuple[Any, Any, Any]) -> None:
        index, left, right = result
        entry.update(_measure(left, right, len(operation.left), len(operation.right)))
        entry["rows"] = len(index)
        report.add("joins", entry)

    return finish


def _validate() -> str | None:
    """The operation does not keep this argument."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_name != "merge":
        frame = frame.f_back
    return frame.f_locals.get("validate") if frame else None


def _measure(left: Any, right: Any, left_rows: int, right_rows: int) -> Entry:
    """A side has a position for each row of the result, -1 for none. None means 0, 1, 2..."""
    import numpy as np

    is_paired = None
    for positions in (left, right):
        if positions is not None and len(positions) and positions.min() < 0:
            is_paired = positions >= 0 if is_paired is None else is_paired & (positions >= 0)

    sides, repeats = [], []
    for positions, rows in ((left, left_rows), (right, right_rows)):
        if positions is None:
            matched, repeated = rows if is_paired is None else int(is_paired.sum()), 0
        else:
            positions = positions if is_paired is None else positions[is_paired]
            times = np.bincount(positions, minlength=rows)
            matched = int(np.count_nonzero(times))
            repeated = int(np.count_nonzero(times > 1)) if matched < len(positions) else 0
            repeats += [(times, positions)] if repeated else []
        sides.append({"rows": rows, "unmatched": rows - matched, "repeated": repeated})
    both = [(times > 1)[positions] for times, positions in repeats] if len(repeats) == 2 else None
    many_to_many = bool(both and (both[0] & both[1]).any())
    return {"left": sides[0], "right": sides[1], "manyToMany": many_to_many}
