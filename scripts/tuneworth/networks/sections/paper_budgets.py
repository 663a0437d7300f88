"""Whether the paper's ranking of the searches appears at the paper's own budgets."""

import statistics
from collections.abc import Iterator, Sequence

import pandas as pd

from tuneworth.core.wording import counted, listed, number
from tuneworth.networks.analysis.shipped_results import ShippedResults
from tuneworth.networks.replays import PAPER_BUDGETS
from tuneworth.networks.sections.notes import TITLE, objective_name, search_name, searches_named
from tuneworth.networks.settings import GRID
from tuneworth.report.declarations import Makes
from tuneworth.report.layout import Layout
from tuneworth.report.section import Section, Table
from tuneworth.store.files import Row

COLUMNS = [
    *("dataset", "search", "budget", "repeats", "chose_grids_network", "median_networks"),
    *("objective", "mean_test", "grid_test", "above_grid", "below_grid"),
]
NOTE = (
    "Each repeat was replayed on the grid's scores. It ended at its budget, when it stalled, or "
    "when it met the grid's best network, since no later one could then be chosen. Networks is the "
    "median that a repeat had visited by then. Above and below compare test scores with the grid's."
)


@Makes(position=22, rule="write_nn_tables", tables=["nn_paper_budgets"], only_with="is_evidence")
def compare_at_paper_budgets(studies: Sequence[ShippedResults]) -> Section:
    tidy = pd.DataFrame([row for one in studies for row in _rows(one)], columns=COLUMNS)
    cells = [
        [
            *(row.dataset, search_name(row.search), number(row.budget, 0)),
            f"{row.chose_grids_network} of {row.repeats}",
            *(number(row.median_networks, 0), row.objective, number(row.mean_test, 4)),
            *(number(row.grid_test, 4), f"{row.above_grid} / {row.below_grid}"),
        ]
        for row in tidy.itertuples()
    ]
    header = ["Dataset", "Search", "Budget", "Chose the grid's network", "Networks", "Score"]
    header += ["Mean on the test rows", "The grid's", "Above / below"]
    layout = Layout("The searches at the paper's budgets", header, cells, [NOTE])
    table = Table("nn_paper_budgets", tidy, [layout], shown=bool(cells))
    return Section(TITLE, [_finding(tidy)] if cells else [], [table])


def _rows(results: ShippedResults) -> Iterator[Row]:
    objective, best = results.nn.objective, results.medians[GRID].winner
    of_grid = getattr(best.test, objective)
    for search, budget in PAPER_BUDGETS.items():
        if runs := [one for one in results.replays.at_paper_budgets if one.search == search]:
            chosen = [results.grid[one.choice] for one in runs]
            tests = [getattr(one.test, objective) for one in chosen]
            yield {
                **{"dataset": results.name, "search": search, "budget": budget},
                "repeats": len(runs),
                "chose_grids_network": sum(one.params == best.params for one in chosen),
                "median_networks": statistics.median(one.networks for one in runs),
                **{"objective": objective_name(results), "grid_test": of_grid},
                "mean_test": statistics.mean(tests),
                "above_grid": sum(test > of_grid for test in tests),
                "below_grid": sum(test < of_grid for test in tests),
            }


def _finding(tidy: pd.DataFrame) -> str:
    totals = tidy.groupby("search").sum(numeric_only=True)
    same = listed(
        f"{searches_named([row.Index])} in {row.chose_grids_network} of "
        f"{counted(row.repeats, 'repeat')}"
        for row in totals.itertuples()
    )
    said = f"At the paper's own budgets, the grid's very network is chosen by {same}."
    if "genetic" not in totals.index:
        return said
    genetic = totals.loc["genetic"]
    appears = "appears" if genetic["above_grid"] > genetic["repeats"] / 2 else "does not appear"
    return (
        f"{said} Genetic search tests above the grid in {genetic['above_grid']:.0f}, and below it "
        f"in {genetic['below_grid']:.0f}. So the paper's ranking, with genetic search first, "
        f"{appears}."
    )
