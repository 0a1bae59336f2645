"""Saves a scored file."""

import re
from itertools import count
from pathlib import Path
from typing import Any, Optional

import pandas as pd


def result_path(run_dir: Path, path: Path) -> Path:
    unpacked = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return run_dir / f"scored_{unpacked.stem}.csv"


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


def save_result(scored: Any, out: Path) -> None:
    set_aside(out)
    safe = scored.astype(object).apply(lambda each: pd.Series(map(as_text, each), dtype=object))
    safe.rename(columns=as_text).to_csv(out, index=False, encoding="utf-8-sig")
