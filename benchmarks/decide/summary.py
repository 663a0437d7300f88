"""Print the benchmark's figures from the committed scores of `decide` and of the plain search."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[2] / "docs/results/decide"
MIN_GAIN, Z = 0.01, 1.96


def summarise(results: pd.DataFrame) -> str:
    large = results[results["rows"] >= 1000]
    lines = [
        f"{len(results)} tables from {results['family'].nunique()} families",
        f"Wall time: {_spread(results['seconds'], '.0f')} s",
        f"Configurations: {_spread(results['configurations'], '.0f')}",
        f"A verdict, from 1,000 rows: {_share(large['tuned_verdict'] != 'undecided')}",
        f"A verdict, on all tables: {_share(results['tuned_verdict'] != 'undecided')}",
        f"Recommended: {results['recommended'].value_counts().to_dict()}",
        f"The saved model's test gain: {_spread(results['saved_true'], '+.4f')}, a mean of "
        f"{results['saved_true'].mean():+.4f}. It loses on {_share(results['saved_true'] < 0)}",
        *(_intervals(results, step) for step in ("tuned", "blend")),
        f"Ensemble verdicts: {_verdicts(results, 'blend', results['blend_true'])}",
        f"Tuning verdicts, by our search: {_verdicts(results, 'tuned', results['tuned_true'])}",
    ]
    if (plain_search := FOLDER / "truth_tables.csv").exists():
        both = results.merge(pd.read_csv(plain_search), on="table")
        lines += [
            f"Tuning verdicts, by the plain search: {_verdicts(both, 'tuned', both['gain'])}",
            f"Beats that search's model: {_share(both['true_score'] > both['tuned_truth'])}",
        ]
    both = results.merge(pd.read_csv(FOLDER / "autogluon.csv"), on="table")
    lead = both["true_score"] - both["autogluon_truth"]
    lines.append(f"Beats AutoGluon: {_share(lead > 0)}. Difference: {_spread(lead, '+.4f')}")
    return "\n".join(lines)


def _share(holds: pd.Series) -> str:
    return f"{holds.sum()} of {len(holds)} ({holds.mean():.0%})"


def _spread(values: pd.Series, form: str) -> str:
    return f"{values.min():{form}} to {values.max():{form}}, median {values.median():{form}}"


def _intervals(results: pd.DataFrame, step: str) -> str:
    error = results[f"{step}_value"] - results[f"{step}_true"]
    margin = results[f"{step}_high"] - results[f"{step}_value"]
    covers = error.abs() <= np.hypot(margin, Z * results[f"{step}_noise"])
    return (
        f"The gain of {step}: a bias of {error.mean():+.4f}, a median margin of "
        f"{margin.median():.3f}, and an interval that, allowing for the test set's noise, "
        f"covers it on {_share(covers)}"
    )


def _verdicts(results: pd.DataFrame, step: str, test_gain: pd.Series) -> str:
    """Describe the verdicts. Regret is how far the test gain is on the wrong side of MIN_GAIN."""
    verdict, chance, pays = (
        results[f"{step}_verdict"],
        results[f"{step}_chance"],
        test_gain >= MIN_GAIN,
    )
    regret = ((MIN_GAIN - test_gain) * np.where(verdict == "tune", 1, -1)).clip(lower=0)
    regret = regret[verdict != "undecided"]
    return (
        f"a mean regret of {regret.mean():.4f}, above {MIN_GAIN} on {_share(regret > MIN_GAIN)}. "
        f"A mean chance of {chance.mean():.0%} where {pays.mean():.0%} paid, with a Brier score of "
        f"{((chance - pays) ** 2).mean():.3f}, and the base rate's is {pays.var(ddof=0):.3f}"
    )


if __name__ == "__main__":
    print(summarise(pd.read_csv(FOLDER / "results.csv")))
