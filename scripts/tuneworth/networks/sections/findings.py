"""This module writes the network study's findings and its recommendation as sentences."""

import math
from collections.abc import Iterable, Iterator

import pandas as pd

from tuneworth.core.status import OK
from tuneworth.core.wording import counted, duration, is_missing, listed, number
from tuneworth.networks.analysis import repeats
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.notes import (
    IN_KERAS,
    TITLE,
    constant_name,
    join_search_names,
    metric_name,
    objective_name,
    reduced_space_notes,
)
from tuneworth.networks.sections.paper_tables import comparison_rows
from tuneworth.networks.sections.tables import format_percentage
from tuneworth.networks.settings import GRID
from tuneworth.networks.shipped import shipped_grids
from tuneworth.report.declarations import report_section
from tuneworth.report.section import Instruction, Section


@report_section(position=10, rule="write_nn_tables")
def state_findings(all_results: list[NetworkResults]) -> Section:
    """Return the findings on each dataset, and a recommendation for the report's summary."""
    introduction = (
        "After Alibrahim and Ludwig (2021): each search tunes the same Keras network on the same "
        "split, sees only validation scores, and has its choice tested once."
    )
    findings = []
    instructions = []
    for results in all_results:
        heading = f"Which search tunes the network best on {results.name}?"
        if not results.median_repeats:
            findings.append(f"On {results.name}, no search has a result.")
            instructions.append(Instruction(heading, "No advice: no search has a result yet."))
            continue
        scores = _TestScores(results)
        pairs = repeats.compare_searches(results)
        findings.append(" ".join([*scores.sentences(), *_baseline_finding(results)]))
        findings.append(" ".join([*_pair_finding(results, pairs), *_grid_finding(results)]))
        instructions.append(_instruction(heading, results, scores, pairs))
    return Section(TITLE, list(filter(None, findings)), [introduction], instructions)


def _instruction(
    heading: str, results: NetworkResults, scores: "_TestScores", pairs: pd.DataFrame
) -> Instruction:
    """Recommend a search, or no network at all if none beats a constant prediction."""
    if len(scores.unproven) == len(results.median_repeats):
        constant = constant_name(results)
        text = f"Use no network: none is clearly better than always predicting the {constant}."
        return Instruction(heading, text, [scores.summary()])
    text, *answers = _recommend_search(results, pairs)
    return Instruction(heading, text, answers, [scores.summary(), *_baseline_finding(results)])


