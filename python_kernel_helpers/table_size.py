"""How large a data file's table is, going by its start, and how much memory the kernel has."""

from __future__ import annotations

import functools
import gzip
import os
import zipfile

from .scratch_processes import allowed_memory, room, used_memory

_GLANCE = 1 << 22


def measure(path: str, kind: str, packed: bool) -> dict[str, float | str]:
    path = os.path.expanduser(path)
    stat = os.stat(path)
    stamp = f"{os.getpid()} {stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    size, cells = _table(path, kind, packed, stamp)
    free = min(room()[1], allowed_memory())
    held = used_memory(os.getpid())
    return {"bytes": size, "cells": cells, "free": free, "held": held, "stamp": stamp}


@functools.lru_cache
def _table(path: str, kind: str, packed: bool, stamp: str) -> tuple[float, float]:
    """A revision asks again, and only the stamp says whether the file has changed."""
    if kind == "text":
        return _text(path, packed)
    return _workbook(path) if kind == "xlsx" else _parquet(path)


def _text(path: str, packed: bool) -> tuple[float, float]:
    size: float = os.path.getsize(path)
    with open(path, "rb") as file:
        start = gzip.GzipFile(fileobj=file).read(_GLANCE) if packed else file.read(_GLANCE)
        if len(start) < _GLANCE:
            size = len(start)
        elif packed:
            estimate = size * len(start) / file.tell()
            # A gzip ends with its size, but only that of its last part, and only up to 4 GB.
            file.seek(-4, os.SEEK_END)
            size = max(estimate, int.from_bytes(file.read(), "little"))
    cells = sum(max(map(start.count, marks)) for marks in (b",;\t|", b"\r\n"))
    return size, cells * size / max(len(start), 1)


def _workbook(path: str) -> tuple[float, float]:
    """Its largest sheet, and the texts that all sheets share."""
    with zipfile.ZipFile(path) as book:
        sizes = {member.filename: member.file_size for member in book.infolist()}
        sheets = [name for name in sizes if name.startswith("xl/worksheets/")]
        sheet = max(sheets or sizes, key=sizes.__getitem__)
        with book.open(sheet) as file:
            start = file.read(_GLANCE)
    cells = start.count(b"c>") * sizes[sheet] / max(len(start), 1)
    return sizes[sheet] + sizes.get("xl/sharedStrings.xml", 0), cells


def _parquet(path: str) -> tuple[float, float]:
    """The sizes that it states are of encoded values, and may be far below the real ones."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        rows, columns = file.metadata.num_rows, file.metadata.num_columns
        first = next(file.iter_batches(100), None)
    return first.nbytes * rows / len(first) if first else 0, rows * columns
