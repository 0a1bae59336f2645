"""A loaded table's rows, numbered from 0 as pandas' `skiprows` counts them."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

Row = tuple[int, list[Any]]

HEAD = 60

# A large file is cut into blocks, and a block with nothing odd in it gives only its first rows.
_WHOLE = 1 << 20
_BLOCK = 1 << 16
_SAMPLED_CELLS = 10_000

_DELIMITERS = "\t;|,"
_QUOTED = re.compile(rf'(?<![^{_DELIMITERS} \n])"(?:[^"]|"")*"')
# A line added after the last, which an unclosed quote would swallow.
_END = "\1end"


class Cells:
    """A table that is already split into cells, which may hold numbers and dates."""

    sampled = False

    def __init__(self, frame: Any) -> None:
        self.cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
        # By row: each column in which a merged cell reaches down into it, and where that starts.
        self.merged: dict[int, list[tuple[int, int]]] = {}

    def rows(self, whole: bool) -> Iterator[Row]:
        return enumerate(self.cells)


class Text:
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

    def last_rows(self) -> list[Row]:
        """More than the sample has. The first may be wrong, if they start inside a quoted cell."""
        text = self.data[-2 * _BLOCK :].replace(b"\0", b"").decode(errors="ignore")
        rows = list(self._reader(io.StringIO(text.partition("\n")[2])))
        return list(enumerate(rows, self.sample[-1][0] + 1 - len(rows)))

    def frame(self, start: int, stop: int, columns: list[int]) -> Any:
        """Some columns, far sooner than by `rows`. ValueError if many rows end before them."""
        import pandas as pd

        mark = self.delimiter or "\2"
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            frame = pd.read_csv(
                io.BytesIO(self.data),
                sep=mark,
                skipinitialspace=self.spaced,
                decimal="," if mark != "," and re.search(rb"\d,\d", self.data[:_BLOCK]) else ".",
                names=range(columns[-1] + 1),
                usecols=columns,
                index_col=False,
                skiprows=start,
                nrows=stop - start,
                skip_blank_lines=False,
            )
        return frame.set_axis(frame.index + start)

    def _reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        # With no delimiter in the file, a line is one cell whatever it holds.
        return csv.reader(lines, delimiter=self.delimiter or "\2", skipinitialspace=self.spaced)

    def _scan(self, skim: bool) -> Iterator[Row]:
        data, stream = self.data, io.BytesIO(self.data)
        lines = chain((line.replace(b"\0", b"").decode() for line in stream), [_END])
        reader = self._reader(lines)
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


def filled(cells: list[Any]) -> bool:
    return bool(cells and str(cells[0]).strip()) or any(str(cell).strip() for cell in cells)
