"""Whole decisions on planted truths, and against plain scikit-learn and LightGBM."""

import lightgbm
import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from decision_runs import Decide, customers, features
from tuneworth.core.errors import UserError
from tuneworth.decisions.records import Design, Step
from tuneworth.decisions.train import job
from tuneworth.stats.verdict import Verdict

pytestmark = pytest.mark.slow

NEIGHBOURS = {"class": "sklearn.neighbors.KNeighborsRegressor", "task": "regression"}
TREE = {"class": "sklearn.tree.DecisionTreeClassifier", "task": "classification"}


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("Linear", make_pipeline(StandardScaler(), Ridge())),
        ("LightGBM", lightgbm.LGBMRegressor(verbose=-1, n_jobs=1)),
    ],
)
def test_the_baseline_is_the_librarys_default_as_plain_code_fits_it(tmp_path, name, plain):
    X, rng = features(200)
    y = 50 + 9 * X["x0"] + rng.normal(size=200)
    made = Decide(tmp_path, X.assign(y=y), "regression", [name], trials=1)
    lines = made.predictions("baseline")
    expected = cross_val_predict(plain, X, y, cv=PredefinedSplit(lines["fold"]))
    assert lines["prediction"].to_numpy() == pytest.approx(expected, abs=1e-4)
    assert made.model().predict(X) == pytest.approx(plain.fit(X, y).predict(X), abs=1e-4)
    assert made.decision.steps[Step.TUNED].verdict == Verdict.UNDECIDED  # nothing was tuned
    assert "give it more trials" in " ".join(made.answer)


def test_the_best_of_many_guesses_is_not_credited_with_its_luck(tmp_path):
    """Each configuration guesses at random, so every true AUC is 0.5."""
    X, rng = features(200)
    guess = {"class": "sklearn.dummy.DummyClassifier", "task": "classification"}
    guess |= {"fixed": {"strategy": "stratified"}, "space": {"random_state": {"int": [0, 10**6]}}}
    frame = X.assign(y=rng.integers(0, 2, 200))
    made = Decide(tmp_path, frame, "classification", ["Guess"], {"Guess": guess}, trials=60)
    tuned = made.decision.steps[Step.TUNED]
    assert tuned.score.low < 0.5 < tuned.score.high and tuned.verdict == Verdict.UNDECIDED
    merits = [np.mean(one.validations[0].merits) for one in made.trials("Guess") if one.validations]
    assert tuned.score.value + tuned.optimism == pytest.approx(max(merits))
    assert max(merits) > 0.56 and tuned.optimism > 0.01


def test_a_hopeless_configuration_is_dropped_early_and_a_good_one_is_not(tmp_path):
    X, rng = features(500)
    frame = X.assign(y=X["x0"] + rng.normal(size=500))
    own = {"Near": NEIGHBOURS | {"space": {"n_neighbors": [1, 30, 399]}}}
    made = Decide(tmp_path, frame, "regression", ["Near"], own, trials=4)
    fits = {one.request.params.get("n_neighbors"): len(one.fits) for one in made.trials("Near")}
    assert fits == {None: 5, 1: 0, 30: 5, 399: 0} and not made.decision.failures
    assert made.decision.algorithms[0].configurations == 4


def test_one_wild_feature_does_not_send_a_blend_astray(tmp_path):
    X, rng = features(300)
    frame = X.assign(y=X["x0"] + np.sin(2 * X["x1"]) + 0.3 * rng.normal(size=300))
    frame.loc[0, "x0"] = 1e5
    made = Decide(tmp_path, frame, "regression", ["Linear", "LightGBM"], trials=1)
    assert made.predictions("blend")["prediction"].between(frame["y"].min(), frame["y"].max()).all()
    assert made.decision.steps[Step.BLEND].score.value > 0.6 and made.decision.beats_constant


def test_the_blend_is_saved_unless_a_simple_model_is_asked_for(tmp_path):
    """A line explains nearly all, and a booster adds a little."""
    X, rng = features(500)
    frame = X.assign(y=3 * X["x0"] + 0.25 * np.sin(3 * X["x1"]) + 0.3 * rng.normal(size=500))
    arguments = (tmp_path, frame, "regression", ["Linear", "LightGBM"])
    best = Decide(*arguments, trials=2)
    assert best.decision.recommended == Step.BLEND and best.answer[1].startswith(
        "Use the saved blend"
    )
    assert best.decision.simplest == Step.BASELINE and "rebuild.py fits it" in " ".join(best.answer)
    assert "Ridge(" in (best.plan.folder("t") / "rebuild.py").read_text()
    assert best.decision.saved.bytes == best.plan.model("t").stat().st_size
    assert best.model().predict(X.assign(x0=1e5)) == pytest.approx(frame["y"].max())
    simple = Decide(*arguments, trials=2, simple=True)
    plain = make_pipeline(StandardScaler(), Ridge()).fit(X, frame["y"])
    assert simple.model().predict(X) == pytest.approx(plain.predict(X), abs=1e-6)


