"""New rows that would get a wrong prediction without any error."""

import gzip
import json

import openpyxl
import pandas as pd
import pytest

from python_kernel_helpers import new_rows, new_rows_cases, new_rows_file, new_rows_values
from python_kernel_helpers.new_rows_result import as_text
from python_kernel_helpers.new_rows_values import Input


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
    rows = new_rows_file.read_new_rows(tmp_path / "new.xlsx", needed, "utf-8", [], ["text"])
    found = new_rows_values.needed_as_text(rows, dict.fromkeys(needed, Input("number")), [], {})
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
            new_rows_values.check_scale(*given)
    else:
        new_rows_values.check_scale(*given)


def test_one_date_in_the_other_order_refuses_the_column():
    dates = text("01/02/2027", "01/03/2027", "01/04/2027", "01/13/2027")
    assert set(new_rows_values.read_dates(dates, ["%m/%d/%Y"], False, None).dt.month) == {1}
    with pytest.raises(ValueError, match=r"“01/13/2027” in row 4.*day first"):
        new_rows_values.read_dates(dates, ["%d/%m/%Y"], False, None)


def test_codes_are_known_as_numbers_and_garbled_names_are_refused():
    seen = ["01067", "1", "01", "0", "Köln"]
    found = new_rows_values.usual_spelling(
        text("1067", "1", "01", "0.0", "KÖLN", "10"), seen, "cp1252"
    )
    assert found.tolist() == ["01067", "1", "01", "0", "Köln", "10"]
    with pytest.raises(ValueError, match="not encoded like"):
        new_rows_values.usual_spelling(text("KÃ¶ln"), seen, "cp1252")


def test_an_empty_column_is_refused_unless_it_usually_is():
    texts = text(*[None] * 10).to_frame()
    new_rows_values.check_kinds(texts, texts, {"x": Input("text", sparse=True)})
    with pytest.raises(ValueError, match="empty in every row"):
        new_rows_values.check_kinds(texts, texts, {"x": Input("text")})


def test_totals_and_notes_are_no_cases():
    rows = pd.DataFrame(
        {
            "id": ["a", "b", "Total:", "c", "Source: shop", "TOTAL"],
            "cover": ["total", "part", None, "total", None, None],
            "loss": ["Total", "Some", None, "New", None, "Some"],
            "size": [1, 2, 3, 4, None, 7],
        }
    )
    cases = new_rows_cases.are_cases(
        rows, rows[["loss", "size"]], {"loss": ["Total", "Some"]}, "total"
    )
    assert cases.tolist() == [True, True, False, True, False, False]


def test_only_formulas_get_an_apostrophe():
    kept = [-1.5, "-1.5", "+49 (30) 1", "@ann", "-", "=", '="007"', "-$1,200"]
    assert [as_text(cell) for cell in kept] == kept
    for formula in ("=1+1", "@SUM(A1)", "-1+Sheet1!A1"):
        assert as_text(formula) == f"'{formula}"


SHOPS = "shop,kind,size,age\nA,big,10,3.5\nA,small,20,4\nA,big,45,7\nB,small,5,1\nB,big,8,2\n"


@pytest.fixture
def score(tmp_path):
    """Scores a text with a model that leans on `kind` and hardly at all on `shop`."""
    categories = {"shop": ["A", "B"], "kind": ["big", "small"]}
    learnt = {"ranges": {"size": [1, 50], "age": [1, 9]}, "categories": categories}
    (tmp_path / "model_inputs.json").write_text(json.dumps(learnt))
    (tmp_path / "predictions.csv").write_text("y_pred\n10\n30\n50\n")
    inputs = {
        name: Input("text" if name in categories else "number") for name in SHOPS[:18].split(",")
    }
    original = new_rows.Original(inputs, "utf-8-sig", [], [""], "total")

    def predict_rows(rows):
        leaning = 20 * rows["kind"].isin(["big"]) + 0.1 * rows["shop"].isin(["A"])
        return pd.DataFrame({"prediction": rows["size"].fillna(0) + leaning})

    def scored(text, name="new.csv", predict=predict_rows, events=False):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return new_rows.score_rows(tmp_path / name, tmp_path, original, predict, events, {}, "")

    return scored


