"""Turns a new file's cells into the values that the original had, or refuses them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple, Optional

import pandas as pd


class Input(NamedTuple):
    """How the original wrote a column that the model needs."""

    kind: str  # number, date, duration or text
    sparse: bool = False  # mostly empty
    blanks: Sequence[str] = ()
    wide: bool = False  # with full-width digits
    steps: Sequence[Sequence[str]] = ()  # each a pattern, and what replaces it
    marks: Sequence[Sequence[str]] = ()  # the last steps, for decimal and thousands marks
    comma: bool = False
    whole: bool = False
    percent: bool = False
    sentinels: Sequence[float] = ()
    formats: Sequence[str] = ()
    utc: bool = False
    last_year: Optional[int] = None


def plain_digits(text: str) -> str:
    """A number with ordinary digits, and its minus in front."""
    text = re.sub("[\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    text = re.sub("[\u2212\u2013]", "-", text)
    return re.sub(r"^\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2", text)


def needed_as_text(
    rows: Any, inputs: dict[str, Input], marks: list[str], seen: dict[str, Any]
) -> Any:
    """The needed columns as text. A mark for "missing" stays only where it was a category."""
    absent = [f"“{name}”" for name in inputs if name not in rows]
    if absent:
        raise ValueError(f"The file lacks columns that the model needs: {', '.join(absent)}.")
    if len(rows) == 0:
        raise ValueError("The file has a header but no rows.")
    texts = {}
    for name, how in inputs.items():
        text = rows[name].astype("string[python]").str.strip()
        text = text.str.replace(r'^="(.*)"$', r"\1", regex=True)
        if how.kind == "number":
            odd = text[text.str.contains(r"[^ -~]|[)-]$", na=False) & ~text.isin(how.blanks)]
            text[odd.index] = odd.map(plain_digits).astype(text.dtype)
        labels = {str(label).strip() for label in seen.get(name, [])}
        texts[name] = text.mask(text.isin({*marks, *how.blanks} - labels))
    return pd.DataFrame(texts)


def with_decimal_points(texts: Any, rows: Any, inputs: dict[str, Input]) -> Any:
    """Numbers without thousands marks. One such as 1.234 is read as the rest of the file shows."""
    # Either the mark is followed by other than three digits, or the other one groups thousands.
    proof = r"\d[{0}](?:\d\d?|\d{{4,}})(?![\d.,])|(?:\b0|\d{{4}})[{0}]\d|\d[{1}]\d{{3}}[.,]\d"
    had_comma = [name for name, how in inputs.items() if how.comma]
    proofs = {}
    for name in (name for name, how in inputs.items() if how.kind == "number"):
        # A workbook's own numbers have no mark to misread.
        typed = texts[name].where(rows[name].map(type) == str)  # noqa: E721
        proofs[name] = [
            typed.str.contains(proof.format(*marks), na=False) for marks in (".,", ",.")
        ]
    leaning = {name: comma.sum() - point.sum() for name, (point, comma) in proofs.items()}
    swapped = any(lean and (lean > 0) != (name in had_comma) for name, lean in leaning.items())
    plain = dict(texts.items())
    for name, (point, comma) in proofs.items():
        has_comma = leaning[name] > 0 if leaning[name] else (name in had_comma) != swapped
        grouping = r"(?<=\d)[" + ("." if has_comma else ",") + r"'\u2019\s](?=\d\d)"
        text = texts[name].mask(point if has_comma else comma).str.replace(grouping, "", regex=True)
        text = text.str.replace(",", ".") if has_comma else text
        text = text.where(rows[name].map(type) == str, texts[name])  # noqa: E721
        plain[name] = text.mask(text.str.lower().isin(["true"]), "1")
        plain[name] = plain[name].mask(text.str.lower().isin(["false"]), "0")
    return pd.DataFrame(plain)


def read_dates(text: Any, formats: list[str], utc: bool, last_year: Optional[int]) -> Any:
    """Dates in one of the original file's formats, or else year first."""
    if not utc:
        text = text.str.replace(r"(:\d\d(?:\.\d+)?)\s*(?:Z|[+-]\d\d:?\d\d)$", r"\1", regex=True)
        formats = [re.sub(r"\s*(?:%z|Z)$", "", each) for each in formats]
    dates = pd.to_datetime(
        text.where(text.str.match(r"\d{4}-\d", na=False)),
        format="ISO8601",
        errors="coerce",
        utc=True,
    ).dt.as_unit("us")
    for each in reversed(formats):
        if each == "days":
            days = pd.to_numeric(text.where(text.str.match(r"\d{5}\b", na=False)), errors="coerce")
            read = pd.to_datetime(days.astype(float), unit="D", origin="1899-12-30", utc=True)
            read = read.dt.round("s")
        else:
            read = pd.to_datetime(text, format=each, errors="coerce", utc=True)
        if last_year:
            read = read.mask(read.dt.year > last_year, read - pd.DateOffset(years=100))
        dates = read.dt.as_unit("us").fillna(dates)
    # Where one date has its day and month the other way round, 01/02 has been misread too.
    for each in (each for each in formats if re.match(r"%d\W+%m|%m\W+%d", each)):
        turned = re.sub(r"^(%.)(\W+)(%.)", r"\3\2\1", each)
        read = pd.to_datetime(text, format=turned, errors="coerce", utc=True)
        odd = text[dates.isna() & read.notna()]
        if len(odd) > 0:
            raise ValueError(
                f"“{text.name}” has “{odd.iloc[0]}” in row {odd.index[0] + 1}, but the original has"
                f" the {'day' if each[1] == 'd' else 'month'} first. Write dates as 2027-01-31."
            )
    return dates


