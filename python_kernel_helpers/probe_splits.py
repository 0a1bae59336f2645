"""Measures whether the two sides of a split are mixed in time, or share entities."""

from __future__ import annotations

import re
import sys
from typing import Any

from .probe_report import Entry, Report
from .probe_tables import columns_of, is_a, kind_of, length, pick, sample_of, spread
from .probe_targets import Target

_COLUMNS = 40
_DATES = 500
# Entities are looked for among the first rows only.
_WINDOW = 50_000
_PAIRS = 1000
_TRAITS = 12
# Looking a label up in a longer index would first build a table of all its labels.
_INDEXED_ROWS = 200_000
_ISO_DATE = re.compile(r"(19|20)\d\d-[01]\d-[0-3]\d")
# Ids and amounts can be as large as a Unix time, so the name has to say that it is one.
_TIME_NAME = re.compile(r"\b(ts|epoch|unix\w*|(date)?time(stamp)?|date|created|updated|at)\b")
_NO_TIME_NAME = re.compile(r"\b(id|key|no|to date|elapsed|duration|total|spent|amount|value)\b")
# From 1990 to 2060, in seconds and in milliseconds.
_UNIX_TIMES = [(6.3e8, 2.84e9), (6.3e11, 2.84e12)]
_CODE = re.compile(r"\S*\d\S*")
_KEY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|no|nr|nbr)$|^id[\W_])|[a-z]I[Dd]$|"
    r"(?i:^(user|customer|client|patient|subject|person|participant|student|speaker|device|"
    r"account|household|player|employee|author)([\W_]?(id|name|number|code|#))?$)"
)


def is_labelled(data: Any) -> bool:
    return is_a(data, "pandas", "DataFrame", "Series")


def measure_split(report: Report, arrays: tuple[Any, ...], train: Any, test: Any) -> Entry:
    """`train` and `test` are positions in each array. A later array may be the target."""
    target = next(filter(None, (Target.of(one, among=test) for one in arrays[1:])), None)
    entry: Entry = {"target": target and target.entry()}
    labelled = next(filter(is_labelled, arrays), None)
    source = _source(report, arrays, labelled)
    if source is None:
        return entry
    at = None if labelled is None else _positions(source, labelled.index)
    sides = (train, test) if at is None else (at[train], at[test])
    return {**entry, **_compare(source, *sides, (target, train) if target else None)}


def measure_sides(report: Report, fitted: Any, y: Any, data: Any) -> Entry | None:
    """For a model that was fitted on the index `fitted`, and is now given `data`."""
    if len(data) > _INDEXED_ROWS or len(data) < 5 or not fitted.is_unique:
        return None
    if (fitted.get_indexer(data.index[spread(len(data), 50)]) >= 0).any():
        return None
    source = _source(report, (data,), data, len(fitted) + len(data))
    if source is None:
        return None
    train, test = _positions(source, fitted), _positions(source, data.index)
    if train.min() < 0:
        return None
    target = Target.of(y)
    rows = sys.modules["numpy"].arange(len(train))
    return _compare(source, train, test, (target, rows) if target else None)


def _positions(source: Any, labels: Any) -> Any:
    """None if they are the source's own rows, in its order."""
    return None if source.index.equals(labels) else source.index.get_indexer(labels)


def _source(report: Report, arrays: tuple[Any, ...], labelled: Any, least: int = 0) -> Any:
    """The frame that these rows came from, which may still have the dates and names they lack."""
    rows = length(arrays[0]) or 0
    positions = spread(rows, 48)
    values = [*arrays, *report.namespace.values()]
    frames = {id(one): one for one in values if is_a(one, "pandas", "DataFrame")}
    large = [frame for frame in frames.values() if len(frame) >= max(rows, least)]
    ours = None
    ranked = sorted((-_promise(frame), len(frame), at) for at, frame in enumerate(large))
    promising = [large[at] for promise, _, at in ranked if promise]
    # A table that was built from events has fewer dates and keys than the events' own tables.
    for frame in [*promising[:4], *sorted(promising[4:], key=len)[:1]]:
        if any(frame is one for one in arrays):
            return frame
        at = positions if len(frame) == rows else None
        if labelled is not None and not frame.index.equals(labelled.index):
            is_quick = len(frame) <= _INDEXED_ROWS or is_a(frame.index, "pandas", "RangeIndex")
            can_find = is_quick and frame.index.is_unique
            at = frame.index.get_indexer(labelled.index[positions]) if can_find else None
        if at is None or at.min() < 0:
            continue
        ours = ours or {key for one in arrays for key in _fingerprints(one, positions)}
        if not ours.isdisjoint(_fingerprints(frame, at)):
            return frame
    return None


def _promise(frame: Any) -> int:
    """How many of its columns could be a date or an entity."""
    if len(frame) == 0:
        return 0
    columns = _named_columns(frame)
    return sum(_is_date(name, one) or _is_key(name, one) for name, one in columns.items())


def _named_columns(frame: Any) -> dict[str, Any]:
    index = frame.index
    is_data = index.nlevels == 1 and (index.name is not None or index.dtype.kind == "M")
    own = {str(index.name or "the index"): index.array} if is_data else {}
    return {**own, **columns_of(frame, _COLUMNS)}


