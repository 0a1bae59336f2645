"""Describes a kernel's variables and settings, with all that they share, and changes nothing."""

import itertools
import os
import random
import types

import numpy as np
import pandas as pd


def of(namespace):
    numbers, arrays = {}, []

    def walk(value):
        if isinstance(value, types.ModuleType):
            return value.__name__
        if isinstance(value, (int, float, str, type(None), np.generic)):
            return repr(value)
        if id(value) in numbers:
            return f"the same as {numbers[id(value)][0]}"
        numbers[id(value)] = len(numbers), value
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return value.shape, value.strides, float(value.sum()), value[:3].tolist()
        if isinstance(value, (pd.DataFrame, pd.Series)):
            return value.shape, int(pd.util.hash_pandas_object(value).sum())
        if isinstance(value, np.random.Generator):
            return value.bit_generator.state
        if isinstance(value, types.FunctionType):
            cells = [walk(cell.cell_contents) for cell in value.__closure__ or ()]
            return value.__code__.co_consts, value.__globals__ is namespace, cells
        if isinstance(value, type):
            return value.__name__, walk(value.made)
        if isinstance(value, dict):
            return {key: walk(item) for key, item in value.items()}
        if isinstance(value, list):
            return [walk(item) for item in value]
        return walk(type(value)), walk(vars(value))

    ours = {name: value for name, value in namespace.items() if name.startswith("v_")}
    state = {
        **{name: walk(ours[name]) for name in sorted(ours)},
        "views": [np.shares_memory(*pair) for pair in itertools.combinations(arrays, 2)],
        "random": hash(random.getstate()[1]),
        "numpy": (int(np.random.get_state()[1].sum()), np.random.get_state()[2:]),
        "rows shown": pd.get_option("display.max_rows"),
        "environment": os.environ.get("SHOP"),
        "folder": os.getcwd(),
    }
    print(*(f"{name}: {value}" for name, value in state.items()), sep="\n")
