"""The list of known metrics follows scikit-learn's."""

from sklearn import metrics

from tuneworth.decisions.objective import names_for
from tuneworth.metrics.settings import METRICS


def test_every_scorer_of_scikit_learn_is_known_but_those_for_several_labels():
    known = {*names_for("classification"), *names_for("regression")}
    theirs = {name for name in metrics.get_scorer_names() if not name.endswith("_samples")}
    assert theirs <= known <= theirs | METRICS.keys()
