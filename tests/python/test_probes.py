"""The probes' shortcuts, set against the plain way of getting the same figures."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pandas.core.reshape.merge import _MergeOperation

from python_kernel_helpers import probe_report
from python_kernel_helpers.probe_joins import _measure
from python_kernel_helpers.probe_rows import FittedRows
from python_kernel_helpers.probe_snapshots import Snapshot
from python_kernel_helpers.probe_splits import _is_date
from python_kernel_helpers.probe_tables import pick, spread


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
def test_join_counts_are_those_of_the_keys(how):
    rng = np.random.default_rng(0)
    for _ in range(100):
        left, right = (pd.Series(rng.integers(0, 9, rng.integers(0, 7)), name="k") for _ in "ab")
        _, *positions = _MergeOperation(left, right, how, on="k")._get_join_info()
        found = _measure(*positions, len(left), len(right))
        twice = [set(side[side.duplicated()]) for side in (left, right)]
        for name, side, other, repeats in [
            ("left", left, right, twice[1]),
            ("right", right, left, twice[0]),
        ]:
            assert found[name] == {
                "rows": len(side),
                "unmatched": (~side.isin(other)).sum(),
                "repeated": side.isin(repeats).sum(),
            }
        assert found["manyToMany"] == bool(twice[0] & twice[1])


@pytest.mark.parametrize("rows", [0, 1, 2, 999, 1000, 1001, 4000, 4001, 70_000, 10**7])
def test_a_sample_has_distinct_rows_and_no_period(rows):
    positions = spread(rows, 1000)
    assert len(set(positions)) == min(rows, 1000)
    assert ((positions >= 0) & (positions < rows)).all()
    if rows >= 1000:
        for period in (2, 7, 10):
            assert (positions % period == 0).mean() == pytest.approx(1 / period, abs=0.04)


@pytest.mark.parametrize(("rows", "estimated"), [(500, False), (600_000, True)])
def test_nulls_are_counted_or_estimated_for_every_type(rows, estimated):
    rng = np.random.default_rng(0)
    kinds = ["float64", "Float64", "Int64", "string", "object", "category", "datetime64[s]"]
    frame = pd.DataFrame({kind: pd.Series(np.arange(rows) % 9).astype(kind) for kind in kinds})
    frame = frame.mask(rng.random(frame.shape) < np.linspace(0.1, 0.7, len(kinds)))
    snapshot = Snapshot(frame)
    assert snapshot.estimated == estimated
    assert snapshot.nulls == pytest.approx(frame.isna().sum().tolist(), abs=0.03 * rows * estimated)


@pytest.mark.parametrize(
    ("names", "values", "is_date"),
    [
        ("timestamp ts unixReviewTime created_at EVENT_TIME", [881250949, 1700000000], True),
        ("time_ms updatedAt", [1.6e12, np.nan, 1.7e12], True),
        ("order_id amount phone revenue tickets counts format", [1600000000, 1700000000], False),
        ("time_id sales_to_date elapsed_time lifetime_value", [1600000000, 1700000000], False),
        ("time", [4, 1700000000], False),
        ("time", [np.nan, np.nan], False),
    ],
)
def test_a_number_is_a_unix_time_by_both_its_name_and_its_size(names, values, is_date):
    assert {_is_date(name, np.array(values)) for name in names.split()} == {is_date}


def test_text_is_picked_across_chunks():
    column = pd.concat([pd.Series([f"{part} {at}" for at in range(900)]) for part in range(5)])
    positions = spread(len(column), 100)
    assert pick(column.array, positions).tolist() == column.iloc[positions].tolist()


@pytest.mark.parametrize("share", [0, 0.3, 1])
@pytest.mark.parametrize("rows", [800, 300_000])
def test_overlap_is_found_whatever_the_order_and_container(rows, share):
    rng = np.random.default_rng(0)
    fitted, fresh = rng.integers(0, 10**6, (2, rows, 3))
    mixed = np.where(rng.random((rows, 1)) < share, fitted, fresh)
    given = pd.DataFrame(rng.permutation(mixed).astype(float))
    overlap = FittedRows(fitted, rows).overlap(given, rows)
    assert overlap == pytest.approx({"seen": share, "chance": 0}, abs=0.1 * (0 < share < 1))


@pytest.mark.parametrize(("cell_seconds", "probes"), [(0, 3), (10, 6)])
def test_probes_stop_half_a_second_past_their_share_of_the_cell(monkeypatch, cell_seconds, probes):
    clock = SimpleNamespace(now=0.0)
    clock.perf_counter = clock.thread_time = lambda: clock.now
    monkeypatch.setattr(probe_report, "time", clock)
    report = probe_report.Report({})

    def probe():
        clock.now += 0.2
        return True

    clock.now += cell_seconds
    # A probe inside another counts once.
    assert all(report.attempt(report.attempt, probe) for _ in range(probes))
    assert report.measurement() == {}
    assert report.attempt(probe) is None
    assert report.measurement() == {"partial": True}
