"""The benchmark's figures, from its results.csv."""

import numpy as np
import pandas as pd

from tuneworth.decisions.analysis.intervals import WIDENING

MIN_GAIN = 0.01
LEAST_COVERAGE = 0.9
TIE = 1e-5  # scores this near are the same


def summarise(results: pd.DataFrame) -> str:
    large = results[results["rows"] >= 1000]
    lines = [
        f"{len(results)} tables from {results['dataset'].nunique()} families",
        f"A verdict, from 1,000 rows: {_share(large['tuned_verdict'] != 'undecided')}",
        f"A verdict, on all tables: {_share(results['tuned_verdict'] != 'undecided')}",
        f"Recommended: {results['recommended'].value_counts().to_dict()}",
        f"Wall time: {results['seconds'].min():.0f} to {results['seconds'].max():.0f} s",
        f"CPU time, median: {results['cpu_seconds'].median():.0f} s",
    ]
    for step in ("tuned", "blend"):
        true, verdict = results[f"{step}_true"], results[f"{step}_verdict"]
        wrong = (verdict.eq("tune") & (true < 0)) | (
            verdict.eq("keep defaults") & (true > 2 * MIN_GAIN)
        )
        lines.append(f"Wrong verdicts on {step}: {_share(wrong[verdict != 'undecided'])}")
    for step in ("tuned", "blend", "constant"):
        covers = results[f"{step}_true"].between(results[f"{step}_low"], results[f"{step}_high"])
        lines.append(f"Coverage of the gain of {step}: {_share(covers)}")
    if results["dataset"].nunique() > 1:
        lines.append(_held_out_coverage(results))
    for peer in results.columns.intersection(["flaml", "autogluon"]):
        both = results.dropna(subset=peer)
        lines += [
            f"Recommended, against {peer}: {_lead(both['true_score'] - both[peer])}",
            f"The blend, against {peer}: {_lead(both['blend_true_score'] - both[peer])}",
            f"CPU time of {peer}, median: {both[f'{peer}_cpu_seconds'].median():.0f} s",
        ]
    if "more_time_true" in results:
        lines.append(_more_time(results.dropna(subset="more_time_true")))
    return "\n".join(lines)


def _share(holds: pd.Series) -> str:
    return f"{holds.sum()} of {len(holds)} ({holds.mean():.0%})"


def _held_out_coverage(results: pd.DataFrame) -> str:
    """The widening was chosen on these tables, so judge each family by the others' choice."""
    by_family = results.set_index("dataset")
    needed = pd.concat(
        WIDENING
        * (by_family[f"{step}_true"] - by_family[f"{step}_value"]).abs()
        / (by_family[f"{step}_high"] - by_family[f"{step}_value"])
        for step in ("tuned", "blend")
    )

    def least_widening(errors: pd.Series) -> float:
        return float(np.ceil(10 * np.quantile(errors, LEAST_COVERAGE, method="inverted_cdf")) / 10)

    chosen = [least_widening(needed.drop(family)) for family in needed.index]
    return (
        f"The least widening that covers {LEAST_COVERAGE:.0%}: {least_widening(needed)}. Chosen "
        f"without each family, {min(chosen)} to {max(chosen)}, it covers {_share(needed <= chosen)}"
    )


def _lead(lead: pd.Series) -> str:
    return (
        f"better on {_share(lead > TIE)}, with {(lead.abs() <= TIE).sum()} ties. Median lead "
        f"{lead.median():+.4f}, least {lead.min():+.4f}"
    )


def _more_time(results: pd.DataFrame) -> str:
    true = results["more_time_true"]
    return (
        f"What eight times the time adds, on {len(results)} tables: the trend errs by "
        f"{(results['more_time_estimated'] - true).abs().mean():.4f} on average, and a guess of "
        f"nothing by {true.abs().mean():.4f}"
    )
