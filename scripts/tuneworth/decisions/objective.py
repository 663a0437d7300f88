"""The metrics that a decision can use: ours, scikit-learn's scorers, and the costs of errors."""

from typing import Literal

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.struct import Struct, Task
from tuneworth.metrics.settings import METRICS, Output

AUTO, COST = "auto", "cost"
COSTED_ROWS = 1000
USUAL_METRICS = {
    "binary": "roc_auc",
    "multiclass": "brier_skill",
    "regression": "r2",
    "regression with outliers": "mae",  # A few rows would dominate a squared error.
}
# Held-out rows need no adjustment for the number of features.
_OURS = {name: metric for name, metric in METRICS.items() if name != "adjusted_r2"}
# The names of scikit-learn's scorers are listed here because planning must not import it. A test
# compares them with scikit-learn's own list.
SCORERS: dict[Task, list[str]] = {
    "classification": [
        f"{stem}{average}"
        for stem in ("f1", "jaccard", "precision", "recall")
        for average in ("", "_macro", "_micro", "_weighted")
    ]
    + [f"roc_auc_{kind}{weights}" for kind in ("ovo", "ovr") for weights in ("", "_weighted")]
    + ["d2_brier_score", "d2_log_loss_score", "matthews_corrcoef", "top_k_accuracy"]
    + ["neg_brier_score", "neg_log_loss"]
    + [f"{kind}mutual_info_score" for kind in ("", "adjusted_", "normalized_")]
    + [f"{kind}_score" for kind in ("adjusted_rand", "rand", "fowlkes_mallows")]
    + [f"{kind}_score" for kind in ("completeness", "homogeneity", "v_measure")]
    + ["positive_likelihood_ratio", "neg_negative_likelihood_ratio"],
    "regression": [
        *("d2_absolute_error_score", "explained_variance"),
        *("neg_max_error", "neg_median_absolute_error"),
        *("neg_mean_absolute_error", "neg_mean_absolute_percentage_error"),
        *("neg_mean_gamma_deviance", "neg_mean_poisson_deviance"),
        *(f"neg_{root}mean_squared{log}_error" for root in ("", "root_") for log in ("", "_log")),
    ],
}
# These metrics depend on which of two classes is the positive one.
ONE_SIDED_METRICS = {
    *(COST, "average_precision", "f1", "jaccard", "precision", "recall"),
    *("positive_likelihood_ratio", "neg_negative_likelihood_ratio"),
}


class Objective(Struct):
    """The metric of a decision, and how gains in it are measured."""

    name: str
    label: str
    needs: Output
    lower: bool = False  # It is true if lower scores are better.
    # A relative gain is the share by which the score's distance from `best` falls.
    gain: Literal["difference", "relative"] = "difference"
    best: float | None = None  # This is a perfect model's score, if that is known.
    unit: float = 1  # One row out of n can change a gain by about `unit / n`.


def our_objective(name: str) -> Objective | None:
    """Return the objective for one of the metrics in metrics.yaml, or None for any other name."""
    if (metric := _OURS.get(name)) is None:
        return None
    return Objective(
        name=name,
        label=metric.label,
        needs=metric.needs,
        lower=metric.lower,
        gain="relative" if metric.gain in ("relative", "complement") else "difference",
        best=0 if metric.lower else 1,
    )


def is_import_path(name: str) -> bool:
    return "." in name and all(map(str.isidentifier, name.split(".")))


def names_for(task: Task) -> list[str]:
    """Return the names of all metrics and scorers that suit the task."""
    ours = [name for name, metric in _OURS.items() if metric.task == task]
    return list(dict.fromkeys(ours + SCORERS[task]))


def match_metric(name: str) -> str:
    """Return a metric's exact name, or raise an error that suggests the nearest one."""
    if is_import_path(name):
        return name
    return match_name(
        name, [AUTO, *names_for("classification"), *names_for("regression")], "metric"
    )


def refuse_other_task(metric: str, task: Task, dataset: str) -> None:
    if metric != AUTO and not is_import_path(metric) and metric not in names_for(task):
        ours = ", ".join(name for name in names_for(task) if name in _OURS)
        raise UserError(
            f"decide.metric: {metric} is no metric for the {task} of {dataset!r}. Choose from: "
            f"{ours}, or scikit-learn's scorers."
        )
