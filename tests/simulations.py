"""Studies whose true gain is known, judged by the real verdict code.

Each simulated study is one "algorithm". Run this file for the figures in docs/advice.md.
"""

import json
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import norm

from tuneworth.stats.gains import with_gains
from tuneworth.stats.verdict_wording import Certainty, certainty
from tuneworth.tuning.analysis.verdicts import dataset_verdicts, overall_verdicts

THRESHOLD = 0.01
SHAPES = {  # each with mean 0 and standard deviation 1
    "normal": lambda rng, size: rng.normal(size=size),
    "heavy-tailed": lambda rng, size: rng.laplace(size=size) / np.sqrt(2),
    "skewed": lambda rng, size: rng.exponential(size=size) - 1,
    "skewed left": lambda rng, size: 1 - rng.exponential(size=size),
    "very skewed": lambda rng, size: (
        (rng.lognormal(size=size) - np.e**0.5) / (np.e**2 - np.e) ** 0.5
    ),
}


def judge(gains, families=None, n_test=60, n_train=140):
    """The verdicts on gains shaped (studies, datasets, replicates)."""
    names = ["algorithm", "dataset", "replicate"]
    index = pd.MultiIndex.from_product(map(range, gains.shape), names=names)
    rows = pd.DataFrame({"gain": gains.ravel()}, index).reset_index()
    rows = rows.assign(task="classification", metric="accuracy", n_test=n_test, n_train=n_train)
    rows = rows.assign(default_over_constant=0.3, tuned_over_constant=0.3)
    by_dataset = dataset_verdicts(rows.assign(fits=1, tuned_plain_seconds=1), THRESHOLD, 0.95)
    if families is None:
        return by_dataset
    return overall_verdicts(by_dataset, dict(enumerate(families)), THRESHOLD, 0.95)


def many_datasets(truth, families, largest=1, shape="normal", spread=0.03, studies=400, seed=0):
    """Related datasets share their family's gain, and one family has `largest` of them."""
    rng = np.random.default_rng(seed)
    members = np.array([0] * (largest - 1) + list(range(families)))
    shared = spread * SHAPES[shape](rng, (studies, families))
    own = rng.normal(0, spread / 5, (studies, len(members)))
    return judge((np.reshape(truth, (-1, 1)) + shared[:, members] + own)[:, :, None], members)


def one_dataset(truth, replicates, spread=0.02, studies=400, seed=0):
    """Nadeau and Bengio's model: splits correlate by the share of rows that they test on."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(0, spread * np.sqrt(0.3 / 0.7), (studies, 1, 1))
    own = rng.normal(0, spread, (studies, 1, replicates))
    return judge(np.reshape(truth, (-1, 1, 1)) + shared + own)


def real_splits(replicates, rows=200, studies=400, seed=0):
    """Verdicts from really overlapping splits, and the true gain.

    Two Gaussian classes differ in 3 of 40 features. The default is a nearest-centroid rule on all
    of them, and the tuned one uses the 3. A rule's accuracy on new rows is known in closed form.
    """
    rng, n_test = np.random.default_rng(seed), round(0.3 * rows)
    signal = np.where(np.arange(40) < 3, 0.45, 0)
    gains, true_gains = np.empty((studies, 1, replicates)), []
    for study in range(studies):
        margins = signal + rng.normal(size=(rows, 40))  # each row times its label, −1 or 1
        for replicate in range(replicates):
            test, train = np.split(rng.permutation(margins), [n_test])
            rules = np.array([train.mean(axis=0), train.mean(axis=0) * (signal > 0)])
            default, tuned = (test @ rules.T > 0).mean(axis=0)
            gains[study, 0, replicate] = tuned - default
        true_gains.append(np.diff(norm.cdf(rules @ signal / np.linalg.norm(rules, axis=1))))
    return judge(gains, n_test=n_test, n_train=rows - n_test), np.mean(true_gains)


def random_labels(metric, replicates, datasets=1, rows=200, studies=400, seed=0, test_file=False):
    """Verdicts where the features say nothing of the target, and really overlapping splits.

    The default is least squares on 20 features, which overfits. Tuning picks a ridge penalty on
    held-out training rows, so on an error it truly gains, and still has nothing to offer.
    """
    rng, n_test, scored = np.random.default_rng(seed), round(0.3 * rows), []
    for study, dataset in np.ndindex(studies, datasets):
        X, y = rng.normal(size=(rows, 20)), rng.normal(size=rows)
        y = np.sign(y) if metric == "accuracy" else y
        for replicate in range(replicates):
            test, train = np.split(
                np.arange(rows) if test_file else rng.permutation(rows), [n_test]
            )
            held, fitted = np.array_split(rng.permutation(train), [len(train) // 4])
            tried = _ridge(X[fitted], y[fitted], X[held])
            best = np.argmin(((tried[:-1] - y[held]) ** 2).mean(axis=1))
            guesses = _ridge(X[train], y[train], X[test])[[0, best, -1]]
            row = {"algorithm": study, "dataset": dataset, "replicate": replicate}
            for arm, guess in zip(["default", "tuned", "baseline"], guesses, strict=True):
                row[arm] = _score(metric, y[test], guess)
                if test_file and arm != "baseline":
                    kept = (np.arange(n_test) % 20 != block for block in range(20))
                    blocks = [_score(metric, y[test][k], guess[k]) for k in kept]
                    row |= {f"{arm}_jackknife": json.dumps(blocks), "window": np.nan}
            scored.append(row)
    task = "classification" if metric == "accuracy" else "regression"
    frame = pd.DataFrame(scored).assign(task=task, metric=metric, fits=1, tuned_plain_seconds=1)
    frame = with_gains(frame.assign(n_test=n_test, n_train=rows - n_test))
    by_dataset = dataset_verdicts(frame, THRESHOLD, 0.95)
    return overall_verdicts(by_dataset, {name: name for name in range(datasets)}, THRESHOLD, 0.95)


def _ridge(X, y, new):
    """Predictions under each penalty, and last the constant's."""
    centred = X - X.mean(axis=0)
    grams = centred.T @ centred + np.multiply.outer([0, 10, 100, 1000], np.eye(X.shape[1]))
    weights = np.vstack([np.linalg.solve(grams, centred.T @ y), np.zeros(X.shape[1])])
    return y.mean() + weights @ (new - X.mean(axis=0)).T


