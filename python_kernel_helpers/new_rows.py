"""The part of the analyst's scoring cell that is the same for every table.

It is pasted into that cell from its first import on, and so has to work without MUSE.
"""

import codecs
import csv
import gzip
import re
import unicodedata
import zipfile
from itertools import count, islice
from pathlib import Path
from typing import Any, Optional

import pandas as pd


class Percent(float):
    """A workbook's percentage, as it is shown. It is no text, so it has no mark to misread."""

    def __str__(self) -> str:
        return f"{self:.15g}%"

    __repr__ = __str__


def header_of(lines: Any, needed: list[str]) -> tuple[int, int]:
    """How many of the needed names the likeliest of the first lines has, and where it is."""
    glance = 100
    names = [{str(cell).strip() for cell in line} for line in islice(lines, glance)]
    found = [len(line & {*needed}) for line in names] or [0]
    return max(found), found.index(max(found))


def sheet_lines(path: Path, needed: list[str], percents: list[str]) -> list[list[Any]]:
    """From the header on, the rows of the visible sheet that has the needed columns."""
    import openpyxl

    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, data_only=True)
    sheets = {}
    for sheet in (each for each in book if each.sheet_state == "visible"):
        lines = [["" if cell is None else cell for cell in line] for line in sheet.values]
        for merged in sheet.merged_cells.ranges:
            for line in lines[merged.min_row : merged.max_row]:
                line[merged.min_col - 1] = lines[merged.min_row - 1][merged.min_col - 1]
        while lines and set(lines[-1]) == {""}:
            lines.pop()
        sheets[sheet.title] = lines
    fitting = [name for name in sheets if header_of(sheets[name], needed)[0] == len(needed)]
    if len(fitting) > 1:
        raise ValueError(f"Several sheets have these columns ({', '.join(fitting)}). Keep one.")
    title, lines = max(sheets.items(), key=lambda each: header_of(each[1], needed)[0])
    top = header_of(lines, needed)[1]
    # A spreadsheet shows 12% and stores 0.12, where the model learnt 12.
    for cells, line in zip(book[title].rows, lines):
        for at, cell in enumerate(cells):
            is_share = isinstance(line[at], (int, float)) and "%" in cell.number_format
            if is_share and str(lines[top][at]).strip() in percents:
                is_scaled = "%" in re.sub(r'".*?"|\\.', "", cell.number_format)
                line[at] = Percent(round(float(line[at]) * (100 if is_scaled else 1), 10))
    return lines[top:]


def text_lines(path: Path, needed: list[str], opener: Any, encoding: str) -> list[list[str]]:
    """From the header on, the rows as split by the separator that shows the needed columns."""
    try:
        with opener(path, "rt", encoding=encoding, newline="") as file:
            text = file.readlines()
    except UnicodeError:
        advice = "Save it as “CSV UTF-8” or as an Excel workbook."
        raise ValueError(f"The text in “{path.name}” cannot be read. {advice}") from None

    def split(mark: str) -> Any:
        # An open quotation would swallow all later rows, and this last one with them.
        return csv.reader([*text, "\n", "(end)"], delimiter=mark, skipinitialspace=True)

    mark = max(",;\t|", key=lambda m: (header_of(split(m), needed)[0], len(next(split(m)))))
    *lines, last = split(mark)
    if last != ["(end)"]:
        raise ValueError(f"“{path.name}” has a quotation mark that is never closed.")
    while lines and not lines[-1]:
        lines.pop()
    header, *below = lines[header_of(lines, needed)[1] :] or [[]]
    below = [line for line in below if line or len(header) == 1]
    for row, line in enumerate(below, start=1):
        if any(line[len(header) :]):
            raise ValueError(
                f"Row {row} of “{path.name}” has {len(line)} values for {len(header)} columns."
                " Look for a stray separator or quotation mark there."
            )
    return [header, *([*line, *[""] * len(header)][: len(header)] for line in below)]


def read_new_rows(
    path: Path, needed: list[str], encoding: str, layout: list[list[str]], percents: list[str]
) -> Any:
    """Every row below the header, as it is written. `layout` names the columns if nothing does."""
    with path.open("rb") as file:
        start = file.read(len("PAR1"))
    if start == b"PAR1":
        grid = pd.read_parquet(path)
        grid = grid.reset_index(drop=not any(grid.index.names)).astype(object)
        return grid.rename(columns=lambda name: str(name).strip())
    if zipfile.is_zipfile(path):
        grid = pd.DataFrame(sheet_lines(path, needed, percents), dtype=object)
    else:
        opener = gzip.open if start.startswith(b"\x1f\x8b") else open
        encoding = "utf-8-sig" if start.startswith(codecs.BOM_UTF8) else encoding
        grid = pd.DataFrame(text_lines(path, needed, opener, encoding), dtype=object)
    if grid.size == 0:
        raise ValueError(f"“{path.name}” is empty.")
    for names in layout:
        if len(names) == grid.shape[1] and not header_of(grid.values[:1], needed)[0]:
            return grid.set_axis(names, axis=1).reset_index(drop=True)
    given = pd.Series(
        [str(cell).strip() or f"Unnamed: {at}" for at, cell in enumerate(grid.iloc[0])]
    )
    repeat = given.groupby(given).cumcount()
    given = given.mask(repeat > 0, given + "." + repeat.astype(str))
    return grid.iloc[1:].set_axis(list(given), axis=1).reset_index(drop=True)


