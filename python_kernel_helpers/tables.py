"""Measures a data file, so that MUSE can write the one call that reads it.

Rows are numbered from 0, as pandas' `skiprows` counts them. `peek` comes first, then a `load_*`,
then any number of `census` calls on the loaded table, and `forget` last.
"""

from __future__ import annotations

import gzip
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from .table_columns import Json, describe
from .table_rows import HEAD, Cells, Text, filled
from .table_totals import find_totals

TAIL = 20
_LISTED = 20
_GZIP = b"\x1f\x8b"
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>'
)

_tables: dict[str, Text | Cells] = {}


def peek(path: str) -> Json:
    """How a file starts, inside any gzip, and which of the reading libraries are missing."""
    path = os.path.expanduser(path)
    with open(path, "rb") as file:
        start = file.read(2048)
    if packed := start.startswith(_GZIP):
        with gzip.open(path) as unpacked:
            start = unpacked.read(2048)
    members = []
    if start.startswith(b"PK\3\4"):
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()[:1000]
    libraries = ["pandas", "openpyxl", "pyarrow", "charset_normalizer"]
    return {
        "start": start.decode("latin-1"),
        "gzip": packed,
        "members": members,
        "missing": [name for name in libraries if find_spec(name) is None],
    }


def load_text(path: str, encodings: list[str]) -> Json | None:
    """Loads delimited text in the first of `encodings` that fits it. None if none does."""
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import iana_name

    data = Path(path).expanduser().read_bytes()
    if data.startswith(_GZIP):
        data = gzip.decompress(data)
    # Only bytes that cannot be decoded rule an encoding out, since no text is too odd to be data.
    evidence = data[:256] if data.isascii() else data
    matches = from_bytes(
        evidence, cp_isolation=encodings, threshold=1e9, preemptive_behaviour=False
    )
    fits = {name: match for match in matches for name in match.could_be_from_charset}
    names = [iana_name(name, strict=False) for name in encodings]
    encoding = next((name for name in names if name in fits), None)
    if encoding is None:
        return None
    match = fits[encoding]
    if match.bom or encoding != "utf_8":
        data = data.decode(encoding).removeprefix("\ufeff").encode()
    word = None if encoding == "utf_8" else re.search(rb"\w{0,12}[\x80-\xff][\w\x80-\xff]*", data)
    return {
        "encoding": encoding,
        "bom": match.bom,
        "accented": word and word[0].decode()[:24],
        "returns": b"\n" not in data and b"\r" in data,
        **_load_lines(path, data),
    }


def _load_lines(path: str, data: bytes) -> Json:
    table = _tables[path] = Text(data)
    return {"delimiter": table.delimiter, "spaced": table.spaced, **_ends(table)}


def split(path: str) -> Json | None:
    """Loads the loaded table's first column as delimited text. None if another holds anything."""
    lines = []
    for _, cells in _tables[path].rows(True):
        if filled(cells[1:]):
            return None
        lines.append(str(cells[0]) if cells else "")
    return _load_lines(path, "\n".join(lines).encode())


def sheets(path: str) -> list[Json]:
    """The first rows of each sheet that is not hidden."""
    import pandas as pd

    with pd.ExcelFile(path, engine="openpyxl") as book:
        return [
            {"name": name, "head": [_shown(row) for _, row in _sheet(book, name, HEAD).rows(True)]}
            for name in book.sheet_names
            if book.book[name].sheet_state == "visible"
        ]


