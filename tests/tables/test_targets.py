import pandas as pd
import pytest

from core.data.tables import Column
from core.data.targets import is_yes_or_no, likely_target, possible_targets

KINDS = {"n": "number", "c": "category", "d": "date", "i": "identifier"}


def columns(**kinds):
    return [Column(name, KINDS[kind]) for name, kind in kinds.items()]


@pytest.mark.parametrize(
    ("table", "target"),
    [
        (columns(label="c", sale_price="n", area="n"), "sale_price"),
        (columns(city="c", area="n", rent="n", town="c"), "rent"),
        (columns(length="n", width="n", species="c", seen="d"), "species"),
        (columns(colour="c", odour="c", price="i"), "odour"),
    ],
)
def test_the_first_guess_at_a_target(table, target):
    assert likely_target(table) == target


def test_only_numbers_and_categories_can_be_predicted():
    assert possible_targets(columns(id="i", area="n", sold="d", town="c")) == ["area", "town"]


@pytest.mark.parametrize(
    ("values", "expected"), [([0, 1, None], True), ([0.0, 1, 2], False), (["0", "1"], False)]
)
def test_only_zeros_and_ones_mean_yes_or_no(values, expected):
    assert is_yes_or_no(pd.Series(values)) is expected
