"""Measures a table's columns for the built-in analyst. Nothing here looks at a column's name."""

from __future__ import annotations

import importlib.util
import json
import math
import re
import unicodedata
from typing import Any

# Text that people type where they have no value.
BLANKS = {
    "",
    "?",
    "??",
    "-",
    "--",
    ".",
    "n/a",
    "n.a.",
    "#n/a",
    "nan",
    "null",
    "#value!",
    "#div/0!",
    *("#ref!", "#num!", "#name?", "#null!", "#nv", "#n/d", "#wert!", "#valeur!"),
    *("\\n", "(blank)", "(null)", "\u2013", "—"),
}
NINES = [sign * (10**digits - 1) for digits in range(1, 10) for sign in (1, -1)]
_SYMBOLS = "$€£¥₹₩₽₺₪₫฿% \u00a0\u202f'\u2019"
# Letters before a number are more often part of a code than a currency.
_CURRENCIES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|SGD|HKD|AED"
_UNIT = (
    rf"^[-\u2212(\s]*({_CURRENCIES}|Rs\.?|Rp|RM|[A-Z]{{1,2}}\$)[-\u2212(\s]*\d"
    r"|\d\s?((?:°|[^\W\d_])[^\d\s()-]{0,7})[-)\s]*$"
)
# The ways to write a minus, each as a pattern and what makes it the plain one.
_MINUSES = [("[\u2212\u2013]", "-"), (r"^\((.*)\)$", r"-\1"), (r"^(.*\d)-$", r"-\1")]
_NUMBER_STYLES = {
    ".": r"[-+]?(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+|(?=\.\d))(?:\.\d*)?(?:[eE][-+]?\d+)?",
    ",": r"[-+]?(?:\d{1,3}(?:\.\d{3})+|\d+)(?:,\d+)?",
}
_INNER_DATE = r"((?:19|20)\d\d[-/][01]\d[-/][0-3]\d)"
_GLANCE = 20_000
_MOST_CLASSES = 50
_MOST_SPELLINGS = 30


def missing_libraries(modules: list[str]) -> list[str]:
    return [module for module in modules if importlib.util.find_spec(module) is None]


def variable(name: str) -> Any:
    """A variable of the notebook. A Series or frame becomes its index, columns and rows."""
    import IPython
    import pandas as pd

    shell: Any = IPython.get_ipython()
    value = shell.user_ns[name]
    if isinstance(value, (pd.Series, pd.DataFrame)):
        return json.loads(pd.DataFrame(value).to_json(orient="split", double_precision=15))
    return value


def profile(call: str) -> dict[str, Any]:
    """Reads a table with the expression `call`, finds what to repair, and measures the result."""
    import pandas as pd

    raw = eval(call, {"pd": pd})
    nested = [name for name in raw if _is_nested(raw[name])]
    raw = raw.drop(columns=nested)
    repeated = raw.duplicated()
    are_copies = bool(repeated.any() and repeated.sum() > 100 * _chance_duplicates(raw))
    columns = []
    for name in raw:
        values, repairs = _repair(raw[name])
        facts = _measure(values[~repeated] if are_copies else values)
        columns.append({"name": name, "repairs": repairs, **facts})
    return {
        "rows": len(raw),
        "duplicates": int(repeated.sum()),
        "areCopies": are_copies,
        "nested": nested,
        "columns": columns,
    }


def _is_nested(values: Any) -> bool:
    import pandas as pd

    return bool(values.dtype == object and not values.dropna().map(pd.api.types.is_hashable).all())


def _chance_duplicates(table: Any) -> float:
    """How many pairs of equal rows there would be if the columns were independent."""
    ties = [(table[name].value_counts(normalize=True, dropna=False) ** 2).sum() for name in table]
    return len(table) ** 2 / 2 * math.prod(float(tie) for tie in ties)


