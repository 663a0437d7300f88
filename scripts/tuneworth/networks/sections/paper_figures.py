"""This module draws the paper's three figures for the median repeat of each search.

A regression has a plot of predicted against true values in place of the two about classes.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import confusion_matrix, roc_curve

from tuneworth.core.wording import number
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.records import ExportRecord
from tuneworth.networks.scores import predicted_classes
from tuneworth.networks.sections.layout import figure_section, search_line_style, titled_figure
from tuneworth.networks.sections.notes import objective_name, search_name
from tuneworth.report.declarations import report_section
from tuneworth.report.section import Section
from tuneworth.report.style import GREY, placeholder, shorten

_MAX_NAMED_CLASSES = 10  # With more classes, there is no room for counts or a legend.
_CLASS_COLOURS = colormaps["tab10"]
_NEEDS_MODEL = "This figure needs a saved model."


@report_section(position=30, rule="plot_nn", figures=["nn_loss_{dataset}"])
def plot_losses(all_results: list[NetworkResults]) -> Section:
    caption = "Each network that the median repeat tried (dots), and its best so far (line)."
    if all_results[0].pruned_searches:
        caption += " A pruned network has the score of its last epoch, and is never the best."
    return figure_section("loss", all_results, loss_figure, caption)


@report_section(position=31, rule="plot_nn", figures=["nn_confusion_{classification}"])
def plot_confusion(all_results: list[NetworkResults]) -> Section:
    caption = (
        "Confusion matrix of the median repeat's network. Shading is the share of each true class."
    )
    section = figure_section("confusion", _with_classes(all_results), confusion_figure, caption)
    return section.with_heading("Confusion matrices and ROC curves") if section.blocks else section


@report_section(position=32, rule="plot_nn", figures=["nn_roc_{classification}"])
def plot_roc(all_results: list[NetworkResults]) -> Section:
    caption = "ROC curve of the median repeat's network. The dotted line is chance."
    if any(results.is_multiclass for results in all_results):
        caption += " With more than two classes, each has a curve against all the others."
    return figure_section("roc", _with_classes(all_results), roc_figure, caption)


@report_section(position=33, rule="plot_nn", figures=["nn_predictions_{regression}"])
def plot_predictions(all_results: list[NetworkResults]) -> Section:
    caption = "Each dot is a test row of the median repeat's network. The line is a perfect fit."
    regressions = [results for results in all_results if results.is_regression]
    section = figure_section("predictions", regressions, predictions_figure, caption)
    return section.with_heading("Predicted against true values") if regressions else section


def _with_classes(all_results: list[NetworkResults]) -> list[NetworkResults]:
    return [results for results in all_results if not results.is_regression]


def loss_figure(results: NetworkResults) -> Figure:
    """Plot 1 minus the validation score of every trial, and of the best trial so far."""
    figure, panels = _panels(results, "Loss by run", list(results.median_repeats), 3.1, sharey=True)
    for search, axes in panels.items():
        trials = results.trials_of(search)
        run = trials[trials["repeat"] == results.median_repeats[search].repeat]
        loss = 1 - run["validation"]
        best = 1 - run["best_validation"]
        dots = {"s": 8 if len(run) < 300 else 2, "alpha": 0.5 if len(run) < 3000 else 0.1}
        axes.scatter(run["evaluation"], loss, color=GREY, linewidths=0, rasterized=True, **dots)
        colour = search_line_style(results, search)["color"]
        axes.step(run["evaluation"], best, where="post", color=colour, linewidth=2)
        n_unscored = loss.isna().sum()
        unscored = f"\nno score: {n_unscored:,} of {len(loss):,}" if n_unscored else "\n"
        axes.set_title(f"{search_name(search)}: best {number(best.iloc[-1], 4)}{unscored}")
        axes.set_xlabel("Run")
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    if 1 - results.trials["validation"].min() > 2 > 1 - results.trials["best_validation"].max():
        figure.axes[0].set_ylim(0, 2)  # R² has no lower bound, so the worst networks are cut off.
    figure.supylabel(f"1 − validation {objective_name(results)}")
    return figure


def confusion_figure(results: NetworkResults) -> Figure:
    """Draw the confusion matrix of each search's network on the test rows."""
    if results.is_multiclass:
        return _multiclass_confusion_figure(results)
    figure, panels = _panels(
        results, "Confusion on the test rows", list(results.median_repeats), 3.5
    )
    for search, axes in panels.items():
        record = results.median_repeats[search]
        names = np.array([["tp", "fp"], ["fn", "tn"]])  # This is the layout of the paper's Table I.
        counts = np.vectorize(partial(getattr, record.winner.test), otypes=[float])(names)
        shares = _shade(axes, counts)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            text = f"{str(names[row, column]).upper()}\n{_format_count(count)}"
            axes.text(column, row, text, ha="center", va="center", color=colour)
        classes = [
            shorten(str(label), 12) for label in (record.split.positive, record.split.negative)
        ]
        axes.set_xticks([0, 1], classes)
        axes.set_yticks([0, 1], classes, rotation=90, va="center")
        rates = (
            f"TPR (sensitivity) {shares[0, 0]:.3f}\nFPR {shares[0, 1]:.3f}\n"
            f"specificity {shares[1, 1]:.3f}"
        )
        axes.set(
            title=search_name(search), xlabel=f"True class\n\n{rates}", ylabel="Predicted class"
        )
        axes.spines[:].set_visible(False)
    return figure


