"""Compares the frames that a statement names before and after it runs."""

from __future__ import annotations

import sys
from collections import Counter
from typing import Any

from .probe_report import FEW, Entry, Report, library_entry, remember
from .probe_snapshots import SAMPLE_COLUMNS, Snapshot
from .probe_statements import Statement
from .probe_tables import columns_of, is_frame, is_series, label_of
from .profiling import BLANKS, NINES, find_sentinels

_MOST_GROUPS = 30
_MOST_CODES = 10
# A value's rows are counted exactly in a frame up to this long.
_COUNTED_ROWS = 200_000
# These give a part whose make-up is nobody's concern, so no time goes into comparing it.
_PARTS = {"train_test_split", "head", "tail", "sample", "describe"}
_CODERS = {"LabelEncoder", "OrdinalEncoder", "fit_transform", "factorize", "codes", "map"}


class Frames:
    def __init__(self) -> None:
        self._known: dict[int, Snapshot] = {}
        # The names of the latest columns that were given category codes.
        self.coded: dict[str, None] = {}
        self._statement: Statement | None = None
        self._sources: dict[str | None, Snapshot] = {}

    def forget(self) -> None:
        self._known.clear()

    def _snapshot(self, frame: Any, fresh: bool = False) -> Snapshot:
        snapshot = self._known.get(id(frame))
        if fresh or snapshot is None or not snapshot.describes(frame):
            snapshot = Snapshot(frame)
        remember(self._known, id(frame), snapshot)
        return snapshot

    def before(self, report: Report, statement: Statement) -> None:
        self._statement, self._sources = None, {}
        if not statement.binds and not statement.mutates:
            return
        for name in statement.reads:
            value = report.namespace.get(name)
            if (is_frame(value) or is_series(value)) and len(self._sources) < FEW:
                self._sources[name] = self._snapshot(value)
                # Its rows may be gone by the time that there is something to compare them with.
                is_lost = name in statement.binds or statement.words & {"inplace", *_CODERS}
                if is_frame(value) and is_lost:
                    self._sources[name].sample()
        self._statement = statement

    def offer(self, report: Report, frame: Any, /, *_: Any, **__: Any) -> None:
        """A frame that has no name, as in `read_csv(path).dropna()`, is about to lose rows."""
        if self._statement and not self._sources and library_entry() is None:
            self._sources[None] = Snapshot(frame)
            self._sources[None].sample()

    def after(self, report: Report) -> None:
        statement, sources = self._statement, self._sources
        self._statement, self._sources = None, {}
        if statement is None:
            return
        if statement.mutates and statement.indirect:
            self.forget()
        changed = [name for name in sources if name] if statement.mutates else []
        for name in dict.fromkeys([*statement.binds, *changed]):
            frame = report.namespace.get(name)
            if not is_frame(frame) and not is_series(frame):
                continue
            after = self._snapshot(frame, fresh=True)
            origin = name if name in sources else _likeliest(sources, after, statement)
            before = sources.get(origin)
            if before and before.rows == after.rows:
                for spoilt in _spoilt(before, after, statement):
                    column = spoilt["column"] if is_frame(frame) else None
                    report.add("spoilt", {**spoilt, **_place(report, name), "column": column})
            is_same = before and origin == name and _is_same(before, after)
            if is_frame(frame) and not is_same and report.has_room("frames"):
                entry = {**_place(report, name), "from": origin, **_change(before, after)}
                if origin is None:
                    entry["sentinels"] = _sentinels(after)
                if before and statement.words & _CODERS:
                    entry["coded"] = _coded(before, entry, statement)
                    for one in entry["coded"][:FEW]:
                        remember(self.coded, one["column"], None)
                if before and after.rows < before.rows and _PARTS.isdisjoint(statement.words):
                    entry["subset"] = _subset(before, after)
                report.add("frames", entry)


def _place(report: Report, name: str) -> Entry:
    return {"line": report.first_line, "name": name}


def _is_same(a: Snapshot, b: Snapshot) -> bool:
    return (a.rows, a.names, a.kinds, a.nulls) == (b.rows, b.names, b.kinds, b.nulls)


def _likeliest(sources: dict[str | None, Snapshot], new: Snapshot, statement: Statement) -> Any:
    """The source that has most of the new frame's columns, or of those that the statement names."""
    names = set(new.names)

    def likeness(name: str | None) -> tuple[bool, int, int, bool]:
        theirs = sources[name].names
        shared, named = names.intersection(theirs), statement.words.intersection(theirs)
        rows = sources[name].rows
        # A table that is looked up in a join may have more columns, but it gives no rows.
        return bool(shared) and rows >= new.rows, len(shared), len(named), rows == new.rows

    # A function that is given a table makes its result from that, and only looks others up.
    # A single column is more likely a mask or a list of keys.
    given = [name for name in sources if name in statement.given and len(sources[name].names) > 1]
    return max(given or sources, key=likeness, default=None)