def _repair(values: Any) -> tuple[Any, list[dict[str, Any]]]:
    """The values as they are once repaired, and the repairs in order."""
    import numpy as np
    import pandas as pd

    repairs: list[dict[str, Any]] = []
    if pd.api.types.is_datetime64_any_dtype(values):
        return values, repairs
    if values.dtype.kind == "m":
        return values.dt.total_seconds(), [{"kind": "seconds"}]
    if not pd.api.types.is_numeric_dtype(values):
        is_category = isinstance(values.dtype, pd.CategoricalDtype)
        if is_category or pd.api.types.infer_dtype(values) != "string":
            repairs.append({"kind": "retype", "to": "string"})
        values = _repair_text(values.astype("string"), repairs)
    elif not isinstance(values.dtype, np.dtype):
        repairs.append({"kind": "retype", "to": "float"})
        values = values.astype(float)

    if pd.api.types.is_numeric_dtype(values) and values.dtype != bool:
        if np.isinf(values).any():
            repairs.append({"kind": "infinite"})
            values = values.mask(np.isinf(values))
        codes = find_sentinels(values.dropna())
        if codes:
            repairs.append({"kind": "sentinels", "values": codes})
            values = values.mask(values.isin(codes))
    return values, repairs


def _repair_text(values: Any, repairs: list[dict[str, Any]]) -> Any:
    import pandas as pd

    counts = values.value_counts()
    is_blank = counts.index.str.strip().str.lower().isin(BLANKS)
    # Beside a plus, a minus is a value.
    if "+" in counts.index:
        is_blank &= counts.index != "-"
    if is_blank.any():
        blanks = sorted(counts.index[is_blank])
        repairs.append({"kind": "blanks", "values": blanks})
        values, counts = values.mask(values.isin(blanks)), counts[~is_blank]
    if counts.empty:
        return values

    style = _number_style(counts)
    if style:
        repairs.append({"kind": "number", **style})
        values = values.str.normalize("NFKC") if style["wide"] else values
        for pattern, plain in style["steps"]:
            values = values.str.replace(pattern, plain, regex=True)
        return pd.to_numeric(values, errors="coerce").astype(float)

    if len(counts) > counts.sum() / 2 and counts.index[:100].str.contains(r"\d{4}[-/]\d").all():
        found = values.str.extract(_INNER_DATE, expand=False).str.replace("/", "-")
        dates = pd.to_datetime(found, format="%Y-%m-%d", errors="coerce")
        if dates.count() == values.count():
            repairs.append({"kind": "innerDate", "pattern": _INNER_DATE})
            return dates

    if len(counts) > counts.sum() / 2:
        return values
    usual: dict[str, str] = {}
    # The commonest spelling stands for the others.
    for text in sorted(counts.index, key=counts.to_dict().__getitem__, reverse=True):
        usual.setdefault(_folded(text), text)
    pairs = [(text, usual[_folded(text)]) for text in counts.index]
    variants = sorted(pair for pair in pairs if pair[0] != pair[1])
    if len(variants) > _MOST_SPELLINGS:
        repairs.append({"kind": "fold"})
        return values.str.normalize("NFC").str.split().str.join(" ").str.lower().astype("string")
    if variants:
        repairs.append({"kind": "spellings", "variants": variants})
        return values.replace(dict(variants))
    return values


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def _common_unit(texts: Any, counts: Any) -> str | None:
    """The one unit that all the numbers have. Among several, such as g and kg, none can go."""
    units = set()
    for text in texts:
        if match := re.search(_UNIT, text):
            units.add(match[1] or match[2])
        elif re.search("[1-9]", text):
            return None
    return units.pop() if len(units) == 1 and len(counts) > 10 else None


