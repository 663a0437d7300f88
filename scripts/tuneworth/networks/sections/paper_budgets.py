"""This section replays the searches at the paper's budgets, beside the paper's own results."""

import statistics
from collections.abc import Iterator, Sequence

import pandas as pd

from tuneworth.core.wording import counted, listed, number
from tuneworth.networks.analysis.shipped_results import ShippedResults
from tuneworth.networks.records import NetworkResult
from tuneworth.networks.replays import PAPER_BUDGETS
from tuneworth.networks.sections.notes import TITLE, join_search_names, objective_name, search_name
from tuneworth.networks.settings import GRID
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Section, Table
from tuneworth.store.files import Row

COLUMNS = [
    "dataset", "search", "budget", "repeats", "chose_grids_network", "median_networks",
    "objective", "mean_test", "grid_test", "above_grid", "below_grid", "stopped",
    "published_accuracy", "published_auc",
]  # fmt: skip
# These are the test accuracy and AUC on Santander, from Table III of Alibrahim and Ludwig (2021).
PUBLISHED = {GRID: (0.8976, 0.792), "bayesian": (0.8959, 0.789), "genetic": (0.9059, 0.826)}
PUBLISHED_MAJORITY = 0.8995  # Always predicting “no” has this accuracy on Santander.
NOTE = (
    "Each repeat was replayed on the grid's scores. It ended at its budget, when it stalled, or "
    "when it found the grid's best network, since no later one could then be chosen. Networks is "
    "the median that a repeat had visited by then. Above and below compare test scores with the "
    "grid's. A stopped repeat ran out of time before any of those ends. It counts among the "
    "repeats, with the best network that it had found."
)


@report_section(
    position=22, rule="write_nn_tables", tables=["nn_paper_budgets"], only_with="is_evidence"
)
def compare_at_paper_budgets(all_results: Sequence[ShippedResults]) -> Section:
    """Compare the choices of the shipped long replays with the grid's, in a table and a finding."""
    frame = pd.DataFrame(
        [row for results in all_results for row in _rows(results)], columns=COLUMNS
    )
    cells = [
        [
            row.dataset,
            search_name(row.search),
            number(row.budget, 0),
            f"{row.chose_grids_network} of {row.repeats}",
            number(row.median_networks, 0),
            row.objective,
            number(row.mean_test, 4),
            number(row.grid_test, 4),
            f"{row.above_grid} / {row.below_grid}",
            f"{row.stopped} of {row.repeats}",
        ]
        for row in frame.itertuples()
    ]
    header = ["Dataset", "Search", "Budget", "Chose the grid's network", "Networks", "Score"]
    header += ["Mean on the test rows", "The grid's", "Above / below", "Stopped"]
    layout = Layout("The searches at the paper's budgets", header, cells, [NOTE])
    layouts = [layout, _beside_published(all_results)]
    table = Table("nn_paper_budgets", frame, layouts, shown=bool(cells))
    return Section(TITLE, list(budget_findings(frame)) if cells else [], [table])


def _beside_published(all_results: Sequence[ShippedResults]) -> Layout:
    """Lay out the paper's test scores on Santander above ours on each shipped grid."""
    rows = [["Santander, as published", *(_pair(*scores) for scores in PUBLISHED.values())]]
    for results in all_results:
        cells = []
        for search in PUBLISHED:
            tests = [network.test for network in _chosen_networks(results, search) if network.test]
            means = pd.DataFrame(map(dict, tests), columns=["accuracy", "auc"]).mean()
            cells.append(_pair(*means))
        rows.append([f"{results.name}, here", *cells])
    note = (
        "The paper has one run of each search, and ours are means over the repeats. The datasets "
        "differ, so compare only within a row. Always predicting the majority class has an "
        f"accuracy of {PUBLISHED_MAJORITY} on Santander."
    )
    title = "Test accuracy / AUC at the paper's budgets, in the paper and here"
    header = ["Dataset", *map(search_name, PUBLISHED)]
    return Layout(title, header, rows, [note], "published", in_csv=False)


def _pair(accuracy: float, auc: float) -> str:
    return f"{number(accuracy, 4)} / {number(auc)}"


def _chosen_networks(results: ShippedResults, search: str) -> list[NetworkResult]:
    """Return the network that each repeat of a search chose, with the paper's budget."""
    if search == GRID:
        return list(filter(None, [results.median_repeats[GRID].winner]))
    replays = results.replays.at_paper_budgets
    return [results.grid[replay.choice] for replay in replays if replay.search == search]


def _rows(results: ShippedResults) -> Iterator[Row]:
    """Yield a row for each search that was replayed on this dataset with the paper's budget."""
    objective = results.nn.objective
    grid_best = results.median_repeats[GRID].winner
    grid_score = getattr(grid_best.test, objective)
    for search, budget in PAPER_BUDGETS.items():
        replays = [replay for replay in results.replays.at_paper_budgets if replay.search == search]
        if not replays:
            continue
        chosen = _chosen_networks(results, search)
        test_scores = [getattr(network.test, objective) for network in chosen]
        yield {
            "dataset": results.name,
            "search": search,
            "budget": budget,
            "repeats": len(replays),
            "chose_grids_network": sum(network.params == grid_best.params for network in chosen),
            "median_networks": statistics.median(replay.networks for replay in replays),
            "objective": objective_name(results),
            "grid_test": grid_score,
            "mean_test": statistics.mean(test_scores),
            "above_grid": sum(score > grid_score for score in test_scores),
            "below_grid": sum(score < grid_score for score in test_scores),
            "stopped": sum(replay.is_stopped for replay in replays),
            "published_accuracy": PUBLISHED[search][0],
            "published_auc": PUBLISHED[search][1],
        }


def budget_findings(frame: pd.DataFrame) -> Iterator[str]:
    """Yield sentences on how often each search chose the grid's network, and on what that shows."""
    totals = frame.groupby("search").sum(numeric_only=True)
    agreements = listed(
        f"{join_search_names([row.Index])} in {row.chose_grids_network} of "
        f"{counted(row.repeats, 'repeat')}"
        + (f" ({row.stopped} stopped early for lack of time)" if row.stopped else "")
        for row in totals.itertuples()
    )
    budgets = listed(f"{budget:,}" for budget in PAPER_BUDGETS.values())
    yield (
        f"The paper's budgets of {budgets} networks cover most of its grid, and here a network has "
        "the same score in every search. So the searches tie by construction: the grid's best "
        f"network is chosen by {agreements}."
    )
    published = listed(
        f"{number(auc)} for {join_search_names([search])}" for search, (_, auc) in PUBLISHED.items()
    )
    yield (
        "That neither confirms nor refutes the paper's ranking. It reports one run of each search "
        f"on Santander, with a test AUC of {published}."
    )
