"""Results folders that releases really made. Their records are the golden ones.

python tests/releases.py pack CHECKOUT_OF_THE_RELEASE tests/released/format-N.tar.xz
python tests/releases.py decisions   # golden trials, where no release has made today's kind
python tests/releases.py versions    # the last step of `make versions`
"""

import contextlib
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from tuneworth.config.loading import read_config
from tuneworth.decision_study.job import decide_dataset
from tuneworth.decisions.train.budget import Resources
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.store.code_digests import VERSIONS_FILE, known_versions
from workflow_runs import REPLICATES, ROOT, TINY_NETWORK, Study

ARCHIVES = sorted((ROOT / "tests/released").glob("*.tar.xz"))
GOLDEN_DECISIONS = ROOT / "tests/golden/decisions.tar.xz"
OWN_ESTIMATOR = "from sklearn.linear_model import Ridge\n\n\nclass Mine(Ridge):\n    pass\n"
SEARCHES = ["bayesian", "grid", "random", "genetic"]
SHOP = {"path": "shop.csv", "target": "left", "task": "classification"}
DATASETS = {
    "shop": SHOP | {"group": "family", "stratify": True},
    "spend": {"path": "shop.csv", "target": "spend", "task": "regression", "drop": ["family"]},
}
PROTOCOL = {"replicates": 1, "default_trials": 2, "folds": 2}
METRICS = {
    "classification": [
        "accuracy",
        "f1_weighted",
        "mcc",
        "roc_auc",
        "average_precision",
        "log_loss",
    ],
    "regression": ["r2", "rmse", "mae"],
}
BOTH_STUDIES = {
    "datasets": DATASETS,
    "algorithms": {
        "Mine": {"class": "mine.Mine", "task": "regression", "space": {"alpha": {"int": [1, 99]}}}
    },
    "tuning": PROTOCOL
    | {"datasets": ["spend", "sklearn/diabetes", "shop"], "searches": SEARCHES, "trials": 12}
    | {"algorithms": ["KernelRidge", "Mine", "MultinomialNB"], "metrics": METRICS},
    "nn": TINY_NETWORK
    | {"datasets": ["shop"], "searches": SEARCHES, "budget": 3, "input_width": 8}
    | {"baselines": True},
}
FEW_TREES = {"space": {"n_estimators": {"int": [2, 6]}, "learning_rate": {"float": [0.1, 1]}}}
BOOSTERS = ["AdaBoost", "GradientBoosting", "XGB", "LGBM"]
FOREST = {"space": {"n_estimators": [3, 5], "max_features": ["auto", "log2"]}}
EVERY_ALGORITHM = {
    "datasets": DATASETS,
    "algorithms": {
        f"{stem}{kind}": FEW_TREES if stem in BOOSTERS else FOREST
        for stem in [*BOOSTERS, "RandomForest"]
        for kind in ("Classifier", "Regressor")
    },
    "tuning": PROTOCOL
    | {"datasets": ["shop", "spend"], "searches": ["random"], "trials": 4, "default_trials": 1}
    | {"metrics": {"classification": ["balanced_accuracy", "f1_macro"]}},
    "nn": {"datasets": []},
}

# Enough trials to reach the search, under groups and under time.
DECISIONS = {
    "datasets": DATASETS | {"later": DATASETS["spend"] | {"time": "joined"}},
    "decide": {"datasets": ["shop", "later"], "trials": 7, "algorithms": ["Linear", "LightGBM"]},
    "tuning": {"datasets": []},
    "nn": {"datasets": []},
}
TIMED_COMMAND = [
    *("decide", "shop.csv", "--target", "left", "--drop", "family", "--minutes", "0.25"),
    *("--algorithms", "Linear", "LightGBM"),
]
CALL_FROM_PYTHON = """
import pandas, tuneworth
tuneworth.decide(
    pandas.read_csv("shop.csv", sep=";", decimal=","), "left", drop=["family"], trials=2,
    metric="f1_macro", algorithms=["XGBoost", "SVM", "HistGradientBoosting"], folder="python",
)
"""


def unpack(archive, folder):
    """The study as its user left it. every_algorithm.yaml has records in the same results."""
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return Study(folder, yaml.safe_load((folder / "config.yaml").read_text()))


def plans_of(**settings):
    """The plans of the release that is unpacked in the working directory."""
    files = map(Path, ["config.yaml", "every_algorithm.yaml"])
    return [make_plan(read_config(file) | settings, [file]) for file in files]


