"""Measures how columns relate to the target and to each other, for the built-in analyst."""

from __future__ import annotations

import itertools
import math
from typing import Any

_SAMPLE = 2000
# A formula must hold in this share of the rows.
_NEARLY_ALL = 0.95
# Trying every pair would take the square of the columns.
_MOST_OPERANDS = 100


def relate(
    source: str, target: str, classify: bool, times: list[str], entities: list[str]
) -> dict[str, Any]:
    """Runs `source`, which makes the cleaned table `data`, away from the notebook's variables.

    `times` are the columns that might be the timeline, and `entities` those that might name who or
    what a row is about.
    """
    import numpy as np
    import pandas as pd

    scope: dict[str, Any] = {"np": np, "pd": pd}
    exec(source, scope)
    data = scope["data"].reset_index(drop=True)
    if classify:
        # Classes too rare to test would make every measure below noise.
        counts = data[target].value_counts()
        data = data[data[target].isin(counts.index[counts >= 10])]
        each = max(_SAMPLE // data[target].nunique(), 50)
        sample = data.sample(frac=1, random_state=0).groupby(target).head(each)
    else:
        sample = data.sample(min(len(data), _SAMPLE), random_state=0)
    others = [name for name in data if name != target]

    with np.errstate(all="ignore"):
        alone = [(name, score_alone(sample[name], sample[target], classify)) for name in others]
        strong = [name for name, score in alone if score > 0.8]
        return {
            "alone": alone,
            "formulas": [] if classify else find_formulas(sample, target),
            "durations": [] if classify else _durations(sample, target),
            "times": [_timeline(data, name, target, classify) for name in times],
            "entities": _entities(data.head(200_000), entities, strong, target, classify),
        }


def _as_numbers(values: Any) -> Any:
    """Ranks, with text in alphabetical order. Missing stays missing."""
    import pandas as pd

    if values.dtype.kind in "biufM":
        return values.rank()
    codes = pd.factorize(values, sort=True)[0]
    return pd.Series(codes, index=values.index).where(values.notna())


def score_alone(values: Any, target: Any, classify: bool) -> float:
    """How well a tree on one column predicts unseen rows: 0 is chance and 1 is perfect."""
    import numpy as np
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    x = _as_numbers(values).fillna(-1).to_numpy(np.float32)[:, None]
    y = _as_numbers(target).to_numpy()
    if classify:
        y = np.unique(y, return_inverse=True)[1]
    # Alternate rows of the sorted target, so that both halves hold every class.
    order = np.argsort(y, kind="stable")
    predicted = np.empty_like(y)
    for fit, held in [(order[::2], order[1::2]), (order[1::2], order[::2])]:
        tree = DecisionTreeClassifier if classify else DecisionTreeRegressor
        model = tree(max_leaf_nodes=100, min_samples_leaf=2, random_state=0)
        predicted[held] = model.fit(x[fit], y[fit]).predict(x[held])
    if classify:
        recalls = np.bincount(y, predicted == y) / np.bincount(y)
        return float((recalls.mean() - 1 / len(recalls)) / (1 - 1 / len(recalls)))
    # On few rows a tree is too coarse to follow even an exact copy.
    straight = np.corrcoef(x[:, 0], y)[0, 1] ** 2
    return float(np.nan_to_num(np.fmax(1 - ((predicted - y) ** 2).mean() / y.var(), straight)))


def find_formulas(sample: Any, target: str) -> list[list[tuple[str, str]]]:
    """Arithmetic on other columns that gives the target, as terms of an operator and a column."""
    import numpy as np

    # Rows at the commonest value, often zero, would agree with many formulas.
    sample = sample[sample[target] != sample[target].mode()[0]]
    numbers = sample.drop(columns=target).select_dtypes("number").astype(float)
    numbers = numbers.loc[:, numbers.nunique() > 1]
    names, x, y = list(numbers), numbers.to_numpy(), sample[target].to_numpy(float)
    if len(y) < 15 or not names:
        return []
    # Wide enough for a target that was rounded after it was computed.
    tolerance = 0.005 * np.median(np.abs(y - np.median(y))) + 1e-9 * np.abs(y).max()

    def holds(values: Any, rows: int) -> Any:
        known = ~np.isnan(values)
        close = (np.abs(values - y[:rows, None]) <= tolerance).sum(axis=0)
        return (close >= _NEARLY_ALL * known.sum(axis=0)) & (known.mean(axis=0) >= 0.5)

    # A copy of the target would pair up with any column that is mostly zero or one.
    usable = ~holds(x, len(y))
    names, x = list(itertools.compress(names, usable)), x[:, usable]
    found = []
    operators = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
    head = x[:40]
    pairs: set[tuple[Any, int, str, Any]] = set()
    for a, (order, (sign, apply)) in itertools.product(
        _closest(x, y), enumerate(operators.items())
    ):
        after = np.flatnonzero(holds(apply(head[:, [a]], head), len(head)))
        before = np.flatnonzero(holds(apply(head, head[:, [a]]), len(head)))
        pairs |= {(a, order, sign, b) for b in after} | {(b, order, sign, a) for b in before}
    for a, _, sign, b in sorted(pairs):
        is_new = a < b or (a > b and sign in "-/")
        if is_new and holds(operators[sign](x[:, [a]], x[:, [b]]), len(y))[0]:
            found.append([("+", names[a]), (sign, names[b])])
    if found or not names or len(y) < 3 * len(names):
        return found

    # A total of three or more parts shows as a linear fit whose weights are all 1, -1 or 0.
    parts = np.nan_to_num(x)
    weights = np.linalg.lstsq(parts, y, rcond=None)[0].round()
    if np.abs(weights).max() == 1 and holds((parts @ weights)[:, None], len(y))[0]:
        terms = [("+" if weights[i] > 0 else "-", names[i]) for i in np.flatnonzero(weights)]
        return [sorted(terms, key=lambda term: term[0])]
    return []


def _closest(x: Any, y: Any) -> list[int]:
    """The columns that best follow the target, in value or in size. One of a formula's two does."""
    import numpy as np
    import pandas as pd

    if x.shape[1] <= _MOST_OPERANDS:
        return list(range(x.shape[1]))
    table, target = pd.DataFrame(x), pd.Series(y)
    links: Any = np.fmax(
        table.rank().corrwith(target.rank()).abs(),
        table.abs().rank().corrwith(target.abs().rank()).abs(),
    )
    return list(links.nlargest(_MOST_OPERANDS).index)


def _durations(sample: Any, target: str) -> list[tuple[str, str]]:
    """Pairs of an earlier and a later date whose distance is the target, in whatever unit."""
    dates = sample.select_dtypes(["datetime", "datetimetz"])
    found = []
    for start, end in itertools.permutations(dates.columns[:_MOST_OPERANDS], 2):
        gap = (
            dates[end].dt.tz_localize(None) - dates[start].dt.tz_localize(None)
        ).dt.total_seconds()
        if gap.count() > 10 and gap.median() > 0 and abs(gap.corr(sample[target])) > 0.99:
            found.append((start, end))
    return found


def _timeline(data: Any, name: str, target: str, classify: bool) -> dict[str, Any]:
    import numpy as np

    rank = data[name].rank()
    is_late = rank >= rank.quantile(0.8, interpolation="higher")
    early = data.loc[rank[~is_late].sort_values(kind="stable", na_position="first").index, target]
    periods = [*np.array_split(early.to_numpy(), 4), data.loc[is_late, target].to_numpy()]
    has_order = not classify or data[target].nunique() == 2
    return {
        "name": name,
        "order": abs(np.nan_to_num(rank.corr(data.index.to_series()))),
        "drift": abs(np.nan_to_num(rank.corr(_as_numbers(data[target])))) if has_order else 0,
        "lateShare": is_late.mean(),
        "everyPeriodVaries": all(len(set(period.tolist())) > 1 for period in periods),
        "seriesKeys": _series_keys(data.drop(columns=target), name),
    }


def _series_keys(data: Any, time: str) -> list[str] | None:
    """The columns that tell apart the series in a table with about one row per series and date."""
    import pandas as pd

    rows, moments = len(data), data[time].nunique()
    if moments >= 0.99 * rows:
        steps = data[time].sort_values().diff().dropna()
        is_regular = len(steps) > 0 and (steps <= 1.1 * steps.median()).mean() >= 0.75
        return [] if is_regular else None
    levels = {name: data[name].nunique() for name in data if name != time}
    keys = [name for name, count in levels.items() if 1 < count <= 2 * rows / max(moments, 1)]
    keys = [name for name in keys if not pd.api.types.is_float_dtype(data[name])][:8]
    for size in (1, 2, 3):
        for chosen in itertools.combinations(keys, size):
            if math.prod(levels[name] for name in chosen) * moments < 0.99 * rows:
                continue
            is_dense = len(data[list(chosen)].drop_duplicates()) * moments <= 2 * rows
            if is_dense and data.duplicated([time, *chosen]).mean() <= 0.01:
                return list(chosen)
    return None


def _entities(
    data: Any, names: list[str], strong: list[str], target: str, classify: bool
) -> list[dict[str, Any]]:
    """How alike the rows that share a value of each named column are.

    The `strong` columns are scored again on one row of each entity, since one that merely tells the
    entities apart can look as if it predicted the target.
    """
    import pandas as pd

    if not names:
        return []
    traits = {}
    for name in [target, *[name for name in data if name != target][:40]]:
        values = data[name]
        shares = values.value_counts(normalize=True)
        if name == target and classify:
            traits[name] = values.isin(shares.index[:1]).astype(float)
        elif name == target or (len(shares) > 1 and shares.iloc[0] < 0.8):
            traits[name] = _as_numbers(values)
    table = pd.DataFrame(traits)

    found = []
    for name in names:
        key = data[name]
        repeats = key.count() - key.nunique()
        groups = table.groupby(key)
        within = ((table - groups.transform("mean")) ** 2).sum()
        freedom = (groups.count() - 1).clip(lower=0).sum()
        likeness = (1 - within / freedom / table.var()).where(freedom >= 10, 0)
        if pd.api.types.is_numeric_dtype(key) and key.nunique() > 3:
            # Neighbouring values of a quantity are alike, and those of an identifier are not.
            means = groups.mean()
            likeness = likeness.where(means.corrwith(means.shift()).abs() < 0.35, 0)
        likeness = likeness.fillna(0)
        once = data.drop_duplicates(name).head(_SAMPLE)
        rescored = strong if len(once) >= 4 and once[target].nunique() > 1 else []
        found.append(
            {
                "alone": [
                    (each, score_alone(once[each], once[target], classify)) for each in rescored
                ],
                "name": name,
                "repeats": repeats,
                "targetLikeness": likeness[target],
                "fixedTraits": (likeness.drop([name, target], errors="ignore") > 0.98).sum(),
                "fewestPerClass": key.groupby(data[target]).nunique().min() if classify else None,
            }
        )
    return found