def test_tuning_pays_where_the_default_overfits_and_not_where_it_is_right(tmp_path):
    X, rng = features(600)
    frame = X.assign(y=X["x0"] + rng.normal(size=600))
    own = {"Near": NEIGHBOURS | {"space": {"n_neighbors": [30, 40]}}}
    poor = Decide(tmp_path / "a", frame, "regression", ["Near"], own, trials=3)
    tuned = poor.decision.steps[Step.TUNED]
    # The noise is half of the variance, and k neighbours add 1/k of it: 0.5 * (1/5 - 1/35).
    assert tuned.gain.low < 0.085 < tuned.gain.high + 0.03 and tuned.verdict == Verdict.TUNE
    assert poor.answer[0].startswith("Tuning pays: 3 configurations gained +0.")
    right = Decide(
        tmp_path / "b", frame, "regression", ["Near", "Linear"], own, trials=3, simple=True
    )
    assert (
        "not pay" in right.answer[0]
        and right.decision.steps[Step.TUNED].chance < 0.2 < 0.95 < tuned.chance
    )
    assert right.answer[1].startswith(
        "Use a linear model as it comes, on standardised numbers and a standardised target."
    )
    verdicts = {one.algorithm: one.verdict for one in right.decision.algorithms}
    assert verdicts == {"Near": Verdict.TUNE, "Linear": Verdict.KEEP}


@pytest.mark.parametrize("metric", ["auto", "brier_skill", "accuracy"])
def test_copied_rows_with_random_labels_get_no_verdict(tmp_path, metric):
    """A deep tree memorises the copies, and a shallow one beats it without learning anything."""
    X, rng = features(120)
    frame = X.assign(y=rng.integers(0, 2, 120)).loc[np.repeat(range(120), 3)]
    own = {"Tree": TREE | {"fixed": {"max_depth": 6}, "space": {"max_depth": [1, 30]}}}
    made = Decide(tmp_path, frame, "classification", ["Tree"], own, trials=3, metric=metric)
    assert "none is shown to predict “y” better than a constant guess" in made.answer[0]
    assert Verdict.TUNE not in [one.verdict for one in made.decision.steps.values()]
    assert (made.predictions("tuned")["fold"].to_numpy().reshape(120, 3).std(axis=1) == 0).all()


def test_the_targets_scale_changes_no_score(tmp_path):
    X, rng = features(120)
    y = np.sin(2 * X["x0"]) + 0.1 * rng.normal(size=120)
    scores = [
        Decide(
            tmp_path / str(scale), X.assign(y=scale * (y + 100)), "regression", ["SVM"], trials=2
        )
        .decision.steps[Step.TUNED]
        .score.value
        for scale in (1e-7, 1e7)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3) and scores[0] > 0.5


@pytest.mark.parametrize("labels", [("left", "stayed"), (True, False), (1.5, 0.5), (7, 3)])
def test_moving_the_threshold_is_a_step_of_its_own(tmp_path, labels):
    X, rng = features(900, 2)
    is_rare = rng.random(900) < 1 / (1 + np.exp(3 - 1.3 * X["x0"]))
    frame = X.assign(y=np.where(is_rare, *labels))
    made = Decide(
        tmp_path, frame, "classification", ["Linear"], trials=1, metric="balanced_accuracy"
    )
    steps = made.decision.steps
    assert steps[Step.THRESHOLD].gain.low > 0.05 and steps[Step.TUNED].gain.value == 0
    assert made.decision.recommended == Step.THRESHOLD
    threshold = steps[Step.THRESHOLD].recipe.threshold
    assert is_rare.mean() / 2 < threshold < 2 * is_rare.mean()  # the optimum is the base rate
    model, labels = made.model(), ("1.5", "0.5") if 1.5 in labels else labels
    chances = model.predict_proba(X)[:, list(model.classes_).index(labels[0])]
    assert model.predict(X).tolist() == np.where(chances >= threshold, *labels).tolist()