def read_values(texts: Any, inputs: dict[str, Input]) -> Any:
    """Numbers as floats, lengths of time as seconds, and dates. What cannot be read is missing."""
    values = {}
    for name, how in inputs.items():
        text = texts[name].str.normalize("NFKC") if how.wide else texts[name]
        for pattern, replacement in how.steps:
            text = text.str.replace(pattern, replacement, regex=True)
        if how.kind == "number":
            values[name] = pd.to_numeric(text, errors="coerce").astype(float)
            values[name] = values[name].mask(values[name].abs() == float("inf"))
        elif how.kind == "duration":
            values[name] = pd.to_timedelta(text, errors="coerce").dt.total_seconds()
        elif how.kind == "date":
            dates = read_dates(text, [*how.formats], how.utc, how.last_year)
            values[name] = dates if how.utc else dates.dt.tz_localize(None)
        else:
            values[name] = text
    return pd.DataFrame(values)


def unreadable(text: Any, values: Any) -> Any:
    return text[text.notna() & values.isna()]


def check_kinds(texts: Any, data: Any, inputs: dict[str, Input]) -> None:
    """Refuses columns of the wrong kind, and empty ones."""
    most_odd, telling_rows = 1 / 3, 10
    wrong = []
    for name in texts:
        odd = unreadable(texts[name], data[name])
        kind = (
            "dates like the original's or 2027-01-31" if data[name].dtype.kind == "M" else "numbers"
        )
        if len(odd) > most_odd * texts[name].count():
            wrong.append(
                f"“{name}” should hold {kind}, but row {odd.index[0] + 1} has “{odd.iloc[0]}”."
            )
        if texts[name].isna().sum() == len(texts) >= telling_rows and not inputs[name].sparse:
            wrong.append(
                f"“{name}” is empty in every row, and the model needs it."
                " Fill it in, or do the analysis again without that column."
            )
    if wrong:
        raise ValueError(" ".join(wrong))


def gaps_in(texts: Any, data: Any) -> list[str]:
    """A note on each column that has odd values, and on each that has blanks."""
    notes = []
    for name in texts:
        odd = unreadable(texts[name], data[name])
        if len(odd) > 0:
            notes.append(
                f"“{name}” cannot be read in {len(odd):,} of the rows (such as “{odd.iloc[0]}”)."
            )
        if blank := texts[name].isna().sum():
            notes.append(f"“{name}” is empty in {blank:,} of the rows.")
    return notes


