"""A decision's algorithms, statistics and budget, each by itself."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter
from tuneworth.decisions.analysis.evidence import Evidence
from tuneworth.decisions.blending import blend_weights
from tuneworth.decisions.choices import Chooser, Tried
from tuneworth.decisions.train.racing import validate

from metric_samples import EXPECTED, draw
from tuneworth.core.errors import UserError
from tuneworth.core.status import OK
from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column
from tuneworth.decisions import records
from tuneworth.decisions.analysis import intervals
from tuneworth.decisions.catalog import built_in_learners, portfolio
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.costs import affordable_design
from tuneworth.decisions.folds import draw_folds
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Design, Fit, Request
from tuneworth.decisions.scoring import Scoring
from tuneworth.decisions.train.boosting import find_stages, fit_stages
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.decisions.train.search import propose
from tuneworth.metrics.settings import METRICS
from tuneworth.pipeline.plan import make_plan
from tuneworth.search.contract import Trial
from tuneworth.search.spaces import parse_space
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict, judge, rows_to_settle

TASKS = ["classification", "regression"]


def learners_of(task):
    return [name for name in built_in_learners(task) if name != "Constant"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("task", "name"), [(task, name) for task in TASKS for name in learners_of(task)]
)
def test_every_algorithm_takes_categories_gaps_and_a_class_that_it_never_saw(name, task):
    learner = built_in_learners(task)[name]
    pytest.importorskip(learner.class_path.split(".")[0])
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=500), rng.integers(0, 6, 500)]
    y = 2 * (X[:, 1] % 2).astype(int)  # only as a category is the second column simple
    X[::9, 0], X[::50, 1], X[-1, 1], y[-2] = np.nan, np.nan, 6, 1
    columns = [Column(kind="number"), Column(kind="category", levels=list("abcdefg"))]
    labels = list("xyz") if task == "classification" else []
    dataset = Dataset(X, y if labels else 1e-6 * y, task, columns, labels)
    tuned = propose(learner, 2, [], [], seed=1)
    for params in ({}, tuned):
        fitted = fit_configuration(
            Configuration(learner, params, 0, 200 if params else None), dataset, np.arange(400)
        )
        output = fitted.output(dataset, np.arange(400, 500))
        assert np.isfinite(output).all()
        found = output.argmax(axis=1) if labels else 2 * (output[:, 0] > 1e-6)
        assert np.mean(found == y[400:]) > 0.85


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["LightGBM", "XGBoost", "HistGradientBoosting"])
def test_boosting_stops_soon_on_noise_and_goes_on_where_it_learns(name):
    rng, learner = np.random.default_rng(0), built_in_learners("regression")[name]
    X = rng.normal(size=(400, 2))

    def rounds(y, rate, time_limit=np.inf):
        problem = problem_of(Dataset(X, y, "regression", [Column(kind="number")] * 2, []))
        configuration = Configuration(learner, {"learning_rate": rate}, 0)
        return find_stages(
            configuration, problem.dataset, problem.folds.split(0), time_limit
        ).rounds[-1]

    assert rounds(rng.normal(size=400), 0.1) == 50
    hard = np.sin(3 * X[:, 0]) * X[:, 1] if name != "XGBoost" else X[:, 0]
    assert rounds(hard, 0.1, time_limit=0) <= 100 <= rounds(hard, 0.1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("name", ["LightGBM", "XGBoost", "HistGradientBoosting", "CatBoost"])
def test_the_first_rounds_of_a_booster_are_the_model_that_stops_there(name, classes):
    learner = built_in_learners(task := "classification" if classes else "regression")[name]
    pytest.importorskip(learner.class_path.split(".")[0])
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=200), rng.integers(0, 6, 200)]
    y = X[:, 0] + X[:, 1] % 2 + rng.normal(size=200)
    y = np.digitize(y, [0, 1][: classes - 1]) if classes else 50 + 9 * y
    columns = [Column(kind="number"), Column(kind="category", levels=list("abcdef"))]
    problem = problem_of(Dataset(X, y, task, columns, list("xyz"[:classes])))
    params, (fitted, scored) = propose(learner, 2, [], [], seed=1), problem.folds.split(0)
    staged = fit_stages(
        Configuration(learner, params, 0), problem.dataset, (fitted, scored), [7, 20]
    )
    for rounds, output in zip(staged.rounds, staged.outputs, strict=True):
        alone = fit_configuration(
            Configuration(learner, params, 0, rounds), problem.dataset, fitted
        )
        assert output == pytest.approx(alone.output(problem.dataset, scored), rel=1e-5)
    assert not np.allclose(*staged.outputs)


def test_the_search_closes_in_on_an_optimum_sooner_than_chance():
    learner, scored = built_in_learners("regression")["LightGBM"], []
    for number in range(1, 41):
        params = propose(learner, number, scored, [], seed=0)
        scored.append(Trial(params, -abs(params["colsample_bytree"] - 0.4)))
    # A random draw from 0.3 to 1 misses 0.4 by a median of 0.25.
    assert np.median([-one.score for one in scored[20:]]) < 0.1


@pytest.mark.parametrize("task", TASKS)
def test_the_portfolio_and_the_search_keep_to_the_spaces(task):
    learners = built_in_learners(task)
    drawn = [(learners[one.algorithm], one.params) for one in portfolio().entries]
    for learner in map(learners.get, learners_of(task)):
        tried = []
        for number in range(1, 12):
            scored = [Trial(params, score) for score, params in enumerate(tried)]
            tried.append(propose(learner, number, scored, tried, seed=0))
            drawn.append((learner, tried[-1]))
        assert len({str(sorted(one.items())) for one in tried}) == len(tried)
    for learner, params in drawn:
        space, active = parse_space(learner.space), learner.active(params)
        assert active and all(value in space[name] for name, value in active.items())
        assert ("degree" in active) == (active.get("kernel") == "poly")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", sorted(METRICS.keys() - {"adjusted_r2"}))
def test_a_score_is_scikit_learns_and_a_weight_counts_as_copies_do(name):
    rng = np.random.default_rng(0)
    for _ in range(10):
        truth, output = draw(name, rng)
        if output.ndim == 2:  # with ties and zeros, as a forest gives
            output = rng.multinomial(8, output) / 8
        rows = np.arange(len(truth))
        for weights in (None, rng.integers(1, 4, len(truth))):
            dataset = Dataset(truth[:, None], truth, "regression", [], [], weights=weights)
            score = Scoring.by_name(name, dataset).score(rows, output, output)
            copies = rows if weights is None else np.repeat(rows, weights)
            expected = EXPECTED[name](truth[copies], output[copies])
            assert score == pytest.approx(expected, rel=1e-9, abs=1e-12)


def problem_of(dataset):
    design, scoring = Design(rows=len(dataset.y), folds=5), Scoring.by_name("rmse", dataset)
    folds = draw_folds(dataset, 5, seed=0)
    return Problem(dataset, np.arange(design.rows), design.rows, design, 0, scoring, folds)


def judge_of(truth, groups=None, **keys):
    dataset = Dataset(truth[:, None], truth, "regression", [], [], split_by=groups, **keys)
    return intervals.Judge(problem_of(dataset), 0.95)


def gain_of(judge, before, after):
    tested = (intervals.Tested(one[:, None], one) for one in (before, after))
    return judge.gain(*map(judge.scores, tested))


@pytest.mark.parametrize("copies", [1, 10])
def test_before_its_widening_an_interval_covers_a_known_gain_as_often_as_it_says(
    copies, monkeypatch
):
    """Errors of 0.8 times the size are a gain of 0.2, however often each row is copied."""
    monkeypatch.setattr(intervals, "WIDENING", 1)
    rng, groups = np.random.default_rng(0), np.repeat(range(200), copies)
    judge, covered = judge_of(np.zeros(len(groups)), groups), 0
    for _ in range(300):
        before, after = rng.normal(size=(2, 200))[:, groups]
        gain = gain_of(judge, before, 0.8 * after)
        covered += gain.low < 0.2 < gain.high
    assert 0.92 <= covered / 300 <= 0.98


def test_only_under_time_an_interval_covers_a_gain_whose_errors_drift():
    """Neighbouring rows have much the same error, and the second step's are 0.8 times the size."""
    rng, times = np.random.default_rng(0), np.arange(800)
    truth = times % 2.0
    judges = judge_of(truth, times, splitter="time"), judge_of(truth)
    covered = np.zeros(2)
    for _ in range(100):
        before, after = lfilter([1], [1, -0.99], rng.normal(size=(2, 1200)))[:, 400:]
        gains = [gain_of(judge, truth + before, truth + 0.8 * after) for judge in judges]
        covered += [gain.low < 0.2 < gain.high for gain in gains]
    assert covered[0] >= 92 and covered[1] < 50