def test_an_own_algorithm_gets_its_conditions_and_probabilities(tmp_path):
    space = {"kernel": ["rbf", "poly"], "degree": [2, 3]}
    svm = {"class": "sklearn.svm.SVC", "task": "classification", "space": space}
    own = {"Mine": svm | {"only_if": {"degree": {"kernel": ["poly"]}}}}
    frame = customers(100).drop(columns="customer_id")
    made = Decide(tmp_path, frame, "classification", ["Mine"], own, trials=9)
    tried = [t.request.params for t in made.trials("Mine")]
    expected = [{"kernel": "rbf"}, *({"kernel": "poly", "degree": n} for n in (2, 3))]
    assert sorted(filter(None, tried), key=str) == sorted(expected, key=str)
    assert made.decision.steps[Step.TUNED].score.value > 0.8


def test_failures_are_shown_and_the_other_algorithms_answer(tmp_path):
    X, rng = features(100)
    frame = X.assign(y=X["x0"] + 0.1 * rng.normal(size=100))
    own = {"Near": NEIGHBOURS | {"fixed": {"n_neighbors": 500}, "space": {"p": [1]}}}
    made = Decide(tmp_path / "a", frame, "regression", ["Near", "Linear"], own, trials=2)
    assert "linear model" in made.answer[0]
    assert "2 trials of Near failed, the first with error: ValueError" in made.answer[-1]
    near = next(one for one in made.decision.algorithms if one.algorithm == "Near")
    assert (near.default, near.tuned, near.verdict) == (None, None, None)
    with pytest.raises(UserError, match=r"(?s)no algorithm could be fitted.*n_neighbors"):
        Decide(tmp_path / "b", frame, "regression", ["Near"], own, trials=2)


@pytest.mark.parametrize(
    ("y", "entry", "message"),
    [
        ([1] * 3 + [0] * 57, {}, "fewer than 5 rows outside its commonest class"),
        ([0, 1] * 30, {"group": "shop"}, "in 3 groups are too few for 5 folds"),
    ],
)
def test_a_table_that_cannot_be_validated_is_refused(tmp_path, y, entry, message):
    frame = features(60)[0].assign(y=y, shop=np.arange(60) % 3)
    with pytest.raises(UserError, match=message):
        Decide(tmp_path, frame, "classification", ["Linear"], entry=entry, trials=1)


def test_a_lost_record_is_made_again_and_no_other(tmp_path):
    X, rng = features(100)
    own = {"Near": NEIGHBOURS | {"space": {"n_neighbors": {"int": [1, 40]}}}}
    arguments = (tmp_path, X.assign(y=X["x0"] + rng.normal(size=100)), "regression", ["Near"], own)
    first = Decide(*arguments, trials=4)
    before, lines = (
        {p: p.stat().st_mtime_ns for p in tmp_path.rglob("100x5.*")},
        first.predictions("blend"),
    )
    (lost := next(path for path in before if ".002." in path.name)).unlink()
    assert Decide(*arguments, trials=4).predictions("blend").equals(lines)
    assert [p for p in tmp_path.rglob("100x5.*") if p.stat().st_mtime_ns != before[p]] == [lost]


def test_the_best_of_a_sample_are_judged_on_all_rows(tmp_path, monkeypatch):
    """The spaces are so small that the search ends long before its time does."""
    monkeypatch.setattr(job, "affordable_design", lambda *_: Design(rows=300, folds=3))
    X, rng = features(4000, 2)
    frame = X.assign(y=np.sin(3 * X["x0"]) + 0.5 * rng.normal(size=4000))
    tree = {"class": "sklearn.tree.DecisionTreeRegressor", "task": "regression"}
    own = {"Tree": tree | {"space": {"min_samples_leaf": [10, 20]}}}
    made = Decide(tmp_path, frame, "regression", ["Tree"], own, minutes=30)
    assert made.decision.design == Design(rows=4000, folds=3, raced_from=300)
    assert made.decision.algorithms[0].configurations == 3
    assert any("took the best of a search on 300 rows" in line for line in made.answer)
    assert len(made.predictions("baseline")) == 4000 - 300  # the sample's rows score nothing
    folds = KFold(3, shuffle=True, random_state=0)
    default, tuned = (
        r2_score(
            frame["y"],
            cross_val_predict(
                DecisionTreeRegressor(min_samples_leaf=leaf), X, frame["y"], cv=folds
            ),
        )
        for leaf in (1, 20)
    )
    assert made.decision.steps[Step.TUNED].gain.value == pytest.approx(tuned - default, abs=0.04)
