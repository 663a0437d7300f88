"""This section tests whether the paper's ranking of the searches holds at the paper's budgets."""

import statistics
from collections.abc import Iterator, Sequence

import pandas as pd

from tuneworth.core.wording import counted, listed, number
from tuneworth.networks.analysis.shipped_results import ShippedResults
from tuneworth.networks.replays import PAPER_BUDGETS
from tuneworth.networks.sections.notes import TITLE, join_search_names, objective_name, search_name
from tuneworth.networks.settings import GRID
from tuneworth.report.declarations import report_section
from tuneworth.report.layout import Layout
from tuneworth.report.section import Section, Table
from tuneworth.store.files import Row

COLUMNS = [
    "dataset", "search", "budget", "repeats", "chose_grids_network", "median_networks",
    "objective", "mean_test", "grid_test", "above_grid", "below_grid",
]  # fmt: skip
NOTE = (
    "Each repeat was replayed on the grid's scores. It ended at its budget, when it stalled, or "
    "when it found the grid's best network, since no later one could then be chosen. Networks is "
    "the median that a repeat had visited by then. Above and below compare test scores with the "
    "grid's."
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
        ]
        for row in frame.itertuples()
    ]
    header = ["Dataset", "Search", "Budget", "Chose the grid's network", "Networks", "Score"]
    header += ["Mean on the test rows", "The grid's", "Above / below"]
    layout = Layout("The searches at the paper's budgets", header, cells, [NOTE])
    table = Table("nn_paper_budgets", frame, [layout], shown=bool(cells))
    return Section(TITLE, [_finding(frame)] if cells else [], [table])


def _rows(results: ShippedResults) -> Iterator[Row]:
    """Yield a row for each search that was replayed on this dataset with the paper's budget."""
    objective = results.nn.objective
    grid_best = results.median_repeats[GRID].winner
    grid_score = getattr(grid_best.test, objective)
    for search, budget in PAPER_BUDGETS.items():
        replays = [replay for replay in results.replays.at_paper_budgets if replay.search == search]
        if not replays:
            continue
        chosen = [results.grid[replay.choice] for replay in replays]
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
        }


def _finding(frame: pd.DataFrame) -> str:
    """Say how often each search chose the grid's network, and whether genetic search won."""
    totals = frame.groupby("search").sum(numeric_only=True)
    agreements = listed(
        f"{join_search_names([row.Index])} in {row.chose_grids_network} of "
        f"{counted(row.repeats, 'repeat')}"
        for row in totals.itertuples()
    )
    sentence = f"At the paper's own budgets, the grid's own best network is chosen by {agreements}."
    if "genetic" not in totals.index:
        return sentence
    genetic = totals.loc["genetic"]
    appears = "appears" if genetic["above_grid"] > genetic["repeats"] / 2 else "does not appear"
    return (
        f"{sentence} Genetic search has a test score above the grid's in "
        f"{genetic['above_grid']:.0f}, and below it in {genetic['below_grid']:.0f}. So the "
        f"paper's ranking, with genetic search first, {appears}."
    )
