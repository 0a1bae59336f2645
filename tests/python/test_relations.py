import numpy as np
import pandas as pd
import pytest

from python_kernel_helpers.relations import find_formulas


@pytest.mark.parametrize("sign", "+-*/")
@pytest.mark.parametrize("width", [20, 400])
def test_a_formula_is_found_however_many_columns_hide_it(width, sign):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, width))).add_prefix("x")
    table["y"] = table.eval(f"x3 {sign} x{width - 1}")
    assert find_formulas(table, "y") == [[("+", "x3"), (sign, f"x{width - 1}")]]
