"""What a decision is judged by: a metric of ours, a scikit-learn scorer, or the costs of errors."""

from typing import Literal

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.struct import Struct, Task
from tuneworth.metrics.settings import METRICS, Output

AUTO, COST = "auto", "cost"
COSTED_ROWS = 1000
USUAL_METRICS = {
    "two classes": "roc_auc",
    "more classes": "brier_skill",
    "quantity": "r2",
    "quantity with outliers": "mae",  # a few rows would rule a squared error
}
# Held-out rows need no adjustment for the number of features.
_OURS = {name: metric for name, metric in METRICS.items() if name != "adjusted_r2"}
# scikit-learn's names, since planning does not import it. A test holds them to its own list.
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


class Objective(Struct):
    name: str
    label: str
    needs: Output
    lower: bool = False  # lower scores are better
    # A relative gain is the share by which the score's distance from `best` falls.
    gain: Literal["difference", "relative"] = "difference"
    best: float | None = None  # a perfect model's score, where that is known
    unit: float = 1  # about what one row in one can change a gain by


def our_objective(name: str) -> Objective | None:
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
    ours = [name for name, metric in _OURS.items() if metric.task == task]
    return list(dict.fromkeys(ours + SCORERS[task]))


def match_metric(name: str) -> str:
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
