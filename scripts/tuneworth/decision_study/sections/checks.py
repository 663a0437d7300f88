"""Draw the recommended model's held-out predictions, and the columns that matter most to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn import metrics
from sklearn.calibration import CalibrationDisplay

from tuneworth.core.wording import percent
from tuneworth.data.dataset import Array
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.words import algorithm_in_sentence
from tuneworth.decisions.records import Decision
from tuneworth.report import style
from tuneworth.report.declarations import report_section
from tuneworth.report.section import Picture, Section
from tuneworth.report.ticks import plain_log_ticks
from tuneworth.store.files import slug, spreadsheet_text

_RARE = 0.2  # Below this share of positive rows, a ROC curve hides most false positives.
_MOST_CLASSES = 30  # A confusion matrix shows at most this many classes.
_MOST_COUNTED = 12  # Up to this many, each of its cells shows its count.
_MOST_COLUMNS = 15
_ROWS_OF_A_BIN, _MOST_BINS = 30, 10


@dataclass(frozen=True)
class HeldOutRows:
    """The recommended step's held-out predictions, with each class given by its position."""

    truth: Array
    predictions: Array
    probabilities: Array  # There is a column for each class.
    weights: Array | None

    @classmethod
    def read(cls, report: DecisionReport) -> "HeldOutRows":
        decision, labels = report.decision, report.table.labels
        assert report.folder is not None
        path = report.folder / "predictions.csv"
        as_text = dict.fromkeys(["truth", "prediction"] if labels else [], "str")
        lines = pd.read_csv(path, dtype=as_text, na_filter=False)
        lines = lines[(lines["step"] == decision.recommended) & (lines["repeat"] == 0)]
        spelled = pd.Index([str(spreadsheet_text(label)) for label in labels])
        truth, predictions = (
            spelled.get_indexer(lines[name]) if labels else lines[name].to_numpy()
            for name in ("truth", "prediction")
        )
        probabilities = lines.filter(regex="^p_").to_numpy()
        return cls(
            truth,
            predictions,
            probabilities,
            lines["weight"].to_numpy() if "weight" in lines else None,
        )

    def drawn_by_weight(self) -> "HeldOutRows":
        """Resample the rows by their weights, since some of scikit-learn's displays take none."""
        if self.weights is None:
            return self
        ends = np.cumsum(self.weights / self.weights.sum())
        rows = ends[:-1].searchsorted((np.arange(len(ends)) + 0.5) / len(ends))
        return HeldOutRows(self.truth[rows], self.predictions[rows], self.probabilities[rows], None)


@report_section(
    position=5,
    rule="write_decisions",
    figures=["decision_checks_{dataset}", "decision_columns_{dataset}"],
)
def show_checks(reports: list[DecisionReport]) -> Section:
    pictures = [
        picture for report in reports for picture in (_checks(report), _columns(report.decision))
    ]
    return Section("Before you trust it", [], list(pictures))


def _checks(report: DecisionReport) -> Picture:
    read, dataset = HeldOutRows.read(report), report.decision.dataset
    held_out = read.drawn_by_weight()
    caption = f"The recommended model's held-out predictions on {dataset}."
    if read.weights is not None:
        caption += " Rows are repeated or left out, in proportion to their weights."
    if not report.table.labels:
        figure = _plot_regression(held_out, report.table.target)
        caption += " Points on the dashed line are predicted exactly."
    else:
        figure = _plot_classes(held_out, report)
        caption += (
            " A class's recall is the share of its rows that were predicted right. Where the"
            " calibration follows the dashed line, the probabilities are reliable."
        )
    return Picture(f"decision_checks_{slug(dataset)}", figure, caption)


def _plot_regression(held_out: HeldOutRows, target: str) -> Figure:
    figure = style.new_figure(4.6, 4.2)
    axes, truth = figure.subplots(), held_out.truth
    metrics.PredictionErrorDisplay.from_predictions(
        truth,
        held_out.predictions,
        kind="actual_vs_predicted",
        random_state=0,
        ax=axes,
        scatter_kwargs={"s": 9, "alpha": 0.5, "color": style.BLUE},
    )
    name = style.shorten(target)
    axes.set(xlabel=f"Predicted {name}", ylabel=f"True {name}")
    for axis in (axes.xaxis, axes.yaxis):  # scikit-learn has fixed the ticks at uneven values.
        axis.set_major_locator(MaxNLocator(5))
    if held_out.predictions.min() > 0 and truth.min() > 0 and truth.max() > 30 * np.median(truth):
        axes.set(xscale="log", yscale="log")
        plain_log_ticks(axes.xaxis)
        plain_log_ticks(axes.yaxis)
    return figure


