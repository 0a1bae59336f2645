"""Measures a data file, so that MUSE can write the one call that reads it.

Rows are numbered from 0, as pandas' `skiprows` counts them. `peek` comes first, then a `load_*`,
then any number of `census` calls on the loaded table, and `forget` last.
"""

from __future__ import annotations

import csv
import gzip
import io
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from importlib.util import find_spec
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Row = tuple[int, list[Any]]

HEAD, TAIL = 60, 20
_LISTED = 20
_SHAPES = 200

# A large file is cut into blocks, and a block with nothing odd in it gives only its first rows.
_WHOLE = 1 << 20
_BLOCK = 1 << 16
_SAMPLED_CELLS = 10_000

_GZIP = b"\x1f\x8b"
_DELIMITERS = "\t;|,"
_QUOTED = re.compile(rf'(?<![^{_DELIMITERS} \n])"(?:[^"]|"")*"')
# A line added after the last, which an unclosed quote would swallow.
_END = "\1end"

_tables: dict[str, _Text | _Cells] = {}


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
    table = _tables[path] = _Text(data)
    return {
        "encoding": encoding,
        "bom": match.bom,
        "accented": word and word[0].decode()[:24],
        "delimiter": table.delimiter,
        "spaced": table.spaced,
        "returns": b"\n" not in data and b"\r" in data,
        **_ends(table),
    }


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
    import pandas as pd

    with pd.ExcelFile(path, engine="openpyxl") as book:
        table = _tables[path] = _sheet(book, name, None)
        return {"first": name == book.sheet_names[0], **_ends(table)}


def _sheet(book: Any, name: Any, rows: int | None) -> _Cells:
    return _Cells(book.parse(name, nrows=rows, header=None, dtype=object, na_filter=False))


def load_parquet(path: str, whole: bool) -> Json:
    """Describes the columns, and loads those that hold text: all rows, or only the first."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(os.path.expanduser(path)) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        text = [field.name for field in schema if str(field.type).endswith("string")]
        first = None if whole else next(file.iter_batches(5000, columns=text), None)
        table = _tables[path] = _Cells((first or file.read(text)).to_pandas(ignore_metadata=True))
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


class _Cells:
    """A table that is already split into cells, which may hold numbers and dates."""

    sampled = False

    def __init__(self, frame: Any) -> None:
        self.cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()

    def rows(self, whole: bool) -> Iterator[Row]:
        return enumerate(self.cells)


class _Text:
    """Delimited UTF-8 text."""

    def __init__(self, data: bytes) -> None:
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.data = data
        self.delimiter, self.spaced = _dialect(data[:_BLOCK].decode(errors="ignore"))
        self.sampled = len(data) > _WHOLE
        self.sample = list(self._scan(self.sampled))

    def rows(self, whole: bool) -> Iterator[Row]:
        return self._scan(False) if whole and self.sampled else iter(self.sample)

    def _scan(self, skim: bool) -> Iterator[Row]:
        data, stream = self.data, io.BytesIO(self.data)
        lines = chain((line.replace(b"\0", b"").decode() for line in stream), [_END])
        # With no delimiter in the file, a line is one cell whatever it holds.
        reader = csv.reader(lines, delimiter=self.delimiter or "\2", skipinitialspace=self.spaced)
        plain = _PlainRows(data, self.delimiter)
        number = width = 0
        tail = len(data)
        for _ in range(HEAD):
            tail = data.rfind(b"\n", 0, max(tail, 0))
        limit = csv.field_size_limit(2**31 - 1)
        try:
            while (start := stream.tell()) < len(data):
                inner = skim and number > HEAD and start < tail
                reach = min(start + _BLOCK, tail) if inner else start if skim else len(data)
                end = data.find(b"\n", reach) + 1 or len(data)
                count = plain.count(data[start:end], width) if inner else 0
                wanted = max(1, _SAMPLED_CELLS * _BLOCK // len(data) // max(width, 1))
                first = number
                for row in islice(reader, wanted if count else None):
                    width = len(row)
                    if row and row[-1].endswith(_END):
                        raise UnclosedQuote(number)
                    yield number, row
                    number += 1
                    if stream.tell() >= end:
                        break
                if count:
                    number = first + count
                    stream.seek(end)
        finally:
            csv.field_size_limit(limit)


class UnclosedQuote(Exception):
    """Holds the number of the row whose last cell runs to the end of the file."""


class _PlainRows:
    """Tells, without parsing it, whether a block of lines holds only rows like any other."""

    def __init__(self, data: bytes, delimiter: str | None) -> None:
        self.mark = (delimiter or "\2").encode()
        self.others = bytes(set(range(256)) - set(self.mark + b'"\n'))
        self.first = data[: data.find(b"\n") + 1]
        edge = re.escape(self.mark + b'"\n')
        # pandas reads these as missing, yet they may be values. A few sightings are enough.
        self.word = re.compile(rb"N(?<![^%b ]N)(?:A|one)(?=[%b])" % (edge, edge))
        self.sightings: Counter[bytes] = Counter()

    def count(self, block: bytes, width: int) -> int:
        """How many rows the block holds, or 0 if it must be parsed."""
        skeleton = block.translate(None, self.others)
        if b'"' in skeleton:
            skeleton = re.sub(rb'"[^"\n]*"', b"", skeleton.replace(b'""', b""))
        row = self.mark * (width - 1) + b"\n"
        rows = len(skeleton) // len(row)
        if skeleton != row * rows or self._has_odd_line(block, width):
            return 0
        words = set(self.word.findall(block))
        self.sightings.update(words)
        return 0 if any(self.sightings[word] <= 3 for word in words) else rows

    def _has_odd_line(self, block: bytes, width: int) -> bool:
        """Whether a line may be an empty row, or repeats the file's first."""
        import numpy as np

        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
        lengths = ends[1:] - ends[:-1]
        if not len(lengths) or min(ends[0] + 1, lengths.min()) <= width:
            return True
        return block.startswith(self.first) or (
            len(self.first) in lengths and b"\n" + self.first in block
        )


