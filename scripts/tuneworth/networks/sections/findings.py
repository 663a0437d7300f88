"""The network study's answer in sentences."""

import math
from collections.abc import Iterable, Iterator

import pandas as pd

from tuneworth.core.status import OK
from tuneworth.core.wording import counted, duration, is_missing, listed, number
from tuneworth.networks.analysis import repeats
from tuneworth.networks.analysis.results import NetworkResults
from tuneworth.networks.sections.layout import Studies
from tuneworth.networks.sections.notes import (
    IN_KERAS,
    MAJORITY,
    TITLE,
    objective_name,
    protocol_notes,
    searches_named,
)
from tuneworth.networks.sections.paper_tables import comparison_rows
from tuneworth.networks.sections.tables import share
from tuneworth.networks.settings import GRID
from tuneworth.networks.shipped import shipped_grids
from tuneworth.report.declarations import Makes
from tuneworth.report.section import Instruction, Section


@Makes(position=10, rule="write_nn_tables")
def state_findings(studies: Studies) -> Section:
    introduction = (
        "After Alibrahim and Ludwig (2021): each search tunes the same Keras network on the same "
        "split, sees only validation scores, and has its choice tested once."
    )
    findings, instructions = [], []
    for results in studies:
        heading = f"Which search tunes the network best on {results.name}?"
        if not results.medians:
            findings.append(f"On {results.name}, no search has a result.")
            instructions.append(Instruction(heading, "No advice: no search has a result yet."))
            continue
        scores, pairs = _TestScores(results), repeats.compare_searches(results)
        findings.append(" ".join([*scores.sentences(), *_rivals(results)]))
        findings.append(" ".join([*_pair_finding(results, pairs), *_grid_finding(results)]))
        instructions.append(_instruction(heading, results, scores, pairs))
    return Section(TITLE, list(filter(None, findings)), [introduction], instructions)


def _instruction(
    heading: str, results: NetworkResults, scores: "_TestScores", pairs: pd.DataFrame
) -> Instruction:
    if len(scores.unproven) == len(results.medians):
        text = "Use no network: none is clearly better than always answering the commoner class."
        return Instruction(heading, text, [scores.in_brief()])
    text, *answers = _which_search(results, pairs)
    return Instruction(heading, text, answers, [scores.in_brief(), *_rivals(results)])


def _which_search(results: NetworkResults, pairs: pd.DataFrame) -> Iterator[str]:
    """Among those that no other is shown to beat, the shipped evidence decides where it can."""
    searches = [name for name in results.medians if name != GRID] or [GRID]
    beaten = {worse for losers in _wins(pairs).values() for worse in losers}
    unbeaten = [name for name in searches if name not in beaten] or searches
    to_top = _shipped_networks_to_top()
    known = [name for name in to_top if name in unbeaten] if unbeaten[1:] else []
    best = max(unbeaten, key=lambda name: results.finished(name)["validation_score"].mean())
    runs = results.finished(best := known[0] if known else best)
    networks = counted(runs["evaluations"].median(), "network")
    cost = duration(runs["plain_seconds"].median())
    yield f"Use {searches_named([best])}: {networks} take about {cost} {IN_KERAS}."
    if unbeaten[1:]:
        is_small = not repeats.can_differ(results, pairs) or protocol_notes(results)
        run = "This run is too small to" if is_small else "These repeats cannot"
        yield f"{run} tell it from {searches_named([one for one in unbeaten if one != best])}."
    if known and not results.plan.is_evidence:
        others = (f"{to_top[one]:.0f} for {searches_named([one])}" for one in to_top if one != best)
        yield (
            f"On the shipped full grids, it met one of the best 1% after {to_top[best]:.0f} "
            f"networks, against {listed(others)}."
        )


def _shipped_networks_to_top() -> dict[str, float]:
    """The mean of the grids' medians, with the quickest search first."""
    means = pd.DataFrame([grid.networks_to_top for grid in shipped_grids()]).mean()
    return dict(means.sort_values(kind="stable"))


