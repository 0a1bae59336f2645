"""What a column holds: the shapes of its values, and the ways to read them as dates."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

Json = dict[str, Any]

_SHAPES = 200
_NINES = str.maketrans("012345678", "9" * 9)
_ZERO_FIRST = re.compile(r"\s*[-+]?0")


def describe(values: Counter[Any]) -> Json:
    """A column's values, grouped by shape: their text with 9 for each digit but a leading 0."""
    groups: dict[str, list[Any]] = {}
    for value in values:
        if isinstance(value, str):
            key = value[:60].translate(_NINES) + ("\0" if _ZERO_FIRST.match(value) else "")
        else:
            kinds = {bool: "other", int: "integer", float: "fraction"}
            key = "\1" + ("date" if isinstance(value, date) else kinds.get(type(value), "other"))
        groups.setdefault(key, []).append(value)
    counts = {key: sum(map(values.__getitem__, group)) for key, group in groups.items()}
    # Short ones first, so that marks for missing values are listed however rare they are.
    listed = sorted(groups, key=lambda key: (len(key) > 8, len(key) > 4, -counts[key]))[:_SHAPES]
    described = [
        {
            **({"native": key[1:]} if key.startswith("\1") else {}),
            "count": counts[key],
            "low": min(map(str, groups[key]))[:60],
            "high": max(map(str, groups[key]))[:60],
        }
        for key in listed
    ]
    dated: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for key in listed:
        if formats := tuple(_formats(key.rstrip("\0").strip())):
            dated.setdefault(formats, []).extend(groups[key])
    return {
        "count": sum(counts.values()),
        "groups": described,
        "dates": [_dates(group, values, formats) for formats, group in dated.items()],
    }


_TIME = r"(?P<time>(?:,? +|T)99?:99(?::99(?:\.9+)?)?(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|[-+]99:?99))?)?"
_TIME_PARTS = [
    (r"Z|[-+]99:?99", "%z"),
    (r"\.9+", ".%f"),
    (r"99?:99:99", "%H:%M:%S"),
    (r"99?:99", "%H:%M"),
    (r"%H(.*?)[AaPp][Mm](?<!%M)", r"%I\1%p"),
]
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_LONG_MONTH = rf"{_MONTH}[A-Za-z]{{0,6}}"
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)([a-z]{0,3}day)?(,? )", re.IGNORECASE)
# Each layout, with how it may be read. An order of "fixed" leaves nothing to choose.
_LAYOUTS = [
    (r"9999([-/.])99?(\1)99?", {"fixed": "%Y{}%m{}%d"}),
    (r"9999([-/])99", {"fixed": "%Y{}%m"}),
    (r"99?(/)9999", {"fixed": "%m{}%Y"}),
    (r"99999999", {"fixed": "%Y%m%d"}),
    (r"99?([-/]|\. ?)99?(\1)9999", {"day-first": "%d{}%m{}%Y", "month-first": "%m{}%d{}%Y"}),
    (
        r"99?([-/.])99?(\1)99",
        {"day-first": "%d{}%m{}%y", "month-first": "%m{}%d{}%y", "year-first": "%y{}%m{}%d"},
    ),
    (r"9999([年년.] ?)99?([月월.] ?)99?([日일.]?)", {"fixed": "%Y{}%m{}%d{}"}),
    (rf"99?(\.? |[-/]||(?:st|nd|rd|th) ){_LONG_MONTH}(,? |[-/]|)9999", {"fixed": "%d{}%b{}%Y"}),
    (rf"99?([-/ ]){_LONG_MONTH}(\1)99", {"fixed": "%d{}%b{}%y"}),
    (rf"{_LONG_MONTH}(\.? |[-/])99?((?:st|nd|rd|th)?,? |[-/])9999", {"fixed": "%b{}%d{}%Y"}),
    (rf"{_LONG_MONTH}([- ])9999", {"fixed": "%b{}%Y"}),
]


def _formats(shape: str) -> Iterator[tuple[str, str]]:
    """The ways in which text of this shape may be a date, as (order, format)."""
    if "99" not in shape:
        return
    if re.fullmatch(r"9999-99-99(?:[ T]99:99(?::99(?:\.9+)?)?(?:Z| ?[-+]99(?::?99)?)?)?", shape):
        yield "fixed", "ISO8601"
        return
    weekday = ""
    if named := _WEEKDAY.match(shape):
        weekday, shape = ("%A" if named[1] else "%a") + named[2], shape[named.end() :]
    for layout, orders in _LAYOUTS:
        if match := re.fullmatch(layout + _TIME, shape):
            time = match["time"] or ""
            for pattern, code in _TIME_PARTS:
                time = re.sub(pattern, code, time)
            for order, day in orders.items():
                day = weekday + day.format(*match.groups()) + time
                yield order, day
                if "%b" in day:
                    yield order, day.replace("%b", "%B")
            return


def _dates(group: list[str], counts: Counter[Any], formats: Iterable[tuple[str, str]]) -> Json:
    """What each format makes of some values. `telling` is one whose day and month differ."""
    import pandas as pd

    text = pd.Series([value.strip() for value in group], dtype=object)
    readings = []
    for order, code in formats:
        dates = pd.to_datetime(text, format=code, errors="coerce", utc=True)
        failed = [group[at] for at in dates.index[dates.isna()]]
        good = dates.dropna().dt.year
        readings.append(
            {
                "order": order,
                "format": code,
                "failed": sum(map(counts.__getitem__, failed)),
                "failure": failed[0] if failed else None,
                "years": [int(good.min()), int(good.max())] if len(good) else None,
            }
        )
    pairs = ((value, re.findall(r"[0-9]+", value)[:2]) for value in group)
    zones = (
        text.str.extract(r":\d\d(?:\.\d+)? ?(Z|[-+][\d:]+)$")[0] if ":" in group[0] else text[:0]
    )
    return {
        "count": sum(map(counts.__getitem__, group)),
        "example": group[0].strip(),
        "telling": next((v.strip() for v, pair in pairs if len(set(map(int, pair))) == 2), None),
        "zones": zones.nunique(dropna=False),
        "readings": readings,
    }
