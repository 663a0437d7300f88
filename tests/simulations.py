"""Studies whose true gain is known, judged by the real verdict code.

Each simulated study is one "algorithm". Run this file for the table in docs/advice-method.md.
"""

import numpy as np
import pandas as pd
from scipy.stats import norm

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
    by_dataset = dataset_verdicts(
        rows.assign(fits=1, tuned_plain_seconds=1, over_constant=0.3), THRESHOLD, 0.95
    )
    if families is None:
        return by_dataset
    return overall_verdicts(by_dataset, dict(enumerate(families)), THRESHOLD, 0.95)


def many_datasets(truth, families, largest=1, shape="normal", spread=0.03, studies=400, seed=0):
    """Related datasets share their family's gain, and one family has `largest` of them."""
    rng = np.random.default_rng(seed)
    members = np.array([0] * (largest - 1) + list(range(families)))
    shared = spread * SHAPES[shape](rng, (studies, families))
    own = rng.normal(0, spread / 5, (studies, len(members)))
    return judge((truth + shared[:, members] + own)[:, :, None], members)


def one_dataset(truth, replicates, spread=0.02, studies=400, seed=0):
    """Nadeau and Bengio's model: splits correlate by the share of rows that they test on."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(0, spread * np.sqrt(0.3 / 0.7), (studies, 1, 1))
    return judge(truth + shared + rng.normal(0, spread, (studies, 1, replicates)))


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


def coverage(verdicts, truth):
    """Among the intervals given: a few splits that all gain the same get none."""
    given = verdicts.dropna(subset="low")
    assert len(given) > 0.8 * len(verdicts)
    return ((given["low"] <= truth) & (truth <= given["high"])).mean()


def says_tune(verdicts):
    return (verdicts["verdict"] == "tune").mean()


def print_row(name, simulate):
    at_threshold, above = simulate(THRESHOLD), simulate(0.02)
    shares = coverage(above, 0.02), says_tune(at_threshold), says_tune(above)
    print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    from functools import partial

    print("| Study | Coverage | `tune` at a true 0.01 | `tune` at a true 0.02 |")
    for count, spread in [(2, 0.02), (5, 0.02), (30, 0.02), (30, 0.005)]:
        simulate = partial(one_dataset, replicates=count, spread=spread, studies=1000)
        print_row(f"One dataset, {count} splits, spread {spread}", simulate)
    designs = [(5, 1, "normal"), (20, 1, "heavy-tailed"), (39, 62, "normal"), (98, 1, "normal")]
    designs += [
        (n, 1, shape) for shape in ("skewed", "skewed left", "very skewed") for n in (5, 39)
    ]
    for count, largest, shape in designs:
        simulate = partial(
            many_datasets, families=count, largest=largest, shape=shape, studies=1000
        )
        print_row(f"{count} families, the largest of {largest}, {shape}", simulate)
    for count, rows in [(2, 200), (5, 200), (30, 200), (30, 60)]:
        covered = coverage(*real_splits(count, rows, studies=1000))
        print(f"| {count} real splits of {rows} rows | {covered:.1%} | | |")
