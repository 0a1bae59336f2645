import itertools
import random

import pytest

from python_kernel_helpers import tables


@pytest.fixture
def totals(tmp_path):
    path = str(tmp_path / "data.csv")

    def find(rows):
        with open(path, "w") as file:
            file.writelines(",".join(map(str, row)) + "\n" for row in [["shop", "a", "b"], *rows])
        header = tables.load_text(path, ["utf_8"])["head"][0]
        found = tables.totals(path, 1, len(rows) + 1, header, "total")
        return [[number - 1 for number in found[kind]] for kind in ("sure", "doubtful")]

    yield find
    tables.forget(path)


def report(chance, levels, sizes, average, above, name, filler=""):
    """Rows with a subtotal for every group, each with whether it is one."""
    lowest = chance.choice([1, 1, -300])

    def group(level):
        if level == 0:
            rows = [
                (
                    [f"shop{filler}", chance.randint(1, 90), round(chance.uniform(lowest, 900), 2)],
                    False,
                )
                for _ in range(chance.randint(*sizes))
            ]
        else:
            rows = [row for _ in range(chance.randint(2, 3)) for row in group(level - 1)]
        if level == levels:
            return rows
        data = [row[1:] for row, is_total in rows if not is_total]
        figures = [round(sum(c) / (len(c) if average else 1), 2) for c in zip(*data, strict=True)]
        total = [([name, *figures], True)]
        return total + rows if above else rows + total

    return group(levels)


@pytest.mark.parametrize("seed", range(2))
def test_every_subtotal_is_found_and_no_other_row(totals, seed):
    chance = random.Random(seed)
    for levels, sizes, average, above, name in itertools.product(
        [1, 2, 3], [(2, 9), (201, 260)], [False, True], [False, True], ["", "North"]
    ):
        if levels == 3 and sizes[0] > 200:
            continue
        rows, marks = zip(*report(chance, levels, sizes, average, above, name), strict=True)
        sure, doubtful = totals(rows)
        case = (levels, sizes, average, above, name)
        assert sorted(sure + doubtful) == [at for at, mark in enumerate(marks) if mark], case
        assert name or not doubtful, case


@pytest.mark.parametrize(
    ("levels", "sizes", "average", "above", "name"),
    [
        (2, (2000, 2200), False, False, "North"),
        (1, (4000, 4200), True, True, ""),
        (5, (130, 150), True, False, "North"),
        (7, (20, 30), False, True, "North"),
    ],
)
def test_they_are_found_in_a_file_that_is_skimmed(totals, levels, sizes, average, above, name):
    made = report(random.Random(1), levels, sizes, average, above, name, filler="x" * 300)
    rows, marks = zip(*made, strict=True)
    sure, doubtful = totals(rows)
    assert any(table.sampled for table in tables._tables.values())
    assert sorted(sure + doubtful) == [at for at, mark in enumerate(marks) if mark]


def test_groups_that_break_off_are_asked_about(totals):
    made = report(random.Random(1), 3, (4, 9), False, False, "")
    rows, marks = zip(*made, *[(["shop", 5, 7.25], False)] * 3, strict=True)
    assert totals(rows) == [[], [at for at, mark in enumerate(marks) if mark]]


def test_data_without_subtotals_is_not_asked_about(totals):
    chance = random.Random(0)
    makers = [
        lambda n: chance.randint(1, 5),
        lambda n: chance.randint(-3, 3),
        lambda n: chance.choice([0, 0, 0, 1, ""]),
        lambda n: round(chance.gauss(0, 3), 1),
        lambda n: round(chance.lognormvariate(3, 1.5), 2),
        lambda n: chance.randint(1, 500),
        lambda n: n % 7,
        lambda n: n // 40,
        lambda n: n,
    ]
    for a, b in itertools.combinations_with_replacement(makers, 2):
        size = chance.choice([40, 300, 1500])
        rows = [[chance.choice(["A"] * 20 + [""]), a(n), b(n)] for n in range(size)]
        assert totals(rows) == [[], []], rows[:9]
