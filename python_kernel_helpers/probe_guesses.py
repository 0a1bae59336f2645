"""Tells which estimator's predictions a metric was given."""

from __future__ import annotations

from typing import Any, NamedTuple

from .probe_report import remember
from .probe_tables import length, spread

_SAMPLE = 200


class Maker(NamedTuple):
    """The same for the copies of a model that cross-validation makes, and not for its rivals."""

    name: str = ""
    settings: Any = None


def settings_of(value: Any, depth: int = 6) -> Any:
    """What an estimator was made with, apart from seeds. `get_params` would take far longer."""
    if value is None or isinstance(value, (str, int, float)):
        return repr(value)
    if depth and isinstance(value, (list, tuple)):
        return tuple(settings_of(item, depth - 1) for item in value[:_SAMPLE])
    parts = vars(value) if depth and hasattr(type(value), "get_params") else {}
    names = (name for name in parts if name == name.strip("_") and name != "random_state")
    return (type(value).__name__, *(settings_of(parts[name], depth - 1) for name in names))


class Guesses:
    """Predictions are known again after clipping, rounding, a threshold or a change of scale."""

    def __init__(self) -> None:
        self._made: dict[tuple[Maker, str, int], Any] = {}

    def add(self, maker: Maker, method: str, predicted: Any) -> None:
        if rows := length(predicted):
            remember(self._made, (maker, method, rows), _sample(predicted, rows))

    def maker(self, given: Any) -> Maker:
        """Empty for a rule made by hand, a blend or a resample."""
        rows = length(given)
        makers = [(by, made) for (by, _, size), made in self._made.items() if size == rows]
        sample = _sample(given, rows) if rows and makers else None
        return next((by for by, made in reversed(makers) if _follows(sample, made)), Maker())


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
