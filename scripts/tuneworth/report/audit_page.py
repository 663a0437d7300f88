"""Write an audit as one self-contained page, with the search's curve and its forecast."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tuneworth.audits.finished_search import FinishedSearch
from tuneworth.audits.records import AuditResult
from tuneworth.audits.run import forecast_of
from tuneworth.core.errors import UserError
from tuneworth.core.wording import MISSING, percent
from tuneworth.report import style
from tuneworth.report.audit_text import audit_findings
from tuneworth.report.layout import Layout
from tuneworth.report.opening import ReportSummary
from tuneworth.report.ownership import is_our_page
from tuneworth.report.page import render
from tuneworth.report.section import Picture, Section
from tuneworth.search.settings import DeclaredDimension
from tuneworth.store.files import write_text

_METHOD = [
    "The forecast is the gain on new rows, and not in the validation score, which always rises "
    "with more trials. It was learned from long searches on other tables, and assumes that the "
    "space stays the same.",
    "A parameter's importance is its share of the permutation importance in a random forest that "
    "predicts the trials' values. It depends on the ranges that were searched.",
]


def write_audit_page(search: FinishedSearch, result: AuditResult, page: Path) -> None:
    """Write the page. Any other file of that name is left alone, and raises an error."""
    if page.exists() and not is_our_page(page):
        raise UserError(f"{page} exists, and is no page of ours. Choose another --output-dir.")
    caption = "Each trial's value and the best so far. Far worse trials lie outside the figure." + (
        " The band is the forecast's interval." if _has_forecast(result) else ""
    )
    with style.report_style(), tempfile.TemporaryDirectory() as folder:
        picture = Picture("curve", plot_search(search, result), caption, opens=True)
        style.save_figure(picture.figure, Path(folder, "figures", picture.name))
        sections = [
            Section("Parameters", [], [picture, _parameters(search, result)]),
            Section("Method", [], list(_METHOD)),
        ]
        findings = audit_findings(result)
        summary = ReportSummary([replace(findings, heading="The answer")], [], "", [])
        write_text(page, render(findings.heading, sections, summary, Path(folder)))


def plot_search(search: FinishedSearch, result: AuditResult) -> Figure:
    figure = style.new_figure(7.6, 3.8)
    axes, trials = figure.subplots(), np.arange(1, result.trials + 1)
    best_so_far = search.sign * np.fmax.accumulate(search.scores)
    axes.plot(trials, search.values, ".", color=style.GREY, alpha=0.45, label="Trials")
    axes.step(trials, best_so_far, where="post", color=style.BLUE, label="Best so far")
    shown = [result.best_score, search.sign * np.nanquantile(search.scores, 0.3)]
    if _has_forecast(result):
        shown += _plot_forecast(axes, search, result)
    if result.expected_score:
        shown.append(value := result.expected_score.value)
        axes.plot(result.trials, value, "D", color=style.RED, label="Expected on new rows")
    if result.default_score is not None:
        shown.append(result.default_score)
        axes.axhline(result.default_score, color=style.GREY, linestyle=":", label="Defaults")
    if stop := result.could_have_stopped_at:
        axes.axvline(stop, color=style.GREEN, linestyle="--", label="Could have stopped")
    if margin := 0.08 * float(np.ptp(shown)):
        axes.set_ylim(min(shown) - margin, max(shown) + margin)
    better = "higher" if search.is_maximised else "lower"
    axes.set(
        xlabel="Trials", ylabel=f"{style.shorten(result.metric or 'Value')} ({better} is better)"
    )
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _has_forecast(result: AuditResult) -> bool:
    return bool(result.forecast and result.expected_score and not result.is_exhausted)


def _plot_forecast(axes: Axes, search: FinishedSearch, result: AuditResult) -> list[float]:
    """Draw the forecast from the expected score on, and return the ends of its last interval."""
    assert result.expected_score is not None
    more = np.unique(np.geomspace(1, result.forecast_trials, 25).round()).astype(int)
    forecasts = filter(None, (forecast_of(search, int(count)) for count in more))
    gains = np.array([(forecast.value, *forecast.ends) for forecast in forecasts])
    value, low, high = (result.expected_score.value + search.sign * gains).T
    axes.plot(result.trials + more, value, color=style.RED, label="Forecast on new rows")
    axes.fill_between(result.trials + more, low, high, color=style.RED, alpha=0.15, linewidth=0)
    return [low[-1], high[-1]]


def _parameters(search: FinishedSearch, result: AuditResult) -> Layout:
    shares, at_bounds = result.importances or {}, {found.name for found in result.at_bounds}
    rows = [
        [
            name,
            _value(result.best_params[name]) if name in result.best_params else "not used",
            _searched(search.space[name]),
            percent(shares[name]) if name in shares else MISSING,
            "yes" if name in at_bounds else "",
        ]
        for name in sorted(search.space, key=lambda name: -shares.get(name, 0))
    ]
    header = ["Parameter", "Best value", "Searched", "Importance", "At a bound"]
    return Layout("The best trial's parameters", header, rows)


def _value(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _searched(dimension: DeclaredDimension) -> str:
    if isinstance(dimension, list):
        return ", ".join(map(_value, dimension))
    return " to ".join(map(_value, dimension.ends)) + (", log scale" if dimension.log else "")
