"""Recognises training rows whose inputs were scaled anew or blurred, and so equal none."""

from __future__ import annotations

from typing import Any

from .check_values import flat, same, size

# Bounds on the search for neighbours.
_MOST_ROWS, _MOST_CELLS, _SAMPLE = 50_000, 2_000_000, 100


def repetition(train: Any, known: Any, test: Any, truth: Any) -> str | None:
    """Whether the scored rows repeat the training rows, whose answers are `known`."""
    import pandas as pd

    known, truth = pd.Series(flat(known)), pd.Series(flat(truth))
    # Classes in blocks, or in turns, can be the same in two sets by design.
    if same(known, truth) and all(truth.ne(truth.shift(step)).sum() > 20 for step in range(1, 6)):
        return "surely"
    found = truth[:1000].isin(known)
    if len(found) < 10 or found.mean() <= 0.5:
        return None
    is_unique = known.nunique() > 0.95 * len(known)
    if is_unique or _has_twins(train, known.to_numpy(), test, truth.to_numpy()):
        return "surely"
    return "perhaps" if found.all() else None


def _amounts(data: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(data).select_dtypes("number").astype(float)


def _has_twins(train: Any, known: Any, test: Any, truth: Any) -> bool:
    """Whether most rows have a training row with their answer, far nearer than chance allows."""
    import numpy as np

    is_dense = len(np.shape(train)) == 2 and not hasattr(train, "tocsr")
    if not is_dense or not 50 <= size(train) <= _MOST_ROWS or np.size(train) > _MOST_CELLS:
        return False
    step = max(1, len(truth) // _SAMPLE)
    fitted, scored, truth = _amounts(train), _amounts(test[::step]), truth[::step]
    # Codes and counts put unrelated rows on the same spot.
    varied = fitted.columns[fitted.nunique() > len(fitted) / 5]
    if len(varied) < 2:
        return False
    middle, spread = fitted[varied].mean(), fitted[varied].std()
    a, b = (((rows[varied] - middle) / spread).fillna(0).to_numpy() for rows in (scored, fitted))
    squares = ((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T).clip(1e-12)
    order = np.argpartition(squares, (0, 9, 19), axis=1)[:, (0, 9, 19)]
    first, tenth, twentieth = np.sqrt(np.take_along_axis(squares, order, axis=1)).T
    # A ball that holds twice the rows has twice the volume, which gives the data's dimension.
    dimension = np.log(2) / max(np.median(np.log(twentieth / tenth)), np.log(2) / len(varied))
    # By chance, 9% of the rows have a neighbour in the first hundredth of the tenth one's ball.
    is_twin = ((first / tenth) ** dimension < 0.01) & (first > 1e-5)
    if is_twin.mean() <= 0.5:
        return False
    near, far = ((known[order[is_twin, at]] == truth[is_twin]).mean() for at in (0, 1))
    return bool(near >= 0.98 and far < 0.9)
