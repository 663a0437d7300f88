"""Learn what a longer search adds, and how wide intervals must be, on the tables for learning.

Each table's truth is given to `decide` as a test file, which chooses nothing. So for the first few
configurations, as for all, the folds give the estimate and the truth gives what it came to.
"""

import argparse
import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tuneworth.decisions.analysis.evidence import read_evidence

import tuneworth
from cuts import FEWEST_TRUTH_ROWS, FOR_LEARNING, Cut
from decided import Decided, first_configurations
from tuneworth.decisions.analysis import forecast
from tuneworth.decisions.analysis.comparison import Comparison
from tuneworth.decisions.records import Step

PACKED = Path(__file__).parents[2] / "docs/results/decide/forecast.csv"
MINUTES = 0.75
SHARES = [0.1, 0.3, 1]  # of the tuned configurations


def decide_with_truth(cut: Cut, pmlb_cache: Path, output: Path) -> Decided:
    folder = output / cut.name
    if not (folder / "results/report.html").exists():
        cut.write(pmlb_cache, output)
        table, truth = (pd.read_csv(folder / f"{name}.csv") for name in ("table", "truth"))
        options: dict[str, Any] = {"task": cut.task, "group": "none", "time": "none", "cores": 1}
        options["keep"] = "target"  # its values are what they seem, as the truth takes them
        with contextlib.redirect_stdout(io.StringIO()):
            test = truth[:FEWEST_TRUTH_ROWS]
            tuneworth.decide(table, "target", test=test, minutes=MINUTES, folder=folder, **options)
    return Decided.read(folder)


def gain_and_error(comparison: Comparison, step: Step) -> tuple[float, float]:
    """The standard error is that of the rows alone, before any widening."""
    before, after = comparison.scores[Step.BASELINE], comparison.scores[step]
    return after.overall - before.overall, comparison.judge.error_of_rows(before, after)


def outcomes(cut: Cut, decided: Decided) -> Iterator[dict[str, Any]]:
    whole, settings = read_evidence(decided.materials), decided.plan.shared.analysis
    for share in SHARES:
        evidence = first_configurations(whole, share)
        folds = Comparison(evidence.without_test_file(), settings)
        truth = Comparison(evidence, settings)
        row = {"table": cut.name, "share": share, "tuned": evidence.count_tuned()}
        row["baseline_score"] = folds.scores[Step.BASELINE].overall
        for step in (Step.TUNED, Step.BLEND):
            row[f"{step}_gain"], row[f"{step}_error"] = gain_and_error(folds, step)
            row[f"{step}_true"], row[f"{step}_noise"] = gain_and_error(truth, step)
        yield row | {"best_true": gain_and_error(truth, folds.best)[0]}


def summarise(rows: pd.DataFrame) -> str:
    """How the constants of forecast.py, and each widening, do on these tables."""
    early, whole = (rows[rows["share"] == share].set_index("table") for share in (0.1, 1))
    lines = []
    for step, law in (("best", forecast.MORE), ("tuned", forecast.MORE_FOR_ONE_MODEL)):
        added = whole[f"{step}_true"] - early[f"{step}_true"]
        foretold = law.fixed + law.for_each_error * early["blend_error"]
        lines.append(
            f"Ten times the search adds to {step}: a mean of {added.mean():+.4f} and a median of "
            f"{added.median():+.4f}, for a median forecast of {foretold.median():+.4f}"
        )
    bound = forecast.MORE_HIGH.fixed + forecast.MORE_HIGH.for_each_error * early["blend_error"]
    lines.append(
        f"The bound holds on {(whole['best_true'] - early['best_true'] <= bound).mean():.0%}"
    )
    for widening in (1, 1.2, 1.3, 1.4, 1.5):
        covered = [
            (rows[f"{step}_gain"] - rows[f"{step}_true"]).abs()
            <= 2 * np.hypot(widening * rows[f"{step}_error"], rows[f"{step}_noise"])
            for step in ("tuned", "blend")
        ]
        lines.append(f"A widening of {widening} covers {np.mean(covered):.0%}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    rows: list[dict[str, Any]] = []
    for cut in FOR_LEARNING:
        rows += outcomes(cut, decide_with_truth(cut, args.pmlb_cache, args.output.resolve()))
        pd.DataFrame(rows).to_csv(PACKED, index=False, float_format="%.6f")
    print(summarise(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
