"""The catalog has the paper's algorithms, and spells their defaults as their spaces do."""

from samples import ALGORITHMS
from tuneworth.models.checks import library_defaults


def test_the_catalog_has_the_papers_26_algorithms():
    tasks = [algorithm.task for algorithm in ALGORITHMS.values() if algorithm.space]
    assert tasks.count("classification") == tasks.count("regression") == 13


def test_a_default_is_spelled_as_the_space_spells_it():
    forest = ALGORITHMS["RandomForestRegressor"]
    assert library_defaults(forest)["max_features"] == "auto"
    assert library_defaults(forest.but(space=forest.practical))["max_features"] == 1.0
