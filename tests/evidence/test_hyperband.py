"""The manual's answer on Hyperband follows from the shipped curves, and Keras gives those."""

import random

import pandas as pd
import pytest

from tuneworth.config.loading import read_config
from tuneworth.networks.analysis.shipped_results import load_shipped_grid
from tuneworth.networks.ranking import ranking_key
from tuneworth.networks.replays import shipped_replays
from tuneworth.networks.train.cache import NetworkCache
from tuneworth.networks.train.searches import search_networks
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare
from workflow_runs import PMLB, ROOT, needs_pmlb

PRESET = read_config(ROOT / "presets/hyperband.yaml")
MEANS = pd.read_csv(ROOT / "docs/results/hyperband/nn_equal_cost.csv").query("share == 1")


def plan_on(dataset, folder, **nn):
    config = PRESET | {"output_dir": str(folder), "pmlb_cache": str(PMLB), "keep_outdated": True}
    return make_plan(config | {"nn": PRESET["nn"] | nn | {"datasets": [dataset]}}, over_local=False)


def test_the_manual_shows_the_stored_means():
    page = (ROOT / "docs/network.md").read_text("utf-8")
    shown = MEANS.query("cost != 'networks' and search != 'grid'")
    assert len(shown) == 2 * 5 * len(PRESET["nn"]["datasets"])
    for row in shown.itertuples():
        assert f"{row.regret:.4f} | {row.test:.4f} ± {row.test_high - row.test:.4f}" in page


@pytest.mark.slow
@pytest.mark.parametrize("search", ["hyperband", "genetic"])
def test_a_replay_trains_nothing_and_gives_the_stored_mean(tmp_path, search):
    plan = plan_on("pmlb/satimage", tmp_path)
    assert not plan.jobs("train_networks") and not plan.notes_on_earlier_records()
    (part,) = plan.networks.parts
    (row,) = MEANS.query(
        "dataset == 'pmlb/satimage' and cost == 'epochs' and search == @search"
    ).itertuples()
    networks, scores = NetworkCache(part.training), []
    any_split = shipped_replays()[0].split  # A search only copies the split into its record.
    for repeat in range(row.repeats):
        record = search_networks(networks.result, part.exports[search].settings, repeat, any_split)
        epochs = pd.Series([trial.pruned_at or 27 for trial in record.trials]).cumsum()
        scores.append(max(record.trials[: sum(epochs <= row.limit)], key=ranking_key).test)
    assert networks.n_trained == 0
    assert pd.Series(scores).mean() == pytest.approx(row.test)


@needs_pmlb
@pytest.mark.slow
@pytest.mark.parametrize("dataset", PRESET["nn"]["datasets"])
def test_plain_keras_gives_a_shipped_curve(tmp_path, dataset):
    """The network has no dropout, which the engines draw differently, and SGD does not drift."""
    (part,) = plan_on(dataset, tmp_path, engine="reference").networks.parts
    prepared, notes = prepare(part.dataset)
    save_dataset(prepared, part.dataset.folder, notes)
    stable = {"dropout": 0, "optimizer": "sgd", "learning_rate": 0.01}.items()
    grid = [network for network in load_shipped_grid(dataset) if stable <= network.params.items()]
    shipped = random.Random(0).choice(grid)
    again = NetworkCache(part.training).result(part.training.settings.configuration(shipped.params))
    assert again.curve.scores["accuracy"] == pytest.approx(
        shipped.curve.scores["accuracy"], abs=2e-3
    )
    assert again.test.mse == pytest.approx(shipped.test.mse, abs=1e-4)
