"""Recognises predictions that were shifted, scaled or calibrated, and writes that step out.

The step's numbers go into the code as they are. Where they came from is told by the notebook's
code, and by whether they fit the scored rows' answers too well.
"""

from __future__ import annotations

from typing import Any

from .check_values import flat, same

# A line goes through any two points, and through three or four by chance.
_FEWEST_VALUES = 5
# A step that leaves less than this share of the bias was fitted to these very rows.
_BIAS_LEFT = 0.01


def _is_fitted_to(truth: Any, before: Any, after: Any) -> bool:
    import numpy as np

    truth = flat(truth)
    if truth.shape != after.shape or truth.dtype.kind not in "fiub":
        return False
    for middle in (np.mean, np.median):
        bias, left = (abs(middle(truth - guess)) for guess in (before, after))
        # More than the answers' own spread is a change of units, and no correction.
        if left <= _BIAS_LEFT * bias and (bias < truth.std() or left < 1e-9 * truth.std()):
            return True
    return False


def _line(code: str, values: Any, guess: Any) -> str | None:
    """The rising straight line from these values to the guesses, as code."""
    import numpy as np

    if not (np.isfinite(values).all() and np.isfinite(guess).all()):
        return None
    x, y = values - values.mean(), guess - guess.mean()
    slope = float(x @ y / (x @ x))
    shift = float(guess.mean() - slope * values.mean())
    is_on_line = slope > 0 and np.abs(slope * x - y).max() <= 1e-5 * guess.std()
    return f"{slope!r} * {code} + {shift!r}" if is_on_line else None


def shifted(guess: Any, forms: dict[str, Any], truth: Any) -> str | None:
    """Code for guesses that lie on a straight line of one of the forms, or whose log odds do."""
    import numpy as np

    if guess.dtype.kind != "f" or len(np.unique(guess)) < _FEWEST_VALUES:
        return None
    guess = guess.astype(float)
    for code, form in forms.items():
        if form.shape != guess.shape or form.dtype.kind != "f":
            continue
        values = form.astype(float)
        with np.errstate(all="ignore"):
            odds, own = (np.log(one / (1 - one)) for one in (guess, values))
            straight = _line(code, values, guess)
            curved = _line(code, values, odds) or _line(f"np.log({code} / (1 - {code}))", own, odds)
        found = straight or (curved and f"1 / (1 + np.exp(-({curved})))")
        if found:
            return None if _is_fitted_to(truth, values, guess) else found
    return None


def stepped(calibrator: Any, code: str, values: Any, guess: Any) -> str | None:
    """Code for what an isotonic regression makes of these values."""
    import numpy as np

    if not hasattr(calibrator, "X_thresholds_"):
        return None
    inputs, outputs = calibrator.X_thresholds_, calibrator.y_thresholds_
    if not same(np.interp(flat(values), inputs, outputs), guess):
        return None
    return f"np.interp({code}, {inputs.tolist()!r}, {outputs.tolist()!r})"
