"""The advice on parameters is checked on trials whose important parameter is known."""

from synthetic import dataset, plant, tidy, write_results
from tuneworth.store.records import write_record
from tuneworth.tuning.analysis.tunability import write_tunability
from tuneworth.tuning.records import AlgorithmFacts
from tuneworth.tuning.sections.parameters import advise_parameters


def test_parameters_are_ranked_from_records_and_spaces_get_warnings(tmp_path):
    algorithms = {"DecisionTreeClassifier": 0, "LGBMClassifier": 0}
    planted = plant(tmp_path, {"d": dataset()}, algorithms, trials=40)
    write_results(planted)
    defaults = {"max_depth": None, "criterion": "gini", "min_impurity_decrease": 0.0}
    path = tmp_path / "tuning/algorithms/DecisionTreeClassifier.json"
    write_record(path, AlgorithmFacts(defaults=defaults))
    for algorithm in planted.plan.tuning.algorithms.values():
        write_tunability(planted.plan.tuning, algorithm)
    section = advise_parameters(planted.results)
    firsts = tidy(section, "tunability").query("rank == 1")
    assert list(firsts["parameter"]) == ["criterion", "bagging_fraction"]
    assert list(tidy(section, "space_warnings")["parameter"]) == ["max_depth", "bagging_fraction"]
