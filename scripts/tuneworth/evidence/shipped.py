"""This module locates the shipped studies, and looks up their findings on an algorithm."""

from functools import cache
from pathlib import Path

from tuneworth.core.errors import match_name
from tuneworth.evidence.locations import FOLDER
from tuneworth.evidence.records import (
    AlgorithmFinding,
    BestModelFinding,
    FinishedStudy,
    ParameterEstimates,
    ShippedFindings,
)
from tuneworth.stats.table_sizes import SizeRange
from tuneworth.store.records import read_record

PAPER = "paper"
PRACTICAL = "practical"
CATBOOST = "catboost"
SEARCHES = "searches"
NAMES = (PAPER, PRACTICAL, CATBOOST, SEARCHES)  # The workflow ran these, each from a preset.
LONG = "long"  # This study has files of another form, which long_searches.py reads.
FINDINGS_FILE = FOLDER / "findings.json"
MIN_GAIN = 0.01  # The shipped verdicts use this minimum useful gain.
# The estimator classes of these libraries start with an abbreviation of the library's name.
_CLASS_STEMS = {"lightgbm": "lgbm", "xgboost": "xgb"}
_SVM_CLASSES = {"svc", "svr"}


@cache
def shipped_study(name: str) -> FinishedStudy:
    return read_record(study_file(name), FinishedStudy)


def study_file(name: str) -> Path:
    return FOLDER / f"{name}.json"


def scores_file(name: str) -> Path:
    """Return the path of the study's scores.

    The file has the columns of replicates.csv, and the fingerprints of each row's records.
    """
    return FOLDER / f"{name}.csv"


def estimates_folder(name: str) -> Path:
    """Return the folder that holds `tunability/` and `algorithms/` from a run of the study."""
    return FOLDER / name / "estimates"


@cache
def shipped_findings() -> ShippedFindings:
    """Return the findings that benchmarks/evidence/refresh.py computed from the shipped scores."""
    return read_record(FINDINGS_FILE, ShippedFindings)


def best_models_on(size: SizeRange, task: str) -> list[BestModelFinding]:
    """Return the findings on the best models of a task and size, with the largest sample first."""
    findings = [
        finding
        for finding in shipped_findings().best_models
        if (finding.task, finding.summary.size) == (task, size)
    ]
    return sorted(findings, key=lambda finding: -finding.summary.gain.families)


def gain_over_top_default(finding: AlgorithmFinding, size: SizeRange) -> tuple[str, float] | None:
    """Return the study's best default algorithm, and the tuned algorithm's gain over it.

    The result is None if the study has no other algorithms on the same splits.
    """
    for best in best_models_on(size, finding.task):
        if best.setup == finding.setup and finding.algorithm in best.gains_over_top_default:
            return best.top_default[0], best.gains_over_top_default[finding.algorithm]
    return None


def estimates_for(finding: AlgorithmFinding) -> ParameterEstimates | None:
    """Return the tunability and learned default that go with a finding, if its study has them."""
    if finding.study not in NAMES:
        return None
    return shipped_study(finding.study).estimates.get(finding.algorithm)


def evidence_on(name: str) -> list[AlgorithmFinding]:
    """Return the shipped findings on an algorithm, or raise a UserError if there are none.

    `name` is an estimator's class name, or a name such as XGBoost that stands for both a classifier
    and a regressor.
    """
    if findings := evidence_on_both_tasks(name):
        return findings
    findings = shipped_findings().algorithms
    known = dict.fromkeys(finding.algorithm for finding in findings)
    algorithm = match_name(name, known, "algorithm")
    return [finding for finding in findings if finding.algorithm == algorithm]


def evidence_on_both_tasks(name: str) -> list[AlgorithmFinding]:
    """Return the findings on the classifier and the regressor of a name such as RandomForest."""
    normalised = name.strip().casefold()
    stem = _CLASS_STEMS.get(normalised, normalised)
    classes = _SVM_CLASSES if stem == "svm" else {f"{stem}classifier", f"{stem}regressor"}
    findings = shipped_findings().algorithms
    return [finding for finding in findings if finding.algorithm.casefold() in classes]