def _dialect(text: str) -> tuple[str | None, bool]:
    """The delimiter, if there is one, and whether a space follows it.

    The sniffer gives up on titles, notes and uneven rows, so it is shown the table alone: a typical
    row, and the row above the first such row if that may be the header.
    """
    lines = re.sub("[\"']", "", _QUOTED.sub("x", text)).split("\n")
    lines = [line for line in lines if line.strip(" ")][:200]
    marks = [tuple(map(line.count, _DELIMITERS)) for line in lines]
    typical = Counter(reversed(marks)).most_common(1)[0][0] if marks else ()
    at = marks.index(typical) if marks else 0
    agrees = at and any(0 < count == typical[mark] for mark, count in enumerate(marks[at - 1]))
    sample = [lines[len(marks) - 1 - marks[::-1].index(typical)]] if marks else []
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        found = sniffer.sniff("\n".join(sample + lines[at - 1 : at] * agrees), _DELIMITERS)
    except csv.Error:
        return None, False
    table = "".join(lines[at + 1 :] or lines)
    return found.delimiter, table.count(found.delimiter + " ") > table.count(found.delimiter) / 2


def _ends(table: _Text | _Cells) -> Json:
    """The first rows, and the last rows that hold anything, with their numbers."""
    rows = list(table.rows(False))
    last = islice((row for row in reversed(rows) if _filled(row[1])), TAIL)
    return {
        "head": [_shown(cells) for _, cells in rows[:HEAD]],
        "tail": [(number, _shown(cells)) for number, cells in last][::-1],
    }


def _filled(cells: list[Any]) -> bool:
    return bool(cells and str(cells[0]).strip()) or any(str(cell).strip() for cell in cells)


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
    text, skipped, after, widest = isinstance(table, _Text), set(skip), 0, width

    def data_rows() -> Iterator[list[Any]]:
        nonlocal after, widest
        for number, cells in table.rows(whole):
            if number < start or number in skipped:
                continue
            blank = text and len(cells) <= 1 and not _filled(cells)
            if number >= stop:
                after += not blank
            elif blank or not _filled(cells):
                odd["blank" if blank else "empty"].append(number)
            elif cells == header and width > 1:
                odd["header"].append(number)
            else:
                widest = max(widest, len(cells))
                if len(cells) < width:
                    odd["short"].append(number)
                    cells = cells + [""] * (width - len(cells))
                elif len(cells) > width and _filled(cells[width:]):
                    odd["long"].append(number)
                yield cells

    rows = data_rows()
    while batch := list(islice(rows, 2000)):
        for at, values in enumerate(islice(zip_longest(*batch), width)):
            columns[at].update(values)
    return {
        **{name: {"count": len(found), "rows": found[:_LISTED]} for name, found in odd.items()},
        "after": after,
        "widest": widest,
        "sampled": table.sampled and not whole,
        "columns": [_column(values) for values in columns],
    }


_NINES = str.maketrans("012345678", "9" * 9)
_ZERO_FIRST = re.compile(r"\s*[-+]?0")


def _column(values: Counter[Any]) -> Json:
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
    (rf"99?(\.? |[-/]|){_LONG_MONTH}(,? |[-/]|)9999", {"fixed": "%d{}%b{}%Y"}),
    (rf"99?([-/ ]){_LONG_MONTH}(\1)99", {"fixed": "%d{}%b{}%y"}),
    (rf"{_LONG_MONTH}(\.? |[-/])99?(,? |[-/])9999", {"fixed": "%b{}%d{}%Y"}),
    (rf"{_LONG_MONTH}([- ])9999", {"fixed": "%b{}%Y"}),
]


def _formats(shape: str) -> Iterator[tuple[str, str]]:
    """The ways in which text of this shape may be a date, as (order, format)."""
    if "99" not in shape:
        return
    if re.fullmatch(r"9999-99-99(?:[ T]99:99(?::99(?:\.9+)?)?(?:Z| ?[-+]99(?::?99)?)?)?", shape):
        yield "fixed", "ISO8601"
        return
    for layout, orders in _LAYOUTS:
        if match := re.fullmatch(layout + _TIME, shape):
            time = match["time"] or ""
            for pattern, code in _TIME_PARTS:
                time = re.sub(pattern, code, time)
            for order, day in orders.items():
                day = day.format(*match.groups()) + time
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
