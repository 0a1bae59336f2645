import csv
import random

import pytest

from python_kernel_helpers import tables

ODD = ["", ",,", "n,word,x", "1,2", "1,2,3,4", '1,"two\nlines",3', '1,5" disk,3', '1,"a,b",3']


@pytest.fixture
def load(tmp_path):
    path = tmp_path / "data.csv"

    def write(lines):
        path.write_text("\n".join(lines) + "\n")
        return str(path), tables.load_text(str(path), ["utf_8"])

    yield write
    tables.forget(str(path))


@pytest.mark.parametrize("seed", range(4))
def test_skimming_a_large_file_finds_the_same_odd_rows_as_parsing_it(load, seed):
    chance = random.Random(seed)
    lines = ["n,word,x"] + [f"{n},some filler text,{n % 7}" for n in range(60_000)]
    for odd in ODD:
        lines[chance.randrange(1, len(lines) - 1)] = odd
    path, file = load(lines)
    assert file["tail"][-1][0] == len(lines) - 1

    skimmed, parsed = (
        tables.census(path, 1, len(lines), 3, file["head"][0], [], whole) for whole in (False, True)
    )
    for kind, line in zip(["blank", "empty", "header", "short", "long"], ODD, strict=False):
        assert skimmed[kind] == parsed[kind] == {"count": 1, "rows": [lines.index(line, 1)]}
    assert skimmed["sampled"]
    assert skimmed["columns"][0]["count"] < parsed["columns"][0]["count"] == len(lines) - 4


def test_a_huge_cell_is_read_without_changing_the_kernels_csv_settings(load):
    limit = csv.field_size_limit()
    _, file = load(["a,b", "1,2", "3,4", f"5,{'x' * (limit + 1)}"])
    assert len(file["head"]) == 4
    assert csv.field_size_limit() == limit


def test_no_row_of_random_counts_is_surely_a_total(load):
    chance = random.Random(1)
    for _ in range(200):
        rows = [
            ",".join([chance.choice(["A", "B", "Total Wine"]), *chance.choices([*"0123", ""], k=4)])
            for _ in range(chance.randint(4, 12))
        ]
        path, file = load(["shop,a,b,c,d", *rows])
        totals = tables.totals(path, 1, len(rows) + 1, file["head"][0], "total")
        assert totals["sure"] == [], rows