def _recommend_search(results: NetworkResults, pairs: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence that recommends a search, and then any that qualify it.

    The candidates are the searches that no other beats significantly. Among several, the one that
    reached the top 1% soonest on the shipped grids is recommended. Those grids say nothing of
    the user's own model, or of pruners. With either, or if the grids cover none of the candidates,
    it is the one with the best mean validation score.
    """
    searches = [search for search in results.median_repeats if search != GRID] or [GRID]
    beaten = {loser for losers in _significant_wins(pairs).values() for loser in losers}
    candidates = [search for search in searches if search not in beaten] or searches
    is_tie = len(candidates) > 1
    to_top = _shipped_networks_to_top()
    is_covered = not (results.nn.model or set(candidates) & set(results.pruned_searches))
    with_evidence = [search for search in to_top if search in candidates and is_tie and is_covered]
    if with_evidence:
        best = with_evidence[0]
    else:
        best = max(
            candidates, key=lambda name: results.successful_runs(name)["validation_score"].mean()
        )
    runs = results.successful_runs(best)
    networks = counted(runs["evaluations"].median(), "network")
    cost = duration(runs["plain_seconds"].median())
    if n_pruned := round(runs["pruned"].median()):
        networks += f", with {n_pruned:,} stopped early,"
    yield f"Use {join_search_names([best])}: {networks} take about {cost} {IN_KERAS}."
    if is_tie:
        is_small = not repeats.has_enough_repeats(results, pairs) or reduced_space_notes(results)
        subject = "This run is too small to" if is_small else "These repeats cannot"
        tied = [search for search in candidates if search != best]
        yield f"{subject} distinguish it from {join_search_names(tied)}."
    if with_evidence and not results.plan.is_evidence:
        others = [
            f"{n_trials:.0f} for {join_search_names([search])}"
            for search, n_trials in to_top.items()
            if search != best
        ]
        yield (
            f"On the shipped full grids, it found one of the best 1% after {to_top[best]:.0f} "
            f"networks, against {listed(others)}."
        )


def _shipped_networks_to_top() -> dict[str, float]:
    """Return the trials that each search needs to reach the top 1%, with the fewest first.

    Each number is the mean, over the shipped grids, of the median over the repeats.
    """
    means = pd.DataFrame([grid.networks_to_top for grid in shipped_grids()]).mean()
    return dict(means.sort_values(kind="stable"))


class _TestScores:
    """This class compares each search's median repeat with a constant prediction.

    `unproven` lists the searches whose confidence interval does not lie wholly above the baseline's
    test score.
    """

    def __init__(self, results: NetworkResults) -> None:
        self._dataset = results.name
        self._runs = {run["search"]: run for run in comparison_rows(results) if run["status"] == OK}
        self._constant = constant_name(results)
        self._is_binary = not (results.is_regression or results.is_multiclass)
        majority = self._runs.pop(self._constant)
        metric: str = results.nn.objective
        if majority[metric] is None:  # The test rows hold one class, or one value.
            metric = "rmse" if results.is_regression else "accuracy"
        self._metric_name = metric_name(metric)
        self._baseline_score = majority[metric]
        self._score_range = _format_range(run[metric] for run in self._runs.values())
        self._bounds = {
            search: (run[f"{metric}_low"], run[f"{metric}_high"])
            for search, run in self._runs.items()
            if math.isfinite(run.get(f"{metric}_low", math.nan))  # A score may have no interval.
        }
        self.unproven = [
            search for search, (low, _) in self._bounds.items() if low <= self._baseline_score
        ]

    def summary(self) -> str:
        """Return one sentence with the range of the test scores and the baseline's score."""
        return (
            f"The searches reach a test {self._metric_name} of {self._score_range}, against "
            f"{number(self._baseline_score)} for a constant prediction."
        )

    def sentences(self) -> Iterator[str]:
        """Yield the full comparison, with its uncertainty and any networks that fall short."""
        margin = max(((high - low) / 2 for low, high in self._bounds.values()), default=None)
        noise = (
            ""
            if margin is None
            else (f"; sampling error in the test rows is about ±{number(margin)}")
        )
        yield (
            f"On {self._dataset}, the searches' networks reach a test {self._metric_name} of "
            f"{self._score_range} (in their median repeats{noise}), and always predicting the "
            f"{self._constant} reaches {number(self._baseline_score)}."
        )
        if self.unproven:
            names = join_search_names(self.unproven)
            yield f"The choice of {names} is not clearly better than that."
        if collapsed := [search for search, run in self._runs.items() if run.get("one_class")]:
            names = join_search_names(collapsed)
            subject = "At a threshold of 0.5, the" if self._is_binary else "The"
            yield f"{subject} choice of {names} predicts a single class for all test rows."


def _format_range(scores: Iterable[float]) -> str:
    """Format the lowest and highest score as “a to b”, or as one number if they round alike."""
    ordered = sorted(scores)
    return " to ".join(dict.fromkeys([number(ordered[0]), number(ordered[-1])]))


def _significant_wins(pairs: pd.DataFrame) -> dict[str, list[str]]:
    """Map each search to the searches that it beats significantly, if there are any."""
    wins: dict[str, list[str]] = {}
    for pair in pairs[pairs["differ"]].to_dict("records"):
        if pair["first_wins"] > 0.5:
            wins.setdefault(pair["first"], []).append(pair["second"])
        else:
            wins.setdefault(pair["second"], []).append(pair["first"])
    return wins


def _pair_finding(results: NetworkResults, pairs: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence on which searches beat which, or on why the repeats cannot tell."""
    wins = _significant_wins(pairs)
    budgets = {results.nn.evaluations(name) for name in results.nn.searches if name != GRID}
    budget = counted(min(budgets), "network") if len(budgets) == 1 else "their budgets"
    if results.pruned_searches:
        budget = f"the epochs of {budget}"
    scope = f"Within {budget}, on the validation rows of {results.name},"
    if wins:
        clauses = [
            f"{join_search_names([winner])} beats {join_search_names(wins[winner])}"
            for winner in wins
        ]
        yield f"{scope} {', and '.join(clauses)}. This need not hold for other data."
    elif repeats.has_enough_repeats(results, pairs):
        yield f"{scope} the repeats show no search to beat another."
    elif pairs["p_holm"].notna().any():
        yield "The sample is too small to tell so many searches apart: raise nn.repeats."
    elif len(pairs):
        yield f"Telling the searches apart needs at least {repeats.MIN_REPEATS} repeats of each."


def _grid_finding(results: NetworkResults) -> Iterator[str]:
    """Yield sentences on the cost of the full grid, and on how near the other searches came."""
    if GRID not in results.median_repeats:
        return
    summary = (
        repeats.summarise_searches(results).set_index("search").loc[list(results.median_repeats)]
    )
    grid = summary.loc[GRID]
    others = summary.drop(GRID)
    collapsed = f" and {format_percentage(grid['collapsed'])} collapsed to one class"
    yield (
        f"The full grid of {counted(grid['median_evaluations'], 'network')} takes about "
        f"{duration(grid['median_plain_seconds'])} {IN_KERAS}; "
        f"{format_percentage(grid['diverged'])} of them diverged"
        f"{'' if results.is_regression else collapsed}."
    )
    if len(others):
        yield (
            f"On average each other search came within {number(others['mean_regret'].max(), 4)} of "
            f"its best validation {objective_name(results)}, and the slowest takes about "
            f"{duration(others['median_plain_seconds'].max())}."
        )


def _baseline_finding(results: NetworkResults) -> Iterator[str]:
    """Yield a sentence that compares the test AUC of the baseline classifiers and the networks.

    It gives ranges and names no winner, because that would be selecting a model by its test score.
    """
    classic = results.baselines["auc"].dropna()
    networks = [results.median_run(search)["auc"] for search in results.median_repeats]
    if len(classic) and not any(map(is_missing, networks)):
        yield (
            f"The untuned classic classifiers have a test AUC of {_format_range(classic)}, and "
            f"the tuned networks {_format_range(networks)}."
        )