def decide_in_process(**settings):
    """Make the decisions of the working directory's config, and return their plan."""
    plan = make_plan(settings)
    for name, planned in plan.datasets.items():
        dataset, notes = prepare(planned)
        save_dataset(dataset, planned.folder, notes)
        decide_dataset(plan.decide, name, Resources(1, time.time()))
    return plan


def every_work(plan):
    return [record for study in plan.studies for record in study.records()]


def unknown_digests():
    """By method. A method that versions.yaml does not list is left out."""
    software = [work.software for plan in plans_of() for work, _, _ in every_work(plan)]
    every = {"decide": DECISIONS["decide"] | {"algorithms": "all"}}
    decisions = make_plan(DECISIONS | every, [Path("unread.yaml")]).decide
    software += [one.software for own in decisions.algorithms.values() for one in own]
    return {
        name: version
        for one in software
        for name, version in (one.methods | one.reader.methods).items()
        if name in known_versions() and version not in known_versions()[name].values()
    }


def add_versions():
    """Each unknown digest joins its method's latest version."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        unpack(ARCHIVES[-1], Path(folder))
        unknown, versions = unknown_digests(), known_versions()
    for name, code_digest in unknown.items():
        versions[name][code_digest] = max(versions[name].values(), key=int)
    comments = [line for line in VERSIONS_FILE.read_text().splitlines(True) if line[0] == "#"]
    VERSIONS_FILE.write_text("".join(comments) + yaml.safe_dump(versions, default_flow_style=None))
    print(f"Added a digest for: {', '.join(unknown) or 'nothing'}")


def write_shop(path):
    rng = np.random.default_rng(0)
    age, city = rng.integers(18, 70, 120), rng.choice(["Köln", "Oslo", "Bern"], 120)
    spend = (3 * age + 40 * (city == "Oslo") + rng.normal(0, 20, 120)).round(2)
    frame = pd.DataFrame({"family": rng.integers(0, 40, 120), "age": age, "city": city})
    frame["joined"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 120), "D")
    frame = frame.assign(spend=spend, left=np.where(spend + rng.normal(0, 30, 120) > 170, "y", "n"))
    frame.loc[3, "age"] = frame.loc[5, "city"] = None
    frame.to_csv(path, index=False, sep=";", decimal=",")


def make_decisions(release, folder):
    """One through each door, each in a folder of its own."""
    workflow, command = (
        Study(folder / n, DECISIONS, release, fork=False) for n in ("workflow", "command")
    )
    for study in (workflow, command):
        write_shop(study.folder / "shop.csv")
    workflow.run("decide")
    command.tuneworth(*TIMED_COMMAND)
    env = os.environ | {"PYTHONPATH": str(release / "scripts")}
    subprocess.run([sys.executable, "-c", CALL_FROM_PYTHON], cwd=folder, env=env, check=True)


def worth_keeping(member):
    """Logs and Snakemake's own files hold this machine's paths, and pictures are large."""
    left_out = {".snakemake", "__pycache__", "logs", "figures", "report.html"}
    member.uname = member.gname = ""
    return None if left_out & set(Path(member.name).parts) else member


def pack(release, archive):
    with tempfile.TemporaryDirectory() as name:
        study = Study(folder := Path(name), EVERY_ALGORITHM, release, fork=False)
        write_shop(folder / "shop.csv")
        (folder / "mine.py").write_text(OWN_ESTIMATOR)
        study.run(REPLICATES)
        (folder / "config.yaml").rename(folder / "every_algorithm.yaml")
        (study.results / "tuning/replicates.csv").rename(folder / "every_algorithm.csv")
        Study(folder, BOTH_STUDIES, release, fork=False).run("all", "defaults")
        make_decisions(release, folder)
        with tarfile.open(archive, "w:xz") as packed:
            packed.add(folder, ".", filter=worth_keeping)


def pack_golden_decisions():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Study(folder, DECISIONS).save()
        write_shop("shop.csv")
        decide_in_process()
        GOLDEN_DECISIONS.parent.mkdir(exist_ok=True)
        with tarfile.open(GOLDEN_DECISIONS, "w:xz") as packed:
            for name in ("config.yaml", "shop.csv", "results/decide/records"):
                packed.add(name, filter=worth_keeping)


if __name__ == "__main__":
    if sys.argv[1] == "pack":
        pack(Path(sys.argv[2]).resolve(), sys.argv[3])
    else:
        {"versions": add_versions, "decisions": pack_golden_decisions}[sys.argv[1]]()