@pytest.mark.parametrize(
    ("text", "totals"),
    [
        (SHOPS + ",,88,17.5\n", [5]),
        (SHOPS + ",,88,\n", [5]),
        (SHOPS + ",,17.6,3.5\n", [5]),
        (SHOPS + "All,Both,88,17.5\n", [5]),
        (SHOPS.replace("\n", "\n,,88,3.5\n", 1), [0]),
        (SHOPS.replace("7\n", "7\nA,,75,14.5\n") + "B,,13,3\n,,88,17.5\n", [3, 6, 7]),
        (SHOPS + ",,88,4\n", []),
        (SHOPS + "B,big,17.6,\n", []),
        ("shop,kind,size,age\nA,big,4,\nA,big,5,\nB,big,6,\nB,,5,\n", []),
        ("shop,kind,size,age\nA,big,0,\nA,big,1,\nB,big,0,\nB,,1,\n", []),
        (SHOPS.replace("B,small", "B,").replace("A,small", "A,") + "B,,8,2\n", []),
    ],
)
def test_a_total_without_a_label_gets_no_prediction(score, text, totals):
    predictions = score(text)["prediction"]
    assert predictions.index[predictions.isna()].tolist() == totals


def test_only_new_labels_are_refused_where_the_model_depends_on_them(score, capsys):
    with pytest.raises(ValueError, match=r"depends on “kind”.*“groß”.*“big”, “small”\."):
        score(SHOPS.replace("big", "groß").replace("small", "klein"))
    score(SHOPS.replace("A,", "X,").replace("B,", "Y,").replace("small", "klein"))
    said = capsys.readouterr().out
    assert "“shop” is unlike" in said and "“kind” is unlike" in said


def test_only_rows_with_a_prediction_are_called_less_sure(score, capsys):
    def by_size(rows):
        return rows.assign(prediction=rows["size"])

    gaps = SHOPS.replace("20,4", ",").replace("5,1", "5,")
    score(gaps, predict=by_size)
    first, *rest = capsys.readouterr().out.splitlines()
    assert "(4 in all)" in first
    assert rest == [
        "The model gave none for 1 of the rows (such as row 2).",
        "Some of the predictions are less sure:",
        "- “age” is empty in 1 of the rows.",
    ]

    score(gaps, predict=lambda rows: by_size(rows.dropna()), events=True)
    said = capsys.readouterr().out
    assert "less sure" not in said and "may have left out" in said and "“size” is empty" in said


def test_a_packed_files_result_is_named_without_both_endings(score, tmp_path):
    score(gzip.compress(SHOPS.encode()), "may.2027.csv.gz")
    assert [path.name for path in tmp_path.glob("scored_*")] == ["scored_may.2027.csv"]


def test_predictions_follow_their_rows_and_none_may_be_lost(score):
    def ordered(rows):
        return rows.sort_values("size").assign(prediction=rows["size"])

    assert score(SHOPS, predict=ordered)["prediction"].tolist() == [10, 20, 45, 5, 8]
    with pytest.raises(TypeError, match="every row once"):
        score(SHOPS, predict=lambda rows: ordered(rows).head(3))


def test_other_ways_to_save_a_file_give_the_same_predictions(score, capsys):
    plain = SHOPS.replace(",20,", ",-20,")
    others = [plain.upper(), plain.encode("utf-16"), plain.replace("45", "\uff14\uff15")]
    for each in others + [plain.replace("-20", minus) for minus in ("\u221220", "(20)", "20-")]:
        assert score(each)["prediction"].tolist() == [30.1, -19.9, 65.1, 5, 28]
    score(SHOPS.replace("45", "inf"))
    assert "“size” cannot be read in 1 of the rows" in capsys.readouterr().out