def _matches(column: Any, pattern: Any) -> bool:
    if kind_of(column.dtype) not in ("text", "category"):
        return False
    ends = (column[at] for at in (0, len(column) // 2, -1))
    return all(isinstance(text, str) and pattern(text) for text in ends)


def _is_date(name: str, column: Any) -> bool:
    kind = kind_of(column.dtype)
    if kind == "number":
        return _is_unix_time(name, column)
    return kind == "date" or _matches(column, _ISO_DATE.match)


def _is_unix_time(name: str, column: Any) -> bool:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
    if not _TIME_NAME.search(words) or _NO_TIME_NAME.search(words):
        return False
    values = pick(column, spread(len(column), _DATES))
    known = values[~sys.modules["numpy"].isnan(values)]
    return len(known) > 0 and any(a < known.min() and known.max() < b for a, b in _UNIX_TIMES)


def _is_key(name: str, column: Any) -> bool:
    is_named = bool(_KEY_NAME.search(name))
    return (is_named or _matches(column, _CODE.fullmatch)) and not _is_date(name, column)


def _fingerprints(data: Any, positions: Any) -> set[tuple[int, ...]]:
    """Which of these rows are equal, or how they rank, in each column. Scaling keeps that."""
    import numpy as np

    if is_a(data, "scipy.sparse", "spmatrix", "sparray"):
        return set()
    found = set()
    for values in sample_of(data, positions, _COLUMNS).values():
        ranks = np.unique(values.astype(str) if values.dtype == object else values, False, True)[1]
        if np.bincount(ranks).max() <= len(ranks) - 6:
            found.add(tuple(ranks.tolist()))
    return found


def _compare(source: Any, train: Any, test: Any, outcome: tuple[Target, Any] | None) -> Entry:
    """`outcome` is the target, and the positions in it of the training rows."""
    columns = _named_columns(source)
    dates = [(name, one) for name, one in columns.items() if _is_date(name, one)][:3]
    times = [_time(name, one, train, test) for name, one in dates]
    keys = [name for name, one in columns.items() if _is_key(name, one)]
    keys.sort(key=lambda name: not _KEY_NAME.search(name))
    found = (_entity(name, columns, train, test, outcome) for name in keys[:3])
    return {
        "time": max(filter(None, times), key=lambda time: time["ordered"], default=None),
        "sameDates": [name for name, one in dates if _is_one_value(one, train, test)] or None,
        "entity": max(filter(None, found), key=lambda one: one["targetLikeness"], default=None),
    }


def _is_one_value(column: Any, *sides: Any) -> bool:
    samples = (pick(column, side[spread(len(side), _DATES)]).tolist() for side in sides)
    return len({value for sample in samples for value in sample}) == 1


def _time(name: str, column: Any, train: Any, test: Any) -> Entry | None:
    import numpy as np

    def dates(positions: Any) -> Any:
        values = pick(column, positions)
        return values[~sys.modules["pandas"].isna(values)]

    early, late = (dates(side[spread(len(side), _DATES)]) for side in (train, test))
    if len(late) == 0 or len(early) == 0:
        return None
    # A few dates are no order in time, unless they are cut-offs and the test rows' come last.
    if len(set(early.tolist())) < 5 and not late.min() > early.max():
        return None
    # Neighbours, so that series which are stacked one after another count as ordered too.
    starts = spread(len(column) - 1, _DATES // 2)
    first, second = pick(column, starts), pick(column, starts + 1)
    known = ~(sys.modules["pandas"].isna(first) | sys.modules["pandas"].isna(second))
    rises, falls = (first[known] < second[known]).sum(), (first[known] > second[known]).sum()
    ordered = min(rises, falls) <= 0.05 * known.sum()
    return {"column": name, "ordered": ordered, "interleaved": np.mean(late < early.max())}


def _entity(
    name: str, columns: dict[str, Any], train: Any, test: Any, outcome: tuple[Target, Any] | None
) -> Entry | None:
    import numpy as np
    import pandas as pd

    codes, names = pd.factorize(columns[name][:_WINDOW])
    if len(names) < 10 or np.count_nonzero(codes >= 0) < 1.2 * len(names):
        return None
    rows_each = np.count_nonzero(codes >= 0) / len(names)
    inside = np.flatnonzero(train < len(codes))
    trained, tested = codes[train[inside]], codes[test[test < len(codes)]]
    if len(trained) == 0 or len(tested) == 0:
        return None
    is_trained = np.zeros(len(names) + 1, bool)
    is_trained[trained] = True
    is_trained[-1] = False
    entry = {"column": name, "rowsEach": rows_each, "shared": is_trained[tested].mean()}

    # Pairs of training rows of the same entity, beside pairs of any two.
    inside = inside[trained >= 0]
    inside = inside[np.argsort(codes[train[inside]], kind="stable")]
    repeats = np.flatnonzero(np.diff(codes[train[inside]]) == 0)
    repeats = repeats[spread(len(repeats), _PAIRS)]
    first, second = inside[repeats], inside[repeats + 1]

    def likeness(column: Any, positions: Any, is_label: bool) -> float:
        values = pick(column, positions[np.concatenate([first, second])])
        ranks = pd.factorize(values, sort=not is_label)[0].reshape(2, -1)
        pairs = (ranks[0] - ranks[1], ranks[0] - np.roll(ranks[1], 1))
        same, apart = ((gaps != 0 if is_label else gaps**2).mean() for gaps in pairs)
        return float(np.clip(1 - same / apart, 0, 1)) if apart > 0.01 else 0

    target = outcome[0] if outcome else None
    others = [one for other, one in columns.items() if other not in (name, target and target.name)]
    entry["fixedTraits"] = sum(likeness(one, train, True) > 0.98 for one in others[:_TRAITS])
    entry["targetLikeness"] = (
        likeness(outcome[0].column, outcome[1], bool(outcome[0].classes)) if outcome else 0
    )
    return entry
