"""The shipped findings follow from the scores, and every place that quotes them agrees."""

import subprocess
import sys
from functools import cache

import pandas as pd
import pytest
from scipy import stats

from synthetic import tidy
from tuneworth.cli import main
from tuneworth.evidence import load_scores, shipped
from tuneworth.pipeline.evidence_plans import plan_of_study
from tuneworth.stats.table_sizes import HEADLINE_SIZE
from tuneworth.tuning.analysis.gather import gather_tuning
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.sections.best_models import advise_best_models
from tuneworth.tuning.sections.sizes import advise_by_size
from workflow_runs import ROOT

FINDINGS = shipped.shipped_findings()
OUTDATED = "Run benchmarks/evidence/refresh.py."


@cache
def scores(study):
    """Return a study's scores with gains and sizes, computed here without the package's help."""
    rows = load_scores(study).query("status == 'ok'")
    if study != shipped.LONG:
        rows = rows.query("metric in ['accuracy', 'r2']")
    is_error = rows["metric"].isin(["rmse", "mae", "log_loss"])
    difference = rows["tuned"].clip(0) - rows["default"].clip(0)
    gain = difference.mask(is_error, (1 - rows["tuned"] / rows["default"]).clip(-1))
    return rows.assign(gain=gain, rows=rows["n_train"] + rows["n_test"] * (study != shipped.LONG))


def of_size(rows, size):
    return rows[rows["rows"].between(size.fewest_rows, size.most_rows or float("inf"))]


def by_family(rows):
    return rows.groupby(["family", "dataset"])["gain"].mean().groupby("family").mean()


def trimmed(gains):
    return gains.sort_values().iloc[1:-1].mean()


def all_summaries():
    """Yield each shipped summary of an algorithm, with the gains of its families."""
    for finding in FINDINGS.algorithms:
        own = scores(finding.study).query("algorithm == @finding.algorithm")
        for summary in finding.summaries:
            yield finding, summary, by_family(of_size(own, summary.size))


def best_model_gains(finding):
    """Return the families' gains of the best tuned model over the best default model."""
    rows = of_size(scores(finding.setup.spaces), finding.summary.size).query(
        "task == @finding.task"
    )
    means = rows.groupby(["family", "dataset", "algorithm"]).mean(numeric_only=True)
    gains = {}
    for key, own in means.groupby(["family", "dataset"]):
        on_dataset = rows[rows["dataset"] == key[1]]
        default, tuned = (
            on_dataset.loc[on_dataset["algorithm"] == own[f"{arm}_validation"].idxmax()[2], arm]
            for arm in ("default", "tuned")
        )
        gains[key] = tuned.clip(0).mean() - default.clip(0).mean()
    return pd.Series(gains).groupby(level=0).mean()


def test_no_shipped_verdict_depends_on_one_family():
    cases = [(summary, gains) for _, summary, gains in all_summaries()]
    cases += [(finding.summary, best_model_gains(finding)) for finding in FINDINGS.best_models]
    assert {summary.verdict for summary, _ in cases} == {"tune", "keep defaults", "undecided"}
    for summary, gains in cases:
        for others in map(gains.drop, gains.index):
            if summary.verdict == "tune":
                assert min(others.mean(), trimmed(others)) >= 0.01
            elif summary.verdict == "keep defaults":
                assert trimmed(others) < 0.01


def test_each_finding_follows_from_the_scores():
    for study in ("paper", "practical", "catboost", "long"):
        found = {finding.algorithm for finding in FINDINGS.algorithms if finding.study == study}
        assert found == set(scores(study)["algorithm"]), OUTDATED
    for finding, summary, gains in all_summaries():
        expected = [len(gains), gains.mean(), gains.median()]
        expected.append(trimmed(gains) if len(gains) >= 5 else gains.mean())
        found = [summary.gain.families, summary.mean, summary.median, summary.gain.value]
        assert found == pytest.approx(expected, abs=1e-6), (finding.algorithm, OUTDATED)


def test_the_gain_of_the_best_models_follows_from_the_scores():
    for finding in FINDINGS.best_models:
        if len(gains := best_model_gains(finding)) >= 5:
            expected = stats.trim_mean(gains, 1.5 / len(gains))
            assert finding.summary.gain.value == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
def test_the_readme_and_the_results_are_what_the_scores_give():
    command = [sys.executable, ROOT / "benchmarks/evidence/refresh.py", "--check"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
def test_the_report_agrees_with_the_command_and_the_results(tmp_path, capsys):
    plan = plan_of_study(shipped.shipped_study(shipped.PAPER), tmp_path).tuning
    gather_tuning(plan)
    results = TuningResults(plan)
    assert main(["evidence"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    page = (ROOT / "docs/results.md").read_text("utf-8")

    instructions = advise_best_models(results).instructions
    assert len(instructions) == 2
    for instruction in instructions:
        for sentence in [instruction.heading, *instruction.sentences]:
            assert sentence in printed and sentence in page

    main_metrics = "metric in ['accuracy', 'r2']"
    headlines = results.verdicts.query(main_metrics).set_index("algorithm")
    by_size = tidy(advise_by_size(results), "verdict_by_size").query(main_metrics)
    by_size = by_size.set_index(["algorithm", "fewest_rows"])
    for finding in (one for one in FINDINGS.algorithms if one.study == shipped.PAPER):
        for summary in finding.summaries:
            if summary.size == HEADLINE_SIZE:
                row = headlines.loc[finding.algorithm]
                assert f"{finding.algorithm} {row['verdict']} {summary.gain.as_gain()}" in printed
                assert f"{finding.algorithm} | `paper` | {row['verdict']} |" in page
            else:
                row = by_size.loc[finding.algorithm, summary.size.fewest_rows]
            assert row["verdict"] == summary.verdict
            assert row["gain"] == pytest.approx(summary.gain.value, abs=1e-6)