def _multiclass_confusion_figure(results: NetworkResults) -> Figure:
    """Draw the confusion matrix of each saved model, with a column for each true class."""
    if not results.saved_models:
        return placeholder(_NEEDS_MODEL)
    searches = list(results.saved_models)
    figure, panels = _panels(results, "Confusion on the test rows", searches, 3.2, sharey=True)
    labels = _class_labels(results)
    classes = np.arange(len(labels))
    named = classes[:: math.ceil(len(labels) / _MAX_NAMED_CLASSES)]
    for search, axes in panels.items():
        record = results.saved_models[search]
        predicted = predicted_classes(np.array(record.test_probabilities))
        weights = record.test_weights or None
        counts = confusion_matrix(
            record.test_targets, predicted, labels=classes, sample_weight=weights
        ).T
        shares = _shade(axes, counts)
        for (row, column), count in np.ndenumerate(counts) if len(named) == len(labels) else []:
            colour = "white" if shares[row, column] > 0.55 else "black"
            text = {"ha": "center", "va": "center", "fontsize": min(9, 50 / len(labels))}
            axes.text(column, row, _format_count(count), color=colour, **text)
        names = [labels[index] for index in named]
        axes.set_xticks(named, names, rotation=90 if max(map(len, names)) > 2 else 0)
        axes.set_yticks(named, names)
        axes.set(title=search_name(search), xlabel="True class")
        axes.spines[:].set_visible(False)
    figure.axes[0].set_ylabel("Predicted class")
    return figure


def _shade(axes: Any, counts: Any) -> Any:
    """Shade a confusion matrix by each cell's share of its column, and return those shares."""
    totals = counts.sum(axis=0)
    shares = counts / np.where(totals > 0, totals, 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    return shares


def _format_count(count: float) -> str:
    """Format a number of rows, or a sum of their weights."""
    return f"{count:,.0f}" if count % 1 == 0 or count >= 10 else f"{count:.2g}"


def _class_labels(results: NetworkResults) -> list[str]:
    return [shorten(str(label), 12) for label in results.split.labels] if results.split else []


def roc_figure(results: NetworkResults) -> Figure:
    """Plot the ROC curve of each saved model on the test rows, or one for each of many classes."""
    aucs = {
        search: getattr(saved.test, "auc", None) for search, saved in results.saved_models.items()
    }
    searches = [search for search, auc in aucs.items() if auc is not None]
    if not searches:
        return placeholder("A ROC curve needs a saved model, and two classes among the test rows.")
    labels = _class_labels(results)
    has_legend = 0 < len(labels) <= _MAX_NAMED_CLASSES
    figure, panels = _panels(results, "ROC on the test rows", searches, 3.0, sharey=True)
    for search, axes in panels.items():
        record = results.saved_models[search]
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle=":")
        colour = search_line_style(results, search)["color"]
        if not labels:
            axes.plot(*_roc(record, 1), color=colour, linewidth=2)
        for index in np.unique(record.test_targets) if labels else []:
            axes.plot(
                *_roc(record, index),
                color=_CLASS_COLOURS(index) if has_legend else colour,
                linewidth=1,
            )
        title = f"{search_name(search)}: AUC {number(aucs[search], 4)}"
        axes.set(
            title=title, xlabel="False positive rate", aspect="auto" if has_legend else "equal"
        )
    figure.axes[0].set_ylabel("True positive rate")
    if has_legend:
        names = [labels[index] for index in np.unique(record.test_targets)]
        figure.legend(
            axes.lines[1:],
            names,
            loc="outside lower center",
            ncols=min(len(names), 2 * len(searches) + 2),
        )
    return figure


def _roc(record: ExportRecord, positive: int) -> tuple[Any, Any]:
    """Return the false and the true positive rates of one class against all the others."""
    scores = np.array(record.test_probabilities)
    fpr, tpr, _ = roc_curve(
        np.equal(record.test_targets, positive),
        scores if scores.ndim == 1 else scores[:, positive],
        sample_weight=record.test_weights or None,
    )
    return fpr, tpr


def predictions_figure(results: NetworkResults) -> Figure:
    """Plot each saved model's predictions for the test rows against the true values."""
    if not results.saved_models:
        return placeholder(_NEEDS_MODEL)
    searches = list(results.saved_models)
    figure, panels = _panels(results, "Predictions for the test rows", searches, 3.0, sharey=True)
    for search, axes in panels.items():
        record = results.saved_models[search]
        colour = search_line_style(results, search)["color"]
        dots = {"s": 8 if len(record.test_rows) < 1000 else 2, "alpha": 0.5, "linewidths": 0}
        axes.scatter(
            record.test_targets, record.test_predictions, color=colour, rasterized=True, **dots
        )
        ends = min(record.test_targets), max(record.test_targets)
        axes.plot(ends, ends, color=GREY, linewidth=0.7)
        r2 = number(getattr(record.test, "r2", None), 4)
        axes.set(title=f"{search_name(search)}: R² {r2}", xlabel="True value")
    figure.axes[0].set_ylabel("Predicted value")
    return figure


def _panels(
    results: NetworkResults, title: str, searches: list[str], height: float, sharey: bool = False
) -> tuple[Figure, dict[str, Any]]:
    """Return a figure with a row of panels, and the axes of each search."""
    figure = titled_figure(results, title, max(5.5, 2.4 * len(searches)), height)
    axes = figure.subplots(1, len(searches), sharey=sharey, squeeze=False)[0]
    return figure, dict(zip(searches, axes, strict=True))