def check_scale(
    text: Any, values: Any, cells: Any, span: list[float], whole: bool, percent: bool
) -> None:
    """Refuses numbers that fit the original better if read 100 or 1,000 times larger or smaller."""
    low, high = span
    bare = values[~text.str.contains("%", na=True) & (values != 0)].dropna()
    if percent and len(bare) > 0 and bare.abs().max() <= max(1, 2 * high / 100):
        raise ValueError(
            f"“{text.name}” had percentages in the original, but row {bare.index[0] + 1} has"
            f" “{text[bare.index[0]]}”, which may be a fraction. Write them with the sign, as 12%."
        )
    marked = text[text.str.contains(r"\d[.,]\d", na=False) & (cells.map(type) == str)]  # noqa: E721
    if not marked.str.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*").all():
        return
    read = values[marked.index]
    is_fraction = read % 1 != 0
    other = (read * 1000).where(is_fraction, read / 1000)
    fits = read.between(low - abs(low) / 2, high + abs(high) * 10) & ~(is_fraction & whole)
    odd = marked[other.between(low, high) & ~fits]
    if len(odd) > 0:
        raise ValueError(
            f"“{text.name}” has “{odd.iloc[0]}” in row {odd.index[0] + 1}, where the mark may stand"
            " for decimals or for thousands. Save the file as an Excel workbook, or write its"
            " numbers as in the original."
        )


def usual_spelling(text: Any, seen: list[Any], encoding: str) -> Any:
    """Categories as the model knows them, whatever their case and spaces. 007 may be 7 or 7.0."""

    def folded(value: str) -> str:
        value = " ".join(unicodedata.normalize("NFC", value).lower().split())
        return re.sub(r"^0*(\d+)(?:\.0)?$", r"\1", value)

    known = {str(value): value for value in seen}
    garbled = text[
        text.isin({value.encode().decode(encoding, "replace") for value in known} - {*known})
    ]
    if len(garbled) > 0:
        raise ValueError(
            f"“{text.name}” reads as “{garbled.iloc[0]}”, because the file is not encoded like the"
            " original. Save it as “CSV UTF-8” or as an Excel workbook."
        )
    usual = {folded(name): value for name, value in known.items()} | known
    return text.map(
        {
            value: usual.get(value, usual.get(folded(value), value))
            for value in text.dropna().unique()
        }
    )


def as_original(cells: Any, plain: Any, values: Any, how: Input, kind: str) -> Any:
    """Numbers for a model's own code, where the original held them as text or as long codes."""
    if kind.startswith(("object", "str", "category")):
        written = cells.astype("string[python]").to_frame()
        steps = how._replace(steps=[*how.steps, *how.marks])
        is_alike = read_values(written, {cells.name: steps})[cells.name] == values
        has_comma = how.comma and len(how.marks) > 0
        others = plain.str.replace(r"\.(?=\d)", "," if has_comma else ".", regex=True)
        return written[cells.name].where(is_alike, others).where(values.notna())
    # A float has no room for more digits.
    if "int" in kind.lower() and (values.abs() >= 2**53).any():
        exact = (int(text) if str(text).isdecimal() else near for text, near in zip(plain, values))
        return pd.Series(exact, values.index, object)
    return values


def with_types(data: Any, types: dict[str, str]) -> Any:
    """Columns in the types that pandas gave the original, so that store 7 is not "7.0"."""
    typed = data.copy()
    for name, kind in types.items():
        values = data[name]
        if re.match("u?int|bool", kind, re.IGNORECASE) and (values.dropna() % 1 == 0).all():
            gaps = "boolean" if kind.startswith("bool") else "Int64"
            typed[name] = values.astype(gaps if values.hasnans else re.sub(r"\d+", "64", kind))
        elif kind.startswith("timedelta"):
            typed[name] = pd.to_timedelta(values, unit="s")
        elif kind.startswith("datetime64") and "," in kind and values.dt.tz is None:
            zone = pd.Series(dtype=kind).dt.tz
            typed[name] = values.dt.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
        elif kind in ("object", "str"):
            typed[name] = values.astype(object).where(values.notna(), float("nan")).astype(kind)
    return typed