def _change(before: Snapshot | None, after: Snapshot) -> Entry:
    entry: Entry = {"after": after.shape()}
    if after.estimated or (before and before.estimated):
        entry["estimated"] = True
    old = {name: at for at, name in enumerate(before.names)} if before else {}
    gaps = [
        (count, name)
        for name, count in zip(after.names, after.nulls)
        if count > (before.nulls[old[name]] if before and name in old else 0)
    ]
    gaps.sort(key=lambda gap: -gap[0])
    entry["gaps"] = [{"column": name, "count": count} for count, name in gaps[:FEW]]
    if before:
        kept = set(after.names)
        entry["before"] = before.shape()
        entry["added"] = [name for name in after.names if name not in old]
        entry["dropped"] = [name for name in old if name not in kept]
        entry["retyped"] = [
            {"column": name, "from": before.kinds[old[name]], "to": kind}
            for name, kind in zip(after.names, after.kinds)
            if name in old and before.kinds[old[name]] != kind
        ]
    return entry


def _spoilt(before: Snapshot, after: Snapshot, statement: Statement) -> list[Entry]:
    """Nulls and infinities beyond those of the columns that each column may be made from."""
    old = {name: at for at, name in enumerate(before.names)}
    named = {old[name] for name in statement.words.intersection(old)}
    most = (max(before.nulls, default=0), max(before.infinite, default=0))
    found = []
    for at, name in enumerate(after.names):
        if not after.nulls[at] and not after.infinite[at]:
            continue
        parts = named | {old[name]} if name in old else named
        had = [sum(counts[part] for part in parts) for counts in (before.nulls, before.infinite)]
        nulls = max(after.nulls[at] - (had if parts else most)[0], 0)
        infinite = max(after.infinite[at] - (had if parts else most)[1], 0)
        if nulls or infinite:
            found.append({"column": name, "rows": after.rows, "nulls": nulls, "infinite": infinite})
    return sorted(found, key=lambda entry: -entry["nulls"] - entry["infinite"])[:FEW]


def _coded(before: Snapshot, change: Entry, statement: Statement) -> list[Entry]:
    texts = {name: values for name, values in before.sample().items() if values.dtype == object}
    origins = {one["column"]: one["column"] for one in change["retyped"] if one["to"] == "number"}
    named = statement.words.intersection(texts)
    if len(named) == len(change["added"]) == 1:
        origins[change["added"][0]] = named.pop()
    found = []
    for name, origin in origins.items():
        labels = {str(text) for text in texts.get(origin, ()) if text is not None}
        # Grades and ranges, such as "B" and "18-25", do sort in their own order.
        if any(len(text) > 1 and not text[0].isdigit() for text in labels):
            found.append({"column": name, "levels": len(labels)})
    return sorted(found, key=lambda entry: -entry["levels"])


def _occurrences(snapshot: Snapshot, column: str, value: Any) -> int:
    values = snapshot.sample()[column]
    if len(values) < snapshot.rows <= _COUNTED_ROWS and snapshot.frame() is not None:
        return int((columns_of(snapshot.frame(), SAMPLE_COLUMNS)[column] == value).sum())
    return round(float((values == value).mean()) * snapshot.rows) if len(values) else 0


def _sentinels(snapshot: Snapshot) -> list[Entry]:
    found = []
    for name, values in snapshot.sample().items():
        codes: list[Any] = []
        if values.dtype == object:
            texts = {text for text in values.tolist() if type(text) is str and len(text) < 9}
            # Beside a plus, a minus is a value.
            texts -= {"-"} if "+" in texts else set()
            codes = sorted(text for text in texts if text.strip().lower() in BLANKS)
        elif values.dtype == float and "pandas" in sys.modules:
            known = values[values == values]
            if len(known) and not {known.min(), known.max()}.isdisjoint([-1, *NINES[1:]]):
                codes = find_sentinels(sys.modules["pandas"].Series(known))
        for code in codes:
            count = _occurrences(snapshot, name, code)
            found.append({"column": name, "value": str(code), "count": count})
    return sorted(found, key=lambda entry: -entry["count"])


def _subset(before: Snapshot, after: Snapshot) -> Entry | None:
    if 2 * len(set(before.names).intersection(after.names)) <= len(after.names):
        return None
    shifted, wiped = [], []
    for name, old in before.sample().items() if after.rows else ():
        new = after.sample().get(name)
        if new is None or new.dtype != old.dtype:
            continue
        if old.dtype == float:
            old, new = old[abs(old) < float("inf")], new[abs(new) < float("inf")]
            if len(old) < 2 or len(new) < 2:
                continue
            # A sample may miss a rare value, and then has hardly any spread.
            effect = abs(new.mean() - old.mean()) / max(old.std(), new.std())
            # Less than this could be the luck of the samples, or of the rows that went.
            if 3 * (1 / len(old) + 1 / len(new)) ** 0.5 < effect < float("inf"):
                means = {"before": old.mean(), "after": new.mean()}
                shifted.append({"column": name, **means, "effect": effect})
        elif old.dtype != object or not all(isinstance(text, str) for text in old[:3] if text):
            continue
        if len(set(old[:100].tolist())) > (_MOST_GROUPS if old.dtype == object else _MOST_CODES):
            continue
        left = set(new.tolist())
        gone = [pair for pair in Counter(old.tolist()).most_common() if pair[0] not in left]
        for value, count in [pair for pair in gone if pair[0] is not None][:1]:
            # By chance alone, a group that should have kept five rows hardly ever keeps none.
            if count * len(new) / len(old) >= 5 and not _occurrences(after, name, value):
                rows = round(count * before.rows / len(before.sample()[name]))
                wiped.append({"column": name, "value": label_of(value), "about": rows})
    return {
        "shifted": sorted(shifted, key=lambda entry: -entry["effect"]),
        "wiped": sorted(wiped, key=lambda entry: -entry["about"]),
    }
