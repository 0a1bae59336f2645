"""What the guard costs a person's cell and the agent's, beside an audit hook that does nothing.

Run it from the project's folder: python -m benchmarks.guard
"""

from __future__ import annotations

import copy
import sys
import tempfile
import time
import timeit
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from python_kernel_helpers.guard import Guard
from python_kernel_helpers.guard_acts import Bounds

RECORDS = [{"a": [number, str(number)]} for number in range(3000)]


def report(when: str, file: Path) -> None:
    works = {
        "deepcopy of 3,000 records": lambda: copy.deepcopy(RECORDS),
        "1,000 reads of a file": lambda: [file.read_bytes() for _ in range(1000)],
    }
    for name, work in works.items():
        best = min(timeit.repeat(work, number=1, repeat=40, timer=time.process_time))
        print(f"{when:28}{name:28}{best * 1000:6.1f} ms")


def main() -> None:
    InteractiveShell.instance()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        file.write_text("a\n1\n")
        report("no guard yet", file)
        guard = Guard(Bounds(f"{folder}/a.muse", []), [])
        guard.enter()
        report("in the agent's cell", file)
        guard.leave()
        report("in a person's cell after it", file)
        sys.addaudithook(lambda event, arguments: None)
        report("with an idle audit hook", file)


if __name__ == "__main__":
    main()
