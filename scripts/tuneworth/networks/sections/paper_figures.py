"""This module draws the paper's three figures for the median repeat of each search."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import roc_curve

from tuneworth.core.wording import number
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.layout import figure_section, search_line_style, titled_figure
from tuneworth.networks.sections.notes import objective_name, search_name
from tuneworth.report.declarations import report_section
from tuneworth.report.section import Section
from tuneworth.report.style import GREY, placeholder, shorten


@report_section(position=30, rule="plot_nn", figures=["nn_loss_{dataset}"])
def plot_losses(all_results: list[NetworkResults]) -> Section:
    caption = "Each network that the median repeat tried (dots), and its best so far (line)."
    return figure_section("loss", all_results, loss_figure, caption)


@report_section(position=31, rule="plot_nn", figures=["nn_confusion_{dataset}"])
def plot_confusion(all_results: list[NetworkResults]) -> Section:
    caption = (
        "Confusion matrix of the median repeat's network. Shading is the share of each true class."
    )
    section = figure_section("confusion", all_results, confusion_figure, caption)
    return section.with_heading("Confusion matrices and ROC curves")


@report_section(position=32, rule="plot_nn", figures=["nn_roc_{dataset}"])
def plot_roc(all_results: list[NetworkResults]) -> Section:
    caption = "ROC curve of the median repeat's network. The dotted line is chance."
    return figure_section("roc", all_results, roc_figure, caption)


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
    figure.supylabel(f"1 − validation {objective_name(results)}")
    return figure


def confusion_figure(results: NetworkResults) -> Figure:
    """Draw the confusion matrix of each search's network on the test rows."""
    figure, panels = _panels(
        results, "Confusion on the test rows", list(results.median_repeats), 3.5
    )
    for search, axes in panels.items():
        record = results.median_repeats[search]
        names = np.array([["tp", "fp"], ["fn", "tn"]])  # This is the layout of the paper's Table I.
        counts = np.vectorize(partial(getattr, record.winner.test))(names)
        shares = counts / np.maximum(counts.sum(axis=0), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            text = f"{str(names[row, column]).upper()}\n{count:,}"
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


def roc_figure(results: NetworkResults) -> Figure:
    """Plot the ROC curve of each saved model on the test rows."""
    aucs = {
        search: saved_model.test.auc
        for search, saved_model in results.saved_models.items()
        if saved_model.test
    }
    saved = [search for search, auc in aucs.items() if auc is not None]
    if not saved:
        return placeholder("A ROC curve needs a saved model, and both classes among the test rows.")
    figure, panels = _panels(results, "ROC on the test rows", saved, 3.0, sharey=True)
    for search, axes in panels.items():
        record = results.saved_models[search]
        fpr, tpr, _ = roc_curve(record.test_targets, record.test_probabilities)
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle=":")
        axes.plot(fpr, tpr, color=search_line_style(results, search)["color"], linewidth=2)
        title = f"{search_name(search)}: AUC {number(aucs[search], 4)}"
        axes.set(title=title, xlabel="False positive rate", aspect="equal")
    figure.axes[0].set_ylabel("True positive rate")
    return figure


def _panels(
    results: NetworkResults, title: str, searches: list[str], height: float, sharey: bool = False
) -> tuple[Figure, dict[str, Any]]:
    """Return a figure with a row of panels, and the axes of each search."""
    figure = titled_figure(results, title, max(5.5, 2.4 * len(searches)), height)
    axes = figure.subplots(1, len(searches), sharey=sharey, squeeze=False)[0]
    return figure, dict(zip(searches, axes, strict=True))
