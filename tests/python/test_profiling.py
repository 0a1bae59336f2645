import numpy as np
import pandas as pd
import pytest

from python_kernel_helpers.profiling import profile


@pytest.fixture
def measure(tmp_path):
    def measure(values):
        path = tmp_path / "table.pickle"
        pd.DataFrame({"key": range(len(values)), "it": values}).to_pickle(path)
        return profile(f"pd.read_pickle({str(path)!r})")["columns"][-1]

    return measure


@pytest.mark.parametrize(
    ("values", "low", "high"),
    [
        (["$1,200.50", "$3", " "], 3, 1200.5),
        (["1.200,50 €", "3,25 €"], 3.25, 1200.5),
        (["12%", "7.5 %", "?"], 7.5, 12),
        (["(1,200)", "1,00,000"], -1200, 100_000),
        ([*map(str, range(30)), "\u22125", "\uff16\uff10"], -5, 60),
        ([*map(str, range(30)), "1,200.5-"], -1200.5, 29),
        ([" $(1,200.00)", " $3.00 "], -1200, 3),
        ([" $-   ", " $3.00 "], 0, 3),
        ([f"{n},5 kr" for n in range(-3, 12)], -3.5, 11.5),
        ([f"-R$ {n}" for n in range(1, 13)], -12, -1),
        ([*(f"{n}kg" for n in range(1, 13)), "0", "\\N"], 0, 12),
        ([*map(str, range(30)), "oops"], 0, 29),
        ([1, "2", 3.5], 1, 3.5),
    ],
)
def test_numbers_stored_as_text(measure, values, low, high):
    column = measure(values)
    assert (column["type"], column["min"], column["max"]) == ("number", low, high)


@pytest.mark.parametrize(
    "values",
    [
        ["0", "1", "2"] * 20 + ["3+"],
        ["02134", "10001"],
        ["1,2,3", "4,5,6"],
        ["+", "-"],
        [f"SKU {n}" for n in range(20)],
        [*(f"{n} kg" for n in range(20)), "900 g"],
        [*(f"{n}K" for n in range(20)), "900"],
    ],
)
def test_text_that_only_resembles_numbers_or_blanks_is_left(measure, values):
    column = measure(values)
    assert (column["type"], column["repairs"]) == ("text", [])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(20, 70), 999, -999], [-999, 999]),
        ([1, 2, 3, 4, 5, 99, 99], [99]),
        ([*range(20, 70), *[-1] * 8], [-1]),
        ([*range(20, 95), 99, 99], []),
        ([*range(0, 900, 10), 999], []),
        ([*range(-1, 30)] * 8, []),
        ([-1, 0, 1] * 20, []),
        ([*[0.1, 0.2, 0.5] * 9, 9, 9], []),
    ],
)
def test_sentinels(measure, values, codes):
    expected = [{"kind": "sentinels", "values": codes}] if codes else []
    assert measure(values)["repairs"] == expected


def test_the_commonest_spelling_wins(measure):
    column = measure(["New York"] * 5 + ["new  york ", "NEW YORK"] + ["Paris"] * 3)
    assert column["classes"] == [("New York", 7), ("Paris", 3)]


def test_a_date_inside_text(measure):
    column = measure([f"post/2020/03/{day:02}/title" for day in range(1, 11)])
    assert (column["type"], column["days"]) == ("date", 9)


def test_a_length_of_time_is_a_number(measure):
    assert measure(pd.to_timedelta([1, 2], "min"))["max"] == 120


def test_infinity_is_missing(measure):
    assert measure([1.0, 2.0, np.inf])["filled"] == 2


def test_a_column_of_lists_is_set_aside(measure):
    assert measure([[1], [2]])["name"] == "key"
