"""Describes the true values that a score was taken against, as far as that changes its meaning."""

from __future__ import annotations

from typing import Any

from .check_values import flat


def scale_of(known: Any, truth: Any) -> str | None:
    """`log` or `standard`, if the answers are no longer in the units that they were recorded in."""
    import numpy as np

    known, truth = flat(known), flat(truth)
    amounts = np.unique(truth)[-200:]
    if truth.dtype.kind != "f" or len(amounts) < 10:
        return None
    # The model may have learnt standardised answers, and be scored in the real units.
    is_alike = abs(truth.mean()) < 1 and 0.5 < truth.std() < 2
    for values in (known, np.concatenate([known, truth])) if is_alike else ():
        if abs(values.mean()) < 1e-6 and any(abs(values.std(ddof=n) - 1) < 1e-6 for n in (0, 1)):
            return "standard"

    def is_recorded(values: Any) -> bool:
        """What people and meters write down has few digits, and its logarithm has all of them."""
        short = np.array([float(f"{value:.10g}") for value in values])
        return len(set(short)) >= 10 and np.allclose(values, short, rtol=1e-13, atol=0)

    undone = (np.exp(amounts), np.expm1(amounts), 10**amounts)
    is_log = any(np.isfinite(one).all() and is_recorded(one) for one in undone)
    return "log" if is_log and not is_recorded(amounts) else None


def commonest_share(truth: Any) -> float:
    import pandas as pd

    return float(pd.Series(flat(truth)).value_counts(normalize=True).iloc[0])