def _score(metric, y, guess):
    if metric == "accuracy":
        return np.mean((guess > 0) == (y > 0))
    error = np.mean((y - guess) ** 2)
    return np.sqrt(error) if metric == "rmse" else 1 - error / y.var()


def calibration(simulate, spread=0.05, studies=2000, seed=0):
    """Verdicts on true gains that differ from study to study, each beside its truth."""
    truth = np.random.default_rng(seed + 1).normal(THRESHOLD, spread, studies)
    return simulate(truth, studies=studies, seed=seed).assign(truth=truth)


def regret(verdicts):
    """How far the true gain lies on the wrong side of the threshold, where a verdict is given."""
    given = verdicts[verdicts["verdict"] != "undecided"]
    side = np.where(given["verdict"] == "tune", -1, 1)
    return (side * (given["truth"] - THRESHOLD)).clip(lower=0).mean()


def coverage(verdicts, truth):
    """Among the intervals given: a few splits that all gain the same get none."""
    given = verdicts.dropna(subset="low")
    assert len(given) > 0.8 * len(verdicts)
    return ((given["low"] <= truth) & (truth <= given["high"])).mean()


def says_tune(verdicts):
    return (verdicts["verdict"] == "tune").mean()


def settling(studies, seed=0):
    """For each forecast of replicates, whether that many, the first ones among them, settle it."""
    rng, settled = np.random.default_rng(seed), []
    spreads = 10 ** rng.uniform(-2, -1, (studies, 1, 1))
    gains = rng.normal(0.02, 0.04, (studies, 1, 1)) + spreads * rng.normal(size=(studies, 1, 200))
    for count in (2, 3, 5):
        needed = judge(gains[:, :, :count])["replicates_to_settle"].dropna().astype(int)
        for more, which in needed.groupby(needed).groups.items():
            settled += list(judge(gains[which, :, :more])["verdict"] != "undecided")
    return np.array(settled)


def print_coverage():
    print("| Study | Coverage |")
    for count, spread in [(2, 0.02), (5, 0.02), (30, 0.02), (30, 0.005)]:
        covered = coverage(one_dataset(0.02, count, spread, studies=1000), 0.02)
        print(f"| One dataset, {count} splits, spread {spread} | {covered:.1%} |")
    designs = [(5, 1, "normal"), (20, 1, "heavy-tailed"), (39, 62, "normal"), (98, 1, "normal")]
    designs += [
        (n, 1, shape) for shape in ("skewed", "skewed left", "very skewed") for n in (5, 39)
    ]
    for count, largest, shape in designs:
        covered = coverage(many_datasets(0.02, count, largest, shape, studies=1000), 0.02)
        print(f"| {count} families, the largest of {largest}, {shape} | {covered:.1%} |")
    for count, rows in [(2, 200), (5, 200), (30, 200), (30, 60)]:
        covered = coverage(*real_splits(count, rows, studies=1000))
        print(f"| {count} real splits of {rows} rows | {covered:.1%} |")


def print_calibration():
    print("| Study | A verdict | Mean regret | Right when firm | Probable | Close |")
    designs = {f"One dataset, {n} splits": partial(one_dataset, replicates=n) for n in (2, 3, 30)}
    for count, shape in [(5, "normal"), (5, "skewed left"), (20, "very skewed")]:
        designs[f"{count} families, {shape}"] = partial(many_datasets, families=count, shape=shape)
    cases = [(name, simulate, 0.05) for name, simulate in designs.items()]
    for name, simulate, range_ in [*cases, ("30 splits, alike gains", cases[2][1], 0.01)]:
        verdicts = calibration(simulate, range_)
        given = verdicts[verdicts["verdict"] != "undecided"]
        is_right = (given["verdict"] == "tune") == (given["truth"] >= THRESHOLD)
        shares = is_right.groupby(given["chance"].map(certainty)).mean().reindex(list(Certainty))
        cells = [f"{len(given) / len(verdicts):.0%}", f"{regret(verdicts):.4f}"]
        print(f"| {' | '.join([name, *cells, *map('{:.0%}'.format, shares)])} |")
    settled = settling(1000)
    print(f"Of {len(settled)} forecasts of replicates, {settled.mean():.0%} held.")


def print_random_labels():
    designs = [{"replicates": 3}, {"replicates": 2, "rows": 1000, "test_file": True}]
    for design in [*designs, {"replicates": 1, "datasets": 6}]:
        for metric in ("accuracy", "r2", "rmse"):
            print(
                f"`tune` on noise, {metric}, {design}: {says_tune(random_labels(metric, **design))}"
            )


if __name__ == "__main__":
    print_coverage()
    print_calibration()
    print_random_labels()