def test_the_rows_that_would_settle_a_verdict_do_so_four_times_in_five():
    """Each row's gain is normal, so more rows are drawn from the same source."""
    rng, settled = np.random.default_rng(0), []

    def estimate(mean, rows):
        gains = rng.normal(mean, 0.8, rows)
        return Estimate.around(gains.mean(), 1.96 * gains.std(ddof=1) / rows**0.5)

    for mean in rng.uniform(-0.02, 0.04, 400):
        if judge(first := estimate(mean, 300), 0.01, 0.95, True).verdict == Verdict.UNDECIDED:
            second = estimate(mean, rows_to_settle(first, 0.01, 0.95, 300))
            settled.append(judge(second, 0.01, 0.95, True).verdict != Verdict.UNDECIDED)
    assert len(settled) > 50 and np.mean(settled) > 0.8


def test_a_blend_weighs_independent_errors_by_their_precision():
    errors = np.random.default_rng(0).normal(size=(3, 20_000)) * np.array([[1], [3**0.5], [30]])
    assert blend_weights(errors) == pytest.approx([0.75, 0.25, 0], abs=0.03)
    assert blend_weights(errors[[0, 0]]).tolist() == [1, 0]


def test_more_time_never_means_fewer_rows_or_folds():
    for rows, columns, classes in itertools.product((40, 3000, 10**5), (5, 500), (0, 26)):
        designs = [affordable_design(rows, columns, classes, 10.0**power) for power in range(8)]
        sizes = [(design.rows, design.folds) for design in designs]
        assert sizes == sorted(sizes) and sizes[-1] == (rows, 5)
    assert affordable_design(10**5, 100, 2, 600).rows < 10**5