def load_sheet(path: str, name: str) -> Json:
    """Also tells where formulas stand whose results were not saved."""
    import pandas as pd
    from openpyxl.utils.cell import range_boundaries

    with pd.ExcelFile(path, engine="openpyxl") as book:
        table = _tables[path] = _sheet(book, name, None)
        # In the mode that is fast, openpyxl tells neither of merged cells nor of formulas.
        with book.book[name]._get_source() as source:
            xml = source.read()
        first = name == book.sheet_names[0]
    with zipfile.ZipFile(os.path.expanduser(path)) as archive:
        due = re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read("xl/workbook.xml"))
    for cells in re.findall(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', xml):
        left, top, _, bottom = range_boundaries(cells.decode())
        for row in range(top, min(bottom, len(table.cells))):
            table.merged.setdefault(row, []).append((left - 1, top - 1))
    return {"first": first, "uncomputed": _uncomputed(xml, bool(due)), **_ends(table)}


def _uncomputed(xml: bytes, due: bool) -> list[tuple[int, int]]:
    """The column and row of each such formula among the first rows, and of each column's next.

    A program that cannot calculate saves no result, or saves 0 and marks the calculation as `due`.
    """
    from openpyxl.utils.cell import column_index_from_string

    formulas = _FORMULA.findall(xml) if b"</f>" in xml else []
    calculated = {column for column, _, _, result in formulas if result not in (b"", b"0")}
    found: dict[tuple[int, int], int] = {}
    for column, row, attributes, result in formulas:
        # A formula that gives empty text has the type "str", and an empty result by right.
        if (due and column not in calculated) if result else b't="str"' not in attributes:
            at = column_index_from_string(column.decode()) - 1
            found.setdefault((at, min(int(row), HEAD)), int(row) - 1)
    return [(at, row) for (at, _), row in found.items()]


def _sheet(book: Any, name: Any, rows: int | None) -> Cells:
    return Cells(book.parse(name, nrows=rows, header=None, dtype=object, na_filter=False))


def load_parquet(path: str, whole: bool) -> Json:
    """Describes the columns, and loads those that hold text: all rows, or only the first."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(os.path.expanduser(path)) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        text = [field.name for field in schema if str(field.type).endswith("string")]
        first = None if whole else next(file.iter_batches(5000, columns=text), None)
        table = _tables[path] = Cells((first or file.read(text)).to_pandas(ignore_metadata=True))
    table.sampled = first is not None and len(first) < rows
    empty = schema.empty_table().to_pandas()
    counts = all(
        isinstance(index, dict) and (index["start"], index["step"]) == (0, 1)
        for index in (schema.pandas_metadata or {}).get("index_columns", [])
    )
    return {
        "rows": rows,
        "names": [_shown([name])[0] for name in empty.columns],
        "types": {field.name: str(field.type) for field in schema},
        "text": text,
        "index": "named" if any(empty.index.names) else "counts" if counts else "other",
    }


def forget(path: str) -> None:
    _tables.pop(path, None)


def _ends(table: Text | Cells) -> Json:
    """The first rows, and the last rows that hold anything, with their numbers."""
    rows = list(table.rows(False))
    last = islice((row for row in reversed(rows) if filled(row[1])), TAIL)
    return {
        "head": [_shown(cells) for _, cells in rows[:HEAD]],
        "tail": [(number, _shown(cells)) for number, cells in last][::-1],
    }


def _shown(cells: list[Any]) -> list[Any]:
    return [cell if isinstance(cell, (str, int, float)) else str(cell) for cell in cells]


def census(
    path: str, start: int, stop: int, width: int, header: list[Any], skip: list[int], whole: bool
) -> Json:
    """Describes the rows from `start` up to `stop`: the odd ones, and what each column holds.

    `blank` rows are lines that pandas passes over, and `long` ones hold values beyond `width`.
    Unless `whole` is set, the counts of a large file's values are those of a sample.
    """
    table = _tables[path]
    odd: dict[str, list[int]] = {name: [] for name in ("blank", "empty", "header", "short", "long")}
    columns: list[Counter[Any]] = [Counter() for _ in range(width)]
    text, skipped, after, widest = isinstance(table, Text), set(skip), 0, width

    merged: list[list[int]] = [[] for _ in range(width)]

    def data_rows() -> Iterator[list[Any]]:
        nonlocal after, widest
        position = 0
        for number, cells in table.rows(whole):
            if number < start or number in skipped:
                continue
            blank = text and len(cells) <= 1 and not filled(cells)
            if number >= stop:
                after += not blank
            elif blank or not filled(cells):
                odd["blank" if blank else "empty"].append(number)
            elif cells == header and width > 1:
                odd["header"].append(number)
            else:
                widest = max(widest, len(cells))
                if len(cells) < width:
                    odd["short"].append(number)
                    cells = cells + [""] * (width - len(cells))
                elif len(cells) > width and filled(cells[width:]):
                    odd["long"].append(number)
                if isinstance(table, Cells) and number in table.merged:
                    cells = list(cells)
                    for at, top in table.merged[number]:
                        is_read = top >= start and top not in skipped and at < width
                        if is_read and table.cells[top][at] != "":
                            cells[at] = table.cells[top][at]
                            merged[at].append(position)
                position += 1
                yield cells

    rows = data_rows()
    while batch := list(islice(rows, 2000)):
        for at, values in enumerate(islice(zip_longest(*batch), width)):
            columns[at].update(values)
    return {
        **{name: {"count": len(found), "rows": found[:_LISTED]} for name, found in odd.items()},
        "header": {"count": len(odd["header"]), "rows": odd["header"]},
        "after": after,
        "widest": widest,
        "sampled": table.sampled and not whole,
        "columns": [
            {**describe(values), "merged": merged[at]} for at, values in enumerate(columns)
        ],
    }


def totals(path: str, start: int, stop: int, header: list[Any], words: str) -> Json:
    """The rows from `start` up to `stop` that add up other rows. `words` may label them."""
    found = find_totals(_tables[path], start, stop, header, words)
    return {
        "sure": sorted(row for row in found if found[row]),
        "doubtful": sorted(row for row in found if not found[row]),
    }