def _number_style(counts: Any) -> dict[str, Any] | None:
    """How to read the text as numbers, if nearly all of it is numbers: replacements, in order."""
    if len(counts) > _GLANCE and not _number_style(counts.iloc[:_GLANCE]):
        return None
    wide = bool(counts.index.str.contains("[\uff10-\uff19]").any())
    bare = counts.index.str.normalize("NFKC") if wide else counts.index
    unit = _common_unit(bare, counts)
    symbols = "".join(sorted(set(_SYMBOLS) & set("".join(bare))))
    rules = [(re.escape(unit or ""), ""), (symbols and f"[{symbols}]", ""), *_MINUSES]
    # Accountants write zero as a dash beside the currency. A dash alone was marked as blank before.
    rules.append(("^-$", "0"))
    steps = []
    for pattern, plain in rules:
        changed = bare.str.replace(pattern, plain, regex=True) if pattern else bare
        if not changed.equals(bare):
            steps.append((pattern, plain))
        bare = changed
    # A leading zero marks a code, such as a postcode.
    if counts[bare.str.match(r"0\d")].sum() > 0.01 * counts.sum():
        return None
    fits = {mark: bare.str.fullmatch(pattern) for mark, pattern in _NUMBER_STYLES.items()}
    mark = max(fits, key=lambda mark: counts[fits[mark]].sum())
    # Among a few values, one such as "3+" is a category and no typing error.
    if counts[fits[mark]].sum() < 0.9 * counts.sum() or (
        len(counts) <= 10 and not fits[mark].all()
    ):
        return None
    marks = [(",", "")] if mark == "." else [("[.]", ""), (",", ".")]
    return {
        "wide": wide,
        "steps": steps + [each for each in marks if bare.str.contains(each[0]).any()],
    }


def find_sentinels(values: Any) -> list[int]:
    """Codes for "no value": nines far outside the other values, or a heap of -1 below them."""
    nines = [int(code) for code in NINES if (values == code).sum() >= (1 if abs(code) > 99 else 2)]
    rest = values[~values.isin([*nines, -1])]
    if rest.nunique() < 3:
        return []
    low, high = float(rest.min()), float(rest.max())
    margin = 2 * (high - low)
    codes = [
        code
        for code in nines
        if code > high + margin or code < low - margin or (code < -9 and low >= 0)
    ]
    heap = (values == -1).sum()
    if low >= 0 and rest.nunique() > 10 and heap >= max(5, 3 * (rest < 1).sum() * (low == 0)):
        codes.append(-1)
    return sorted(code for code in codes if code != 9)


def _measure(values: Any) -> dict[str, Any]:
    import pandas as pd

    filled = values.dropna()
    counts = filled.value_counts()
    facts: dict[str, Any] = {"filled": len(filled), "distinct": len(counts), "classes": []}
    if pd.api.types.is_datetime64_any_dtype(values):
        return {**facts, "type": "date", **_measure_dates(filled)}
    if len(counts) <= _MOST_CLASSES:
        pairs = counts.to_dict().items()
        facts["classes"] = sorted(pairs, key=lambda pair: (-pair[1], pair[0]))
    if pd.api.types.is_numeric_dtype(values) and len(filled):
        return {**facts, "type": "number", **_measure_numbers(filled.astype(float))}
    texts = counts.index[:2000].astype(str).tolist()
    return {
        **facts,
        "type": "text",
        "words": sum(len(text.split()) for text in texts) / max(len(texts), 1),
        "coded": all(re.fullmatch(r"\S*\d\S*", text) for text in texts),
        "ascii": all(text.isascii() and text.isprintable() for text in texts),
    }


def _measure_numbers(values: Any) -> dict[str, Any]:
    import numpy as np

    low, high = values.quantile([0.05, 0.95])
    margin = 5 * (high - low)
    steps = values.diff().dropna()
    return {
        "min": values.min(),
        "max": values.max(),
        "integer": bool((values % 1 == 0).all()),
        "counting": float((steps == 1).mean()) if len(steps) else 0,
        "sorted": values.is_monotonic_increasing or values.is_monotonic_decreasing,
        "modeShare": values.value_counts(normalize=True).iloc[0],
        "skew": float(np.nan_to_num(values.skew())),
        "logSkew": float(np.nan_to_num(np.log1p(values).skew())) if values.min() >= 0 else None,
        "extreme": bool(margin > 0 and not values.between(low - margin, high + margin).all()),
    }


def _measure_dates(values: Any) -> dict[str, Any]:
    import pandas as pd

    if values.empty:
        return {"days": 0, "middle": 0, "parts": []}
    distinct = pd.DatetimeIndex(values.unique())
    parts = ["year", "month", "day", "day_of_week", "day_of_year", "hour"]
    return {
        "days": (values.max() - values.min()).days,
        "middle": values.median().timestamp(),
        "parts": [part for part in parts if getattr(distinct, part).nunique() > 1],
    }