def _plot_classes(held_out: HeldOutRows, report: DecisionReport) -> Figure:
    labels, positive = report.table.labels, report.positive
    if positive is None:
        side = min(3 + 0.25 * len(labels), 8)
        figure = style.new_figure(side + 4, side)
        confusion, calibration = figure.subplots(1, 2, width_ratios=[side, 3])
        is_right = held_out.probabilities.argmax(axis=1) == held_out.truth
        _plot_calibration(
            calibration, is_right, held_out.probabilities.max(axis=1), "the likeliest class"
        )
    else:
        figure = style.new_figure(9.6, 3.1)
        confusion, curve, calibration = figure.subplots(1, 3)
        is_positive, probabilities = held_out.truth == positive, held_out.probabilities[:, positive]
        _plot_curve(curve, is_positive, probabilities)
        _plot_calibration(
            calibration, is_positive, probabilities, f"“{style.shorten(str(labels[positive]), 14)}”"
        )
    _plot_confusion(confusion, held_out, [style.shorten(str(label), 18) for label in labels])
    return figure


def _plot_confusion(axes: Axes, held_out: HeldOutRows, names: list[str]) -> None:
    """Draw a confusion matrix of row counts, coloured by their share of the true class."""
    counts = metrics.confusion_matrix(
        held_out.truth, held_out.predictions, labels=range(len(names))
    )
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:_MOST_CLASSES])
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    display = metrics.ConfusionMatrixDisplay(shares, display_labels=[names[at] for at in shown])
    display.plot(
        include_values=len(shown) <= _MOST_COUNTED,
        cmap="Blues",
        xticks_rotation="vertical" if len(shown) > 3 else "horizontal",
        ax=axes,
        colorbar=False,
        im_kw={"vmin": 0, "vmax": 1},
    )
    for text, count, share in zip(
        axes.texts, counts[np.ix_(shown, shown)].flat, shares.flat, strict=False
    ):
        text.set(text=f"{count:,}", color="white" if share > 0.6 else "black")
    recalls = [
        f"{names[at]} ({percent(share)})"
        for at, share in zip(shown, shares.diagonal(), strict=True)
    ]
    axes.set_yticks(range(len(shown)), recalls)
    commonest = f", of the {len(shown)} commonest" if len(shown) < len(names) else ""
    axes.set(xlabel="Predicted class", ylabel=f"True class (recall){commonest}")


def _plot_curve(axes: Axes, is_positive: Array, probabilities: Array) -> None:
    is_rare = is_positive.mean() < _RARE
    display = metrics.PrecisionRecallDisplay if is_rare else metrics.RocCurveDisplay
    if 0 < is_positive.mean() < 1:
        display.from_predictions(is_positive, probabilities, ax=axes, plot_chance_level=True)
        axes.legend().remove()  # Its score pools the folds, and so is not the answer's.
    names = ("Recall", "Precision") if is_rare else ("False positive rate", "Recall")
    axes.set(
        xlabel=names[0], ylabel=names[1], title="Precision and recall" if is_rare else "ROC curve"
    )


def _plot_calibration(axes: Axes, happened: Array, probabilities: Array, what: str) -> None:
    bins = int(np.clip(len(probabilities) // _ROWS_OF_A_BIN, 2, _MOST_BINS))
    CalibrationDisplay.from_predictions(
        happened,
        probabilities.clip(0, 1),
        n_bins=bins,
        strategy="quantile",
        pos_label=True,
        ax=axes,
    )
    axes.legend().remove()
    axes.set(
        xlabel=f"Probability of {what}", ylabel="Observed frequency", title="Calibration", aspect=1
    )


def _columns(decision: Decision) -> Picture:
    name = f"decision_columns_{slug(decision.dataset)}"
    if not (importances := decision.importances):
        cause = "No ranking: the table is too wide, no model beats a constant, or a fit failed."
        return Picture(name, style.placeholder(cause), "", shown=False)
    columns = sorted(importances, key=lambda column: -importances[column])[:_MOST_COLUMNS]
    figure = style.new_figure(6.5, 0.8 + 0.24 * len(columns))
    axes = figure.subplots()
    axes.barh(range(len(columns)), [importances[column] for column in columns])
    style.name_rows(axes, columns)
    axes.set_xlabel(f"{decision.objective.label}: how much worse with the column shuffled")
    model = "the saved model"
    if not decision.explains_saved_model and decision.simplest not in (None, decision.recommended):
        (member,) = decision.steps[decision.simplest].recipe.members
        model = f"{algorithm_in_sentence(member.algorithm)}, which is not the saved model,"
    caption = (
        f"Permutation importances of {model} on held-out rows of {decision.dataset}. Of two "
        "columns that say the same, each may seem to matter little."
    )
    return Picture(name, figure, caption)
