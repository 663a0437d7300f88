"""Models are ranked by validation score, and told apart by paired test scores."""

import numpy as np
import pandas as pd

from tuneworth.tuning.analysis.best_models import compare_best_models
from tuneworth.tuning.analysis.models import rank_models

SHARED = {"task": "regression", "dataset": "d", "n_test": 300, "n_train": 700, "baseline": 0}


def model_rows(metric, **algorithms):
    """Each algorithm is (default validation, tuned validation, test score of both, replicates)."""
    rng = np.random.default_rng(0)
    luck = rng.normal(0, 0.05, 10)  # of a split: only a paired comparison sees through it
    return pd.DataFrame(
        SHARED
        | {"metric": metric, "algorithm": name, "replicate": replicate}
        | {"default_validation": default, "tuned_validation": tuned}
        | dict.fromkeys(("default", "tuned"), test + luck[replicate] + rng.normal(0, 0.003))
        for name, (default, tuned, test, count) in algorithms.items()
        for replicate in range(count)
    )


def ranked_models(rows, worth_tuning=("twin", "lucky", "small", "large")):
    verdicts = rows.drop_duplicates("algorithm")
    verdicts = verdicts.assign(gain=0.02 * verdicts["algorithm"].isin(worth_tuning))
    best = compare_best_models(rows.assign(fits=1, tuned_plain_seconds=1), 0.01, 0.95)
    return rank_models(rows, verdicts, best, 0.01, 0.95)


def test_validation_ranks_the_models_and_paired_test_scores_tell_them_apart():
    rows = model_rows(
        "r2",
        lucky=(0.6, 0.7, 0.9, 10),
        untuned=(0.8, 0.75, 0.7, 10),
        twin=(0.6, 0.78, 0.7, 10),
        behind=(0.6, 0.6, 0.67, 10),
        patchy=(0.9, 0.99, 0.7, 3),
    )
    ranked = ranked_models(rows).set_index("algorithm")
    assert list(ranked.index) == ["untuned", "twin", "lucky", "behind", "patchy"]
    assert list(ranked["arm"][:4]) == ["default", "tuned", "tuned", "default"]
    assert list(ranked.index[ranked["standing"] == "worse"]) == ["behind"]


def test_one_missing_split_does_not_cost_the_better_model_its_lead():
    rows = model_rows("r2", poor=(0.6, 0.6, 0.6, 5), good=(0.9, 0.9, 0.9, 4))
    ranked = ranked_models(rows)[["algorithm", "standing"]].to_numpy().tolist()
    assert ranked == [["good", "recommended"], ["poor", "worse"]]


def test_the_lowest_error_wins():
    rows = model_rows("rmse", large=(3, 2, 2, 10), small=(1.5, 1, 1, 10)).assign(baseline=4)
    ranked = ranked_models(rows)[["algorithm", "arm", "standing"]].to_numpy().tolist()
    assert ranked == [["small", "tuned", "recommended"], ["large", "tuned", "worse"]]
