"""Each metric as scikit-learn computes it, and random predictions to score with it."""

import numpy as np
from sklearn import metrics as sk

from tuneworth.metrics.settings import METRICS

FEATURES = 3
EXPECTED = {
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "f1_macro": lambda y, p: sk.f1_score(y, p, average="macro"),
    "f1_weighted": lambda y, p: sk.f1_score(y, p, average="weighted"),
    "mcc": sk.matthews_corrcoef,
    "roc_auc": lambda y, p: sk.roc_auc_score(y, p, multi_class="ovr"),
    "average_precision": sk.average_precision_score,
    "log_loss": sk.log_loss,
    "brier_skill": sk.d2_brier_score,
    "r2": sk.r2_score,
    "adjusted_r2": lambda y, p: (
        1 - (1 - sk.r2_score(y, p)) * (len(y) - 1) / (len(y) - FEATURES - 1)
    ),
    "complement_rmse": lambda y, p: 1 - sk.root_mean_squared_error(y, p),
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
}


def draw(name, rng):
    rows = int(rng.integers(12, 400))
    if METRICS[name].task == "regression":
        return rng.normal(size=rows) * 100 * (rng.random() > 0.1), rng.normal(size=rows) * 50
    if METRICS[name].needs == "labels":  # some classes are only true, and some only predicted
        return rng.choice([0, 1, 3, 4, 5, 6, 7, 8, 9], rows), rng.integers(
            0, rng.integers(1, 12), rows
        )
    return np.arange(rows) % 3, rng.dirichlet(np.ones(3), rows)
