"""Measure what a plain Optuna search gains on the test set of each table of cuts.yaml.

The action `cut` only writes the tables. `search` skips those that already have results, starts with
the cheapest, and resumes within a table. `pack` adds the finished ones to docs/results, and changes
no row that is already there.
"""

import argparse
import json
import sys
import traceback
import warnings
from pathlib import Path

import optuna
import pandas as pd

from cuts import DEVELOPMENT_TABLES, EVALUATION_TABLES, BenchmarkTable
from plain_search import METRICS, Problem, Search, metric_of, row_scores, run_search, standard_error

TRIALS = 200
RESULTS = Path(__file__).parents[2] / "docs/results/decide"
SUMMARY_FILE, INCUMBENTS_FILE = "truth_tables.csv", "truth_leaders.csv"


def incumbents_of(table: BenchmarkTable, problem: Problem, search: Search) -> pd.DataFrame:
    """Return a row for each default and each incumbent. Gains are over the best default."""
    y, classes = problem.whole.y_test, problem.whole.classes
    score, default = METRICS[metric_of(classes)], search.best_default.test_output
    return pd.DataFrame(
        {
            "table": table.name,
            "trial": model.trial,
            "algorithm": model.algorithm,
            "validation": model.validation,
            "truth": score(y, model.test_output),
            "gain": score(y, model.test_output) - score(y, default),
            "gain_se": standard_error(
                row_scores(y, model.test_output, classes) - row_scores(y, default, classes)
            ),
            "cpu_seconds": round(model.cpu_seconds, 1),
            "params": json.dumps(model.params, separators=(",", ":")),
        }
        for model in search.models
    )


def summary_of(
    table: BenchmarkTable, problem: Problem, search: Search, incumbents: pd.DataFrame
) -> pd.DataFrame:
    row: dict[str, object] = {
        "table": table.name,
        "family": table.family,
        "checksum": table.checksum,
    }
    row |= {"rows": table.rows, "truth_rows": len(problem.whole.X_test)}
    row |= {"metric": metric_of(problem.whole.classes)}
    default, tuned = (
        among.loc[among["validation"].idxmax()]
        for among in (incumbents.query("trial == 0"), incumbents)
    )
    for name, model in (("default", default), ("tuned", tuned)):
        row |= {name: model["algorithm"]}
        row |= {f"{name}_{key}": model[key] for key in ("validation", "truth")}
    row |= {"gain": tuned["gain"], "gain_se": tuned["gain_se"]}
    row |= {"trials": search.trials, "pruned": search.pruned}
    return pd.DataFrame([row | {"cpu_seconds": round(search.cpu_seconds)}])


def search_table(table: BenchmarkTable, folder: Path, trials: int = TRIALS) -> pd.DataFrame:
    problem = Problem.read(folder, table.task)
    search = run_search(problem, trials, folder / f"search-{table.checksum}.pickle")
    incumbents = incumbents_of(table, problem, search)
    summary = summary_of(table, problem, search, incumbents)
    _write(incumbents, folder / INCUMBENTS_FILE)
    # The summary is written last, since it marks the table as finished.
    _write(summary, folder / SUMMARY_FILE)
    return summary


def _write(frame: pd.DataFrame, path: Path) -> None:
    frame.round(6).to_csv(partial := path.with_suffix(".partial"), index=False)
    partial.replace(path)


def has_results(table: BenchmarkTable, folder: Path) -> bool:
    if not (folder / SUMMARY_FILE).exists():
        return False
    checksums = pd.read_csv(folder / SUMMARY_FILE, dtype=str).set_index("table")["checksum"]
    if checksums.get(table.name, table.checksum) != table.checksum:
        sys.exit(f"{folder / SUMMARY_FILE} has scores of other rows under the name {table.name}.")
    return table.name in checksums


def pack(tables: list[BenchmarkTable], output: Path, results: Path = RESULTS) -> None:
    new = [
        table
        for table in tables
        if has_results(table, output / table.name) and not has_results(table, results)
    ]
    for name in (INCUMBENTS_FILE, SUMMARY_FILE) if new else ():
        lines = (results / name).read_text().splitlines() if (results / name).exists() else []
        for table in new:
            lines += (output / table.name / name).read_text().splitlines()
        # Repeated lines are dropped: the headers, and any rows that an interrupted run has added.
        (partial := results / f"{name}.partial").write_text("\n".join(dict.fromkeys(lines)) + "\n")
        partial.replace(results / name)
    print(f"Added {len(new)} tables to {results / SUMMARY_FILE}.")


def rough_cost(table: BenchmarkTable, folder: Path) -> float:
    frame = pd.read_csv(folder / "table.csv")
    classes = frame["target"].nunique() if table.task == "classification" else 0
    return float(table.rows * frame.shape[1] ** 0.5 * (classes if classes > 2 else 1))


def search_all(tables: list[BenchmarkTable], pmlb_cache: Path, output: Path) -> None:
    """Search every unfinished table. If one fails, the others are still searched."""
    warnings.simplefilter("ignore")  # Many fits of a wide search do not converge.
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    unfinished = [
        table
        for table in tables
        if not has_results(table, RESULTS) and not has_results(table, output / table.name)
    ]
    failed = []
    for table in sorted(
        unfinished, key=lambda table: rough_cost(table, table.write(pmlb_cache, output))
    ):
        try:
            summary = search_table(table, output / table.name).iloc[0]
        except Exception:
            traceback.print_exc()
            failed.append(table.name)
            print(f"{table.name} failed", flush=True)
        else:
            gain = f"{summary['gain']:+.4f} ± {summary['gain_se']:.4f} in {summary['metric']}"
            print(f"{table.name}: {gain}, {summary['cpu_seconds']} CPU s", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


def main() -> None:
    named = {table.name: table for table in (*EVALUATION_TABLES, *DEVELOPMENT_TABLES)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["cut", "search", "pack"])
    parser.add_argument(
        "--output", type=Path, required=True, help="a folder for the tables and searches"
    )
    parser.add_argument("--pmlb-cache", type=Path, default=Path("pmlb_cache"))
    parser.add_argument(
        "--tables", nargs="+", choices=named, metavar="NAME", help="default: the evaluation tables"
    )
    args = parser.parse_args()
    tables = [named[name] for name in args.tables] if args.tables else EVALUATION_TABLES
    if args.action == "cut":
        for table in tables:
            print(table.write(args.pmlb_cache, args.output))
    elif args.action == "search":
        search_all(tables, args.pmlb_cache, args.output)
    else:
        pack(tables, args.output)


if __name__ == "__main__":
    main()