def needed_as_text(rows: Any, needed: list[str], marks: list[str], seen: dict[str, Any]) -> Any:
    """The needed columns as text. A mark for "missing" stays only where it was a category."""
    absent = [f"“{name}”" for name in needed if name not in rows]
    if absent:
        raise ValueError(f"The file lacks columns that the model needs: {', '.join(absent)}.")
    if len(rows) == 0:
        raise ValueError("The file has a header but no rows.")
    texts = {name: rows[name].astype("string[python]").str.strip() for name in needed}
    for name, text in texts.items():
        text = text.str.replace(r'^="(.*)"$', r"\1", regex=True)
        texts[name] = text.mask(text.isin({*marks} - {*seen.get(name, [])}))
    return pd.DataFrame(texts)


def with_decimal_points(texts: Any, rows: Any, had_comma: list[str]) -> Any:
    """Numbers without thousands marks. One such as 1.234 is read as the rest of the file shows."""
    # Either the mark is followed by other than three digits, or the other one groups thousands.
    proof = r"\d[{0}](?:\d\d?|\d{{4,}})(?![\d.,])|(?:\b0|\d{{4}})[{0}]\d|\d[{1}]\d{{3}}[.,]\d"
    proofs = {}
    for name in texts:
        # A workbook's own numbers have no mark to misread.
        typed = texts[name].where(rows[name].map(type) == str)  # noqa: E721
        proofs[name] = [
            typed.str.contains(proof.format(*marks), na=False) for marks in (".,", ",.")
        ]
    leaning = {name: comma.sum() - point.sum() for name, (point, comma) in proofs.items()}
    swapped = any(lean and (lean > 0) != (name in had_comma) for name, lean in leaning.items())
    plain = {}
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


def check_kinds(texts: Any, data: Any, sparse: list[str]) -> list[str]:
    """Refuses columns of the wrong kind, and returns a note on each that has a few odd values."""
    most_odd, telling_rows = 1 / 3, 10
    notes, wrong = [], []
    for name in texts:
        odd = texts[name][texts[name].notna() & data[name].isna()]
        kind = "dates in the original file's form" if data[name].dtype.kind == "M" else "numbers"
        if len(odd) > most_odd * texts[name].count():
            wrong.append(
                f"“{name}” should hold {kind}, but row {odd.index[0] + 1} has “{odd.iloc[0]}”."
            )
        elif len(odd) > 0:
            notes.append(
                f"“{name}” cannot be read in {len(odd):,} of the rows (such as “{odd.iloc[0]}”)."
            )
        blank = texts[name].isna().sum()
        if blank == len(texts) >= telling_rows and name not in sparse:
            wrong.append(
                f"“{name}” is empty in every row, and the model needs it."
                " Fill it in, or do the analysis again without that column."
            )
        elif blank:
            notes.append(f"“{name}” is empty in {blank:,} of the rows.")
    if wrong:
        raise ValueError(" ".join(wrong))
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


def usual_spelling(text: Any, seen: list[str], encoding: str) -> Any:
    """Categories as the model knows them, whatever their case and spaces. 007 may be 7 or 7.0."""

    def folded(value: str) -> str:
        value = " ".join(unicodedata.normalize("NFC", value).lower().split())
        return re.sub(r"^0*(\d+)(?:\.0)?$", r"\1", value)

    garbled = text[
        text.isin({value.encode().decode(encoding, "replace") for value in seen} - {*seen})
    ]
    if len(garbled) > 0:
        raise ValueError(
            f"“{text.name}” reads as “{garbled.iloc[0]}”, because the file is not encoded like the"
            " original. Save it as “CSV UTF-8” or as an Excel workbook."
        )
    usual = {folded(value): value for value in seen} | {value: value for value in seen}
    return text.map(
        {
            value: usual.get(value, usual.get(folded(value), value))
            for value in text.dropna().unique()
        }
    )


def unfamiliar(features: Any, learnt: dict[str, Any], blank: str) -> list[str]:
    """A note on each input that has values unlike any that the model learnt from."""
    slack = 0.1
    notes = []
    for name, values in features.items():
        if name in learnt["ranges"]:
            low, high = learnt["ranges"][name]
            margin = (high - low) * slack
            new = values[values.notna() & ~values.between(low - margin, high + margin)]
        else:
            new = values[values.notna() & ~values.isin([*learnt["categories"][name], blank])]
        if len(new) > 0:
            rows = f"{len(new):,} of the rows (such as “{new.iloc[0]}”)"
            notes.append(f"“{name}” is unlike anything that the model learnt from in {rows}.")
    return notes


def are_cases(rows: Any, data: Any, seen: dict[str, Any], total_words: str) -> Any:
    """Which rows call for a prediction: not totals, nor notes and others without a usable input."""
    usable = data.notna()
    for name in data.columns.intersection(list(seen)):
        usable[name] &= data[name].isin(seen[name]) | (data[name].dtype.kind == "f")
    cases = usable.any(axis=1)
    # A word that the model learnt is data, and so is one that a complete row above the last has.
    ordinary = usable.all(axis=1) & (cases.cumsum() < cases.sum())
    for name in rows:
        words = rows[name].astype("string[python]").str.strip(" :")
        says_total = words.str.fullmatch(f"(?:{total_words})", case=False, na=False)
        if not (says_total & usable.get(name, ordinary)).any():
            cases &= ~says_total
    if not cases.any():
        raise ValueError("No row has a value that the model can use.")
    return cases


def set_aside(out: Path) -> Optional[Path]:
    """Renames an earlier result, which may be of another file or have been edited."""
    if not out.exists():
        return None
    names = (out.with_name(f"{out.stem} (earlier {at}).csv") for at in count(1))
    return out.rename(next(name for name in names if not name.exists()))


def as_text(cell: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    formula = r'\s*(?:=(?!"[^"]*"$).|[-+@].*[A-Za-z][\w.]*[(|!])'
    return f"'{cell}" if isinstance(cell, str) and re.match(formula, cell, re.DOTALL) else cell