MINE = {"class": "sklearn.svm.SVR", "task": "regression", "space": {"kernel": ["rbf"], "C": [1]}}


@pytest.mark.parametrize(
    ("decide", "own", "message"),
    [
        ({"metric": "roc_auc"}, {}, "roc_auc is no metric for the regression"),
        ({"metric": "rsme"}, {}, "Did you mean 'rmse'"),
        ({"minutes": 0}, {}, "decide.minutes: 0 must be above 0"),
        ({"algorithms": ["LGBM"]}, {}, "Did you mean 'LightGBM'"),
        ({"algorithms": ["Mine"]}, {"task": "classification"}, "no regression algorithm"),
        ({}, {"only_if": {"c": {"kernel": ["rbf"]}}}, "Did you mean 'C'"),
        ({}, {"only_if": {"C": {"kernel": ["poly"]}}}, "among the choices of 'kernel'"),
        ({}, {"early_stopping": True}, "only decide follows `early_stopping`"),
    ],
)
def test_a_wrong_setting_is_named(decide, own, message):
    settings = {"decide": {"datasets": ["sklearn/diabetes"]} | decide}
    with pytest.raises(UserError, match=message):
        make_plan(settings | {"algorithms": {"Mine": MINE | own}}, [Path("unread.yaml")])


@pytest.mark.parametrize("true_gain", [0, 0.3])
def test_a_search_that_has_seen_every_fold_flatters_no_gain_and_hides_no_clear_one(true_gain):
    """Trial 9 stands for a search's pick: of 300 equally good models, the best on all rows."""
    rng, found = np.random.default_rng(0), []
    learner = built_in_learners("regression")["Linear"]
    for _ in range(10):
        problem = problem_of(
            Dataset(np.zeros((500, 1)), y := rng.normal(size=500), "regression", [], [])
        )
        errors = rng.normal(size=500) + 0.5 * rng.normal(size=(301, 500))
        picked = errors[1 + (errors[1:] ** 2).sum(axis=1).argmin()] * (1 - true_gain)
        trials = [tried(problem, 0, y + errors[0]), tried(problem, 9, y + picked)]
        evidence = Evidence(problem, {"Linear": learner}, trials, is_timed=False)
        tested = evidence.test(Chooser.best).predictions
        found.append(1 - np.linalg.norm(tested - y) / np.linalg.norm(errors[0]))
    assert np.mean(found) == pytest.approx(true_gain, abs=0.05 if true_gain else 0.025)


def tried(problem, number, predictions):
    folds = problem.folds
    fits = [
        Fit(fold=n, outputs=[problem.pack(predictions[folds.rows_of([n])])], seconds=0)
        for n in folds.tested
    ]
    request = Request(design=problem.design, number=number, params={})
    trial = records.Trial(status=OK, request=request, started=0, fits=fits)
    return Tried("Linear", trial.but(validations=[validate(problem, fits, 0)]))
