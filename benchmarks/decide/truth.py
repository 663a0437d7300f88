"""Find what tuning truly gains on the tables of cuts.yaml, and pack the scores into docs/results.

`cut` only writes the tables. `search` skips those that are packed or finished, takes the cheapest
first, and resumes within a table. `pack` adds the finished ones, and changes no row that is there.
"""

import argparse
import json
import sys
import traceback
import warnings
from pathlib import Path

import optuna
import pandas as pd

from cuts import FOR_LEARNING, JUDGED, Cut
from plain_search import METRICS, Problem, Search, metric_of, row_scores, run_search, standard_error

TRIALS = 200
PACKED = Path(__file__).parents[2] / "docs/results/decide"
TABLES, LEADERS = "truth_tables.csv", "truth_leaders.csv"


def leaders_of(cut: Cut, problem: Problem, search: Search) -> pd.DataFrame:
    """Every default, and every trial that took the lead. Gains are over the best default."""
    y, classes = problem.whole.y_scored, problem.whole.classes
    score, default = METRICS[metric_of(classes)], search.best_default.truth_output
    return pd.DataFrame(
        {
            "table": cut.name,
            "trial": model.trial,
            "algorithm": model.algorithm,
            "validation": model.validation,
            "truth": score(y, model.truth_output),
            "gain": score(y, model.truth_output) - score(y, default),
            "gain_se": standard_error(
                row_scores(y, model.truth_output, classes) - row_scores(y, default, classes)
            ),
            "cpu_seconds": round(model.cpu_seconds, 1),
            "params": json.dumps(model.params, separators=(",", ":")),
        }
        for model in search.models
    )


def summary_of(cut: Cut, problem: Problem, search: Search, leaders: pd.DataFrame) -> pd.DataFrame:
    row: dict[str, object] = {"table": cut.name, "family": cut.family, "checksum": cut.checksum}
    row |= {"rows": cut.rows, "truth_rows": len(problem.whole.scored)}
    row |= {"metric": metric_of(problem.whole.classes)}
    default, tuned = (
        among.loc[among["validation"].idxmax()] for among in (leaders.query("trial == 0"), leaders)
    )
    for name, model in (("default", default), ("tuned", tuned)):
        row |= {name: model["algorithm"]}
        row |= {f"{name}_{key}": model[key] for key in ("validation", "truth")}
    row |= {"gain": tuned["gain"], "gain_se": tuned["gain_se"]}
    row |= {"trials": search.trials, "pruned": search.pruned}
    return pd.DataFrame([row | {"cpu_seconds": round(search.cpu_seconds)}])


def find_truth(cut: Cut, folder: Path, trials: int = TRIALS) -> pd.DataFrame:
    problem = Problem.read(folder, cut.task)
    search = run_search(problem, trials, folder / f"search-{cut.checksum}.pickle")
    leaders = leaders_of(cut, problem, search)
    summary = summary_of(cut, problem, search, leaders)
    _write(leaders, folder / LEADERS)
    _write(summary, folder / TABLES)  # last, since it marks the table as finished
    return summary


def _write(frame: pd.DataFrame, path: Path) -> None:
    frame.round(6).to_csv(partial := path.with_suffix(".partial"), index=False)
    partial.replace(path)


def is_in(cut: Cut, folder: Path) -> bool:
    if not (folder / TABLES).exists():
        return False
    checksums = pd.read_csv(folder / TABLES, dtype=str).set_index("table")["checksum"]
    if checksums.get(cut.name, cut.checksum) != cut.checksum:
        sys.exit(f"{folder / TABLES} has scores of other rows under the name {cut.name}.")
    return cut.name in checksums


def pack(cuts: list[Cut], output: Path, packed: Path = PACKED) -> None:
    new = [cut for cut in cuts if is_in(cut, output / cut.name) and not is_in(cut, packed)]
    for name in (LEADERS, TABLES) if new else ():
        lines = (packed / name).read_text().splitlines() if (packed / name).exists() else []
        for cut in new:
            lines += (output / cut.name / name).read_text().splitlines()
        # The header stands once, and so does a row that an interrupted packing had added.
        (partial := packed / f"{name}.partial").write_text("\n".join(dict.fromkeys(lines)) + "\n")
        partial.replace(packed / name)
    print(f"Added {len(new)} tables to {packed / TABLES}.")


def rough_cost(cut: Cut, folder: Path) -> float:
    table = pd.read_csv(folder / "table.csv")
    classes = table["target"].nunique() if cut.task == "classification" else 0
    return float(cut.rows * table.shape[1] ** 0.5 * (classes if classes > 2 else 1))


def search_all(cuts: list[Cut], pmlb_cache: Path, output: Path) -> None:
    """A table that fails stays unfinished, and keeps no other from its turn."""
    warnings.simplefilter("ignore")  # a wide search meets many fits that do not converge
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    left = [cut for cut in cuts if not is_in(cut, PACKED) and not is_in(cut, output / cut.name)]
    failed = []
    for cut in sorted(left, key=lambda cut: rough_cost(cut, cut.write(pmlb_cache, output))):
        try:
            found = find_truth(cut, output / cut.name).iloc[0]
        except Exception:
            traceback.print_exc()
            failed.append(cut.name)
            print(f"{cut.name} failed", flush=True)
        else:
            gain = f"{found['gain']:+.4f} ± {found['gain_se']:.4f} in {found['metric']}"
            print(f"{cut.name}: {gain}, {found['cpu_seconds']} CPU s", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


def main() -> None:
    named = {cut.name: cut for cut in (*JUDGED, *FOR_LEARNING)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["cut", "search", "pack"])
    parser.add_argument("--output", type=Path, required=True, help="for the tables and the fits")
    parser.add_argument("--pmlb-cache", type=Path, default=Path("pmlb_cache"))
    parser.add_argument(
        "--tables", nargs="+", choices=named, metavar="NAME", help="by default the judged ones"
    )
    args = parser.parse_args()
    cuts = [named[name] for name in args.tables] if args.tables else JUDGED
    if args.action == "cut":
        for cut in cuts:
            print(cut.write(args.pmlb_cache, args.output))
    elif args.action == "search":
        search_all(cuts, args.pmlb_cache, args.output)
    else:
        pack(cuts, args.output)


if __name__ == "__main__":
    main()
