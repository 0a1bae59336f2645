"""Tells which estimator's predictions a metric was given."""

from __future__ import annotations

from typing import Any

from .probe_report import remember
from .probe_tables import length, spread

_SAMPLE = 200


class Guesses:
    """Predictions are known again after clipping, rounding, a threshold or a change of scale."""

    def __init__(self) -> None:
        self._made: dict[tuple[str, str, int], Any] = {}

    def add(self, name: str, method: str, predicted: Any) -> None:
        if rows := length(predicted):
            remember(self._made, (name, method, rows), _sample(predicted, rows))

    def maker(self, given: Any) -> str:
        """Empty for a rule made by hand, a blend or a resample."""
        rows = length(given)
        makers = [(name, made) for (name, _, size), made in self._made.items() if size == rows]
        sample = _sample(given, rows) if rows and makers else None
        return next((name for name, made in reversed(makers) if _follows(sample, made)), "")


def _sample(values: Any, rows: int) -> Any:
    """Of several columns, the last."""
    import numpy as np

    positions = spread(rows, _SAMPLE)
    picked = values.iloc[positions] if hasattr(values, "iloc") else np.asarray(values)[positions]
    return np.asarray(picked).reshape(len(positions), -1)[:, -1].copy()


def _follows(given: Any, made: Any) -> bool:
    """Whether `given` is a function of `made` that keeps its order, or reverses it."""
    order = made.argsort(kind="stable")
    given, made = given[order], made[order]
    steps, ties = given[1:] != given[:-1], made[1:] == made[:-1]
    rises = (given[1:] > given[:-1])[steps]
    if not steps.any():
        return bool(ties.all())
    return not (steps & ties).any() and bool(rises.all() or not rises.any())
