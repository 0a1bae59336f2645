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


def test_coordinates_of_neighbouring_places_are_no_averages(totals):
    chance = random.Random(0)
    for _ in range(5):
        centres = [(chance.uniform(-124, -114), chance.uniform(32, 42)) for _ in range(20)]
        rows = [
            ["A", *(round(chance.gauss(each, 0.015), 2) for each in centre)]
            for centre in centres
            for _ in range(chance.randint(20, 80))
        ]
        assert totals(rows) == [[], []]


def patchy(chance, lacking, count, size, average=False, above=False, label="name", narrow=False):
    """Like `report`, but the groups in `lacking` have no subtotal."""
    made = []
    for group in range(count):
        figures = [
            [chance.randint(1, 5), chance.randint(0, 3)]
            if narrow
            else [chance.randint(1, 90), round(chance.uniform(1, 900), 2)]
            for _ in range(chance.randint(size, 2 * size))
        ]
        divisor = len(figures) if average else 1
        total = [round(sum(c) / divisor, None if narrow else 2) for c in zip(*figures, strict=True)]
        own = f"area {group}"
        name = {"blank": "", "same": own, "all": "All", "name": f"{own}s"}.get(label)
        rows = [([own if name is not None else chance.random(), *each], False) for each in figures]
        totals = (
            []
            if group in lacking
            else [([chance.random() if name is None else name, *total], True)]
        )
        made += totals + rows if above else rows + totals
    return made


def expect_found(totals, made):
    rows, marks = zip(*made, strict=True)
    sure, doubtful = totals(rows)
    assert sorted(sure + doubtful) == [at for at, mark in enumerate(marks) if mark]


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("lacking", [{0, 5}, {1, 4}, {0, 2, 3, 5}])
@pytest.mark.parametrize(
    ("label", "average"),
    [*itertools.product(["blank", "same", "all", "name"], [False, True]), (None, False)],
)
def test_they_are_found_though_some_groups_have_none(totals, label, average, lacking, above):
    expect_found(totals, patchy(random.Random(1), lacking, 6, 4, average, above, label))


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("label", ["same", "all", "name"])
def test_whole_averages_of_a_narrow_range_are_found_by_their_place(totals, label, above):
    expect_found(totals, patchy(random.Random(1), {}, 15, 5, True, above, label, narrow=True))


@pytest.mark.parametrize(("label", "average"), [(None, False), ("same", True)])
def test_they_are_found_in_the_middle_of_a_skimmed_file(totals, label, average):
    expect_found(totals, patchy(random.Random(1), {0, 7}, 8, 6000, average, label=label))
    assert any(table.sampled for table in tables._tables.values())


def test_values_that_come_round_again_are_no_totals(totals):
    chance = random.Random(0)
    for cycle in ([1, 2, 3], [0, 0.2, 0.4, 0.6], [-2, -1, 0, 1], range(7)):
        rows = [[f"visit {n}", n, who] for who in range(150) for n in cycle]
        assert totals(rows) == [[], []], cycle
    thirds = [[n // 5, chance.randint(1, 20) / 3, chance.randint(1, 20) / 7] for n in range(900)]
    assert totals(thirds) == [[], []]