class _TestScores:
    """Of each search's median repeat, beside the commoner class."""

    def __init__(self, results: NetworkResults) -> None:
        self._dataset = results.name
        self._runs = {run["search"]: run for run in comparison_rows(results) if run["status"] == OK}
        majority = self._runs.pop(MAJORITY)
        by_auc = results.nn.objective == "auc" and majority["auc"] is not None
        score, self._name = ("auc", "AUC") if by_auc else ("accuracy", "accuracy")
        self._floor, self._span = majority[score], _span(run[score] for run in self._runs.values())
        self._bounds = {
            search: (run[f"{score}_low"], run[f"{score}_high"])
            for search, run in self._runs.items()
            if math.isfinite(run.get(f"{score}_low", math.nan))  # it may have no interval
        }
        self.unproven = [search for search, (low, _) in self._bounds.items() if low <= self._floor]

    def in_brief(self) -> str:
        return (
            f"The searches reach a test {self._name} of {self._span}, against "
            f"{number(self._floor)} for a constant guess."
        )

    def sentences(self) -> Iterator[str]:
        margin = max(((high - low) / 2 for low, high in self._bounds.values()), default=None)
        noise = "" if margin is None else f"; the test rows alone leave about ±{number(margin)}"
        yield (
            f"On {self._dataset}, the searches' networks reach a test {self._name} of {self._span} "
            f"(median repeats{noise}), and always answering the commoner class reaches "
            f"{number(self._floor)}."
        )
        if self.unproven:
            yield f"The choice of {searches_named(self.unproven)} is not clearly better than that."
        if flat := [search for search, run in self._runs.items() if run["one_class"]]:
            names = searches_named(flat)
            yield f"Cut at 0.5, the choice of {names} gives every test row one answer."


def _span(scores: Iterable[float]) -> str:
    ordered = sorted(scores)
    return " to ".join(dict.fromkeys([number(ordered[0]), number(ordered[-1])]))


def _wins(pairs: pd.DataFrame) -> dict[str, list[str]]:
    """The searches that each is shown to beat."""
    ahead: dict[str, list[str]] = {}
    for pair in pairs[pairs["differ"]].to_dict("records"):
        better, worse = (pair["first"], pair["second"])[:: 1 if pair["first_wins"] > 0.5 else -1]
        ahead.setdefault(better, []).append(worse)
    return ahead


def _pair_finding(results: NetworkResults, pairs: pd.DataFrame) -> Iterator[str]:
    ahead = _wins(pairs)
    budgets = {results.plan.evaluations(name) for name in results.nn.searches if name != GRID}
    budget = counted(budgets.pop(), "network") if len(budgets) == 1 else "their budgets"
    scope = f"Within {budget}, on the validation rows of {results.name},"
    if ahead:
        wins = [f"{searches_named([one])} beats {searches_named(ahead[one])}" for one in ahead]
        yield f"{scope} {', and '.join(wins)}. This need not hold for other data."
    elif repeats.can_differ(results, pairs):
        yield f"{scope} the repeats show no search to beat another."
    elif pairs["p_holm"].notna().any():
        yield "The sample is too small to tell so many searches apart: raise nn.repeats."
    elif len(pairs):
        yield f"Telling the searches apart needs at least {repeats.MIN_REPEATS} repeats of each."


def _grid_finding(results: NetworkResults) -> Iterator[str]:
    if GRID not in results.medians:
        return
    summary = repeats.summarise_searches(results).set_index("search").loc[list(results.medians)]
    grid, others = summary.loc[GRID], summary.drop(GRID)
    yield (
        f"The full grid of {counted(grid['median_evaluations'], 'network')} takes about "
        f"{duration(grid['median_plain_seconds'])} {IN_KERAS}; "
        f"{share(grid['diverged'])} of them diverged and "
        f"{share(grid['collapsed'])} collapsed to one class."
    )
    if len(others):
        yield (
            f"On average each other search came within {number(others['mean_regret'].max(), 4)} of "
            f"its best validation {objective_name(results)}, and the slowest takes about "
            f"{duration(others['median_plain_seconds'].max())}."
        )


def _rivals(results: NetworkResults) -> Iterator[str]:
    """A range and no winner, since to name the best would be to choose by test scores."""
    classic = results.baselines["auc"].dropna()
    networks = [results.median_run(search)["auc"] for search in results.medians]
    if len(classic) and not any(map(is_missing, networks)):
        yield (
            f"The untuned classic classifiers have a test AUC of {_span(classic)}, and the tuned "
            f"networks {_span(networks)}."
        )
