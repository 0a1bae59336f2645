"""New rows that would get a wrong prediction without any error."""

import openpyxl
import pandas as pd
import pytest

from python_kernel_helpers import new_rows


def text(*values):
    return pd.Series(values, name="x", dtype="string[python]")


def test_a_workbooks_percentages_are_read_as_the_original_had_them(tmp_path):
    book = openpyxl.Workbook()
    for line in (["Title"], ["text", "share"], [0.12, 0.12], [1, 1], [0.12345, None], [7, 7]):
        book.active.append(line)
    for line in book.active["A3:B5"]:
        for cell in line:
            cell.number_format = "0%"
    book.active["A6"].number_format = '0"%"'
    book.save(tmp_path / "new.xlsx")
    needed = ["text", "share"]
    rows = new_rows.read_new_rows(tmp_path / "new.xlsx", needed, "utf-8", [], ["text"])
    found = new_rows.needed_as_text(rows, needed, [], {})
    assert found["text"].tolist() == ["12%", "100%", "12.345%", "7%"]
    assert found["share"].tolist() == ["0.12", "1", "", "7"]


@pytest.mark.parametrize(
    ("written", "values", "span", "whole", "percent", "fault"),
    [
        (["0.12", "0.3"], [0.12, 0.3], [0, 40], True, True, "may be a fraction"),
        (["12", "1", "0.5%"], [12, 1, 0.5], [0, 40], True, True, None),
        (["0.5%", "0"], [0.5, 0], [0, 40], True, True, None),
        (["950", "1.234"], [950, 1.234], [0, 4000], True, False, "“1.234” in row 2"),
        (["1,234"], [1234], [1, 9], False, False, "“1,234” in row 1"),
        (["1,234"], [1234], [0, 1000], True, False, None),
        (["1.234"], [1.234], [0, 4000], False, False, None),
        (["1.234", "2.5"], [1.234, 2.5], [0, 4000], True, False, None),
    ],
)
def test_numbers_of_another_scale_are_refused(written, values, span, whole, percent, fault):
    cells = pd.Series(written, dtype=object)
    given = (text(*written), pd.Series(values, dtype=float), cells, span, whole, percent)
    if fault:
        with pytest.raises(ValueError, match=fault):
            new_rows.check_scale(*given)
    else:
        new_rows.check_scale(*given)


def test_one_date_in_the_other_order_refuses_the_column():
    dates = text("01/02/2027", "01/03/2027", "01/04/2027", "01/13/2027")
    assert set(new_rows.read_dates(dates, ["%m/%d/%Y"], False, None).dt.month) == {1}
    with pytest.raises(ValueError, match=r"“01/13/2027” in row 4.*day first"):
        new_rows.read_dates(dates, ["%d/%m/%Y"], False, None)


def test_codes_are_known_as_numbers_and_garbled_names_are_refused():
    seen = ["01067", "1", "01", "0", "Köln"]
    found = new_rows.usual_spelling(text("1067", "1", "01", "0.0", "KÖLN", "10"), seen, "cp1252")
    assert found.tolist() == ["01067", "1", "01", "0", "Köln", "10"]
    with pytest.raises(ValueError, match="not encoded like"):
        new_rows.usual_spelling(text("KÃ¶ln"), seen, "cp1252")


def test_an_empty_column_is_refused_unless_it_usually_is():
    texts = text(*[None] * 10).to_frame()
    assert new_rows.check_kinds(texts, texts, ["x"]) == ["“x” is empty in 10 of the rows."]
    with pytest.raises(ValueError, match="empty in every row"):
        new_rows.check_kinds(texts, texts, [])


def test_totals_and_notes_are_no_cases():
    rows = pd.DataFrame(
        {
            "id": ["a", "b", "Total:", "c", "Source: shop", "TOTAL"],
            "cover": ["total", "part", None, "total", None, None],
            "loss": ["Total", "Some", None, "New", None, "Some"],
            "size": [1, 2, 3, 4, None, 7],
        }
    )
    cases = new_rows.are_cases(rows, rows[["loss", "size"]], {"loss": ["Total", "Some"]}, "total")
    assert cases.tolist() == [True, True, False, True, False, False]


def test_only_formulas_get_an_apostrophe():
    kept = [-1.5, "-1.5", "+49 (30) 1", "@ann", "-", "=", '="007"', "-$1,200"]
    assert [new_rows.as_text(cell) for cell in kept] == kept
    for formula in ("=1+1", "@SUM(A1)", "-1+Sheet1!A1"):
        assert new_rows.as_text(formula) == f"'{formula}"
