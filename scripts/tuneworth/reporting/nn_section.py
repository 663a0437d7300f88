"""The network study's part of the page."""

import math
from collections.abc import Iterable, Iterator

from tuneworth.analysis import nn_repeats
from tuneworth.analysis.nn_results import NetworkResults, load_results
from tuneworth.core.records import OK, Record
from tuneworth.reporting import nn_notes
from tuneworth.reporting.nn_notes import MAJORITY, searches_named
from tuneworth.reporting.nn_paper_tables import comparison_rows
from tuneworth.reporting.nn_tables import share
from tuneworth.reporting.section import Block, Heading, Picture, Section, Table
from tuneworth.reporting.tables import number
from tuneworth.reporting.wording import counted, duration

_BANDS = "Lines are medians over the repeats, and bands span their middle 80%."
_CAPTIONS = {
    "loss": "Each network that the median repeat tried (dots), and its best so far (line).",
    "confusion": "The median repeat's network. Shading is the share of each true class.",
    "roc": "The median repeat's network, as saved in nn/models. The dotted line is chance.",
    "progress": f"{_BANDS} The grid runs once, in shuffled order. Test scores are those of the "
    "leader on validation. The poor scores of the first runs may lie below the axes.",
    "regret": f"{_BANDS} On the right, the share of repeats that have met one of the grid's best.",
    "values": "Validation scores of all the grid's networks that have a value, and their wrecks.",
}


def nn_section(plan: Record) -> Section:
    studies = load_results(plan)

    def pictures(*kinds: str) -> Iterator[Picture]:
        for results in studies:
            for kind in kinds:
                yield Picture(f"nn_{kind}_{results.study['slug']}", _CAPTIONS[kind])

    blocks: list[Block] = [
        "After Alibrahim and Ludwig (2021): each search tunes the same Keras network on the same "
        "split, sees only validation scores, and has its choice tested once.",
        Table("nn_parameters"),
        Table("nn_comparison"),
        *pictures("loss", "confusion", "roc"),
        Heading("The searches over their repeats"),
        Table("nn_repeats"),
        Table("nn_pairs"),
        *pictures("progress", "regret"),
    ]
    if "grid" in plan["config"]["nn"]["searches"]:
        blocks += [Heading("What matters in the space"), *pictures("values")]
        blocks.append(Table("nn_values", folded=True))
    if plan["config"]["nn"]["baselines"]:
        blocks += [
            Heading("Classic classifiers"),
            *map(Table, ("nn_undersampling", "nn_oversampling")),
        ]
    findings = [finding for results in studies for finding in findings_of(results)]
    return Section("Which search tunes a network best?", findings, blocks)


def findings_of(results: NetworkResults) -> list[str]:
    faults = nn_notes.search_fault_notes(results)
    if not results.medians:
        return [" ".join([f"On {results.name}, no search has a result.", *faults])]
    findings = [
        " ".join([*_test_finding(results), *_baseline_finding(results), *faults]),
        " ".join([*_pair_finding(results), *_grid_finding(results)]),
    ]
    return [finding for finding in findings if finding]


def _test_finding(results: NetworkResults) -> Iterator[str]:
    runs = {run["search"]: run for run in comparison_rows(results) if run["status"] == OK}
    majority = runs.pop(MAJORITY)
    by_auc = results.nn["objective"] == "auc" and majority["auc"] is not None
    score, name = ("auc", "AUC") if by_auc else ("accuracy", "accuracy")
    bounds = {
        search: (run[f"{score}_low"], run[f"{score}_high"])
        for search, run in runs.items()
        if math.isfinite(run.get(f"{score}_low", math.nan))  # an AUC may have no interval
    }
    margin = max(((high - low) / 2 for low, high in bounds.values()), default=None)
    noise = "" if margin is None else f"; the test rows alone leave about ±{number(margin)}"
    yield (
        f"On {results.name}, the searches' networks reach a test {name} of "
        f"{_span(run[score] for run in runs.values())} (median repeats{noise}), and always "
        f"answering the commoner class reaches {number(majority[score])}."
    )
    if unproven := [search for search, (low, _) in bounds.items() if low <= majority[score]]:
        yield f"The choice of {searches_named(unproven)} is not clearly better than that."
    if flat := [search for search, run in runs.items() if run["one_class"]]:
        yield f"Cut at 0.5, the choice of {searches_named(flat)} gives every test row one answer."


def _span(scores: Iterable[float]) -> str:
    ordered = sorted(scores)
    return " to ".join(dict.fromkeys([number(ordered[0]), number(ordered[-1])]))


def _pair_finding(results: NetworkResults) -> Iterator[str]:
    pairs = nn_repeats.compare_searches(results)
    ahead: dict[str, list[str]] = {}
    for pair in pairs[pairs["differ"]].to_dict("records"):
        better, worse = (pair["first"], pair["second"])[:: 1 if pair["first_wins"] > 0.5 else -1]
        ahead.setdefault(better, []).append(worse)
    budget = counted(min(results.nn["budget"], results.study["size"]), "network")
    scope = f"Within {budget}, on the validation rows of {results.name},"
    if ahead:
        wins = [f"{searches_named([one])} beats {searches_named(ahead[one])}" for one in ahead]
        yield f"{scope} {', and '.join(wins)}. This need not hold for other data."
    elif pairs["p_holm"].notna().any():
        yield f"{scope} the repeats show no search to beat another."
    elif len(pairs):
        yield f"Telling the searches apart needs at least {nn_repeats.MIN_REPEATS} repeats of each."


def _grid_finding(results: NetworkResults) -> Iterator[str]:
    if "grid" not in results.medians:
        return
    summary = nn_repeats.summarise_searches(results).set_index("search").loc[list(results.medians)]
    grid, others = summary.loc["grid"], summary.drop("grid")
    yield (
        f"The full grid of {counted(grid['median_evaluations'], 'network')} took "
        f"{duration(grid['median_seconds'])}; {share(grid['diverged'])} of them diverged and "
        f"{share(grid['collapsed'])} collapsed to one class."
    )
    if len(others):
        yield (
            f"On average each other search came within {number(others['mean_regret'].max(), 4)} of "
            f"its best validation {nn_notes.objective_name(results)}, and the slowest took a "
            f"median of {duration(others['median_seconds'].max())}."
        )


def _baseline_finding(results: NetworkResults) -> Iterator[str]:
    """A range and no winner, since to name the best would be to choose by test scores."""
    classic = results.baselines["auc"].dropna()
    networks = [record["winner"]["test"]["auc"] for record in results.medians.values()]
    if len(classic) and None not in networks:
        yield (
            f"The untuned classic classifiers have a test AUC of {_span(classic)}, and the tuned "
            f"networks {_span(networks)}."
        )
    if failed := int((results.baselines["status"] != OK).sum()):
        yield f"Tables IV and V lack {counted(failed, 'result')}."
