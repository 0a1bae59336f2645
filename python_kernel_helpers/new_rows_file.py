"""Finds the table in a file that is to be scored, by the names of the model's columns."""

import codecs
import csv
import gzip
import re
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd


class Percent(float):
    """A workbook's percentage, as it is shown. It is no text, so it has no mark to misread."""

    def __str__(self) -> str:
        return f"{self:.15g}%"

    __repr__ = __str__


def as_name(cell: Any) -> str:
    return str(cell).strip().casefold()


def header_of(lines: Any, needed: list[str]) -> tuple[int, int]:
    """How many of the needed names the likeliest of the first lines has, and where it is."""
    glance = 100
    names = [{*map(as_name, line)} for line in islice(lines, glance)]
    found = [sum(as_name(name) in line for name in needed) for line in names] or [0]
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
            if is_share and as_name(lines[top][at]) in map(as_name, percents):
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


def with_names(rows: Any, needed: list[str]) -> Any:
    """A needed column is found in other capitals too, if only one fits."""
    spare = [name for name in rows if name not in needed]
    for name in (name for name in needed if name not in rows):
        fitting = [other for other in spare if as_name(other) == as_name(name)]
        rows = rows.rename(columns={fitting[0]: name}) if len(fitting) == 1 else rows
    return rows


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
        marked = {
            codecs.BOM_UTF8: "utf-8-sig",
            codecs.BOM_UTF32_LE: "utf-32",
            codecs.BOM_UTF16_LE: "utf-16",
        }
        encoding = next((marked[bom] for bom in marked if start.startswith(bom)), encoding)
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
