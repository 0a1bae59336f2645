import pytest

from python_kernel_helpers.probe_statements import Statement


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("for week, part in raw.groupby('w'): print(len(part))", []),
        ("for week in weeks:\n  part = raw[raw.w == week]\n  print(len(part))", []),
        ("for name in names: part = part[part[name] > 0]", ["part"]),
        ("part = raw[[name for name in names]]", ["part"]),
    ],
)
def test_what_a_loop_makes_anew_is_no_result(source, kept):
    statement = Statement(compile(source, "cell", "exec"), {})
    assert statement.binds == kept
    assert ("part" in statement.reads) == ("part[" in source)
