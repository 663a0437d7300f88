"""The benchmark's figures, from its results.csv."""

import pandas as pd

MIN_GAIN = 0.01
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
