"""What a target is made of, what a constant guess at it scores, and what gives it away."""

from __future__ import annotations

import math
import sys
from collections import Counter
from typing import Any

from .probe_report import FEW, Entry
from .probe_tables import columns_of, is_a, is_series, label_of, length, pick, sample_of, spread
from .relations import find_formulas, score_alone

_ROWS = 10_000
_MOST_CLASSES = 20
_SCREENED_ROWS = 500
_SCREENED_COLUMNS = 40
_FORMULA_ROWS = 100


class Target:
    """A sample of one column of true values. `classify` is None where only the values can tell."""

    def __init__(self, data: Any, classify: bool | None = None, among: Any = None) -> None:
        ((name, self.column),) = columns_of(data, 2).items()
        self.name = name if name and name != "column 0" else None
        self.is_boolean = str(self.column.dtype).lower().startswith("bool")
        positions = spread(len(self.column) if among is None else len(among), _ROWS)
        self.values = pick(self.column, positions if among is None else among[positions])
        if classify is None:
            head = self.values[:500]
            is_whole = head.dtype == float and bool((head % 1 == 0).all())
            classify = head.dtype == object or (is_whole and len(set(head)) <= _MOST_CLASSES)
        self.classes = _shares(self.values) if classify else None

    @staticmethod
    def of(data: Any, classify: bool | None = None, among: Any = None) -> Target | None:
        if not length(data) or is_a(data, "scipy.sparse", "spmatrix", "sparray"):
            return None
        is_single = is_series(data) or len(columns_of(data[:1], 2)) == 1
        return Target(data, classify, among) if is_single else None

    def entry(self) -> Entry:
        if self.classes is None:
            return {"name": self.name}
        classes = [
            {"label": label_of(bool(value) if self.is_boolean else value), "share": share}
            for value, share in list(self.classes.items())[:FEW]
        ]
        return {"name": self.name, "classes": classes, "classCount": len(self.classes)}

    def baseline(self, metric: str, options: dict[str, Any]) -> float | None:
        import numpy as np

        if options.get("sample_weight") is not None or options.get("normalize") is False:
            return None
        if self.classes is None:
            values = self.values
            errors = {
                "mean_squared_error": lambda: values.var() ** (0.5 + options.get("squared", 1) / 2),
                "root_mean_squared_error": values.std,
                "mean_absolute_error": lambda: abs(values - np.median(values)).mean(),
                "r2_score": lambda: 0,
                "explained_variance_score": lambda: 0,
            }
            return float(errors[metric]()) if metric in errors else None
        shares = list(self.classes.values())
        scores = {
            "accuracy_score": shares[0],
            "balanced_accuracy_score": 0 if options.get("adjusted") else 1 / len(shares),
            "roc_auc_score": 0.5,
            "matthews_corrcoef": 0,
            "cohen_kappa_score": 0,
            "log_loss": -sum(share * math.log(share) for share in shares),
        }
        positive = self.classes.get(options.get("pos_label", 1))
        if positive and len(shares) == 2:
            scores["average_precision_score"] = positive
            scores["brier_score_loss"] = positive * (1 - positive)
            if options.get("average", "binary") == "binary":
                scores["f1_score"] = 2 * positive / (1 + positive)
        return scores.get(metric)

    def determined_by(self, features: Any) -> list[Entry]:
        """The built-in analyst's tests, which take too long to run on every column."""
        pd: Any = sys.modules.get("pandas")
        if pd is None or is_a(features, "scipy.sparse", "spmatrix", "sparray"):
            return []
        positions = spread(len(self.column), _SCREENED_ROWS)
        y = pick(self.column, positions)
        classify = self.classes is not None
        if classify:
            # Classes too rare to test would make the scores noise.
            codes = pd.Series(pd.factorize(y)[0])
            is_common = codes.map(codes.value_counts()).to_numpy() >= 10
            positions, y = positions[is_common], y[is_common]
        if len(y) < 30 or len(set(y.tolist())) < 2:
            return []
        sample = sample_of(features, positions, _SCREENED_COLUMNS)
        found: list[Entry] = []
        for name in _suspects(sample, y, classify):
            score = score_alone(pd.Series(sample[name]), pd.Series(y), classify)
            found += [{"features": [name], "score": score}] if score >= 0.95 else []
        numbers = {name: one[:_FORMULA_ROWS] for name, one in sample.items() if one.dtype == float}
        if found or classify or len(numbers) < 2:
            return found
        for terms in find_formulas(pd.DataFrame({**numbers, "": y[:_FORMULA_ROWS]}), ""):
            formula = " ".join(f"{sign} {name}" for sign, name in terms).removeprefix("+ ")
            found.append({"features": [name for _, name in terms], "formula": formula, "score": 1})
        return found


def _shares(values: Any) -> dict[Any, float]:
    import numpy as np

    if values.dtype == object:
        counts = Counter(values.tolist())
    else:
        labels, times = np.unique(values, return_counts=True)
        counts = Counter(dict(zip(labels.tolist(), times.tolist())))
    return {value: count / len(values) for value, count in counts.most_common()}


def _suspects(sample: dict[str, Any], y: Any, classify: bool) -> list[str]:
    """The columns in whose order neighbouring rows have nearly the same target."""
    import numpy as np
    import pandas as pd

    ranks = np.unique(pd.factorize(y)[0] if classify else y, return_inverse=True)[1]

    def unlikeness(order: Any) -> float:
        steps = np.diff(ranks[order])
        return float(np.count_nonzero(steps) if classify else (steps**2).sum())

    shares = np.bincount(ranks) / len(y)
    chance = len(y) * (1 - (shares**2).sum() if classify else 2 * ranks.var())
    scores = {
        name: unlikeness(np.argsort(pd.factorize(x)[0] if x.dtype == object else x, kind="stable"))
        for name, x in sample.items()
    }
    return [
        name for name in sorted(scores, key=scores.__getitem__)[:3] if scores[name] < chance / 6
    ]
