"""This module locates the shipped studies, and looks up their findings on an algorithm."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from tuneworth.core.errors import match_name
from tuneworth.core.extensions import SCRIPTS
from tuneworth.evidence.records import AlgorithmFinding, FinishedStudy
from tuneworth.store.records import read_record

# A wheel holds these files only once, beside its scripts.
FOLDER = SCRIPTS / "tuneworth/evidence/studies"
PAPER = "paper"
PRACTICAL = "practical"
CATBOOST = "catboost"
SEARCHES = "searches"
NAMES = (PAPER, PRACTICAL, CATBOOST, SEARCHES)
# The estimator classes of these libraries start with an abbreviation of the library's name.
_CLASS_STEMS = {"lightgbm": "lgbm", "xgboost": "xgb"}


class StudyFinding(NamedTuple):
    """A StudyFinding pairs the finding on one algorithm with the study that it comes from."""

    study: FinishedStudy
    finding: AlgorithmFinding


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


def all_evidence() -> list[StudyFinding]:
    """Return the findings of every shipped study."""
    studies = map(shipped_study, NAMES)
    return [StudyFinding(study, finding) for study in studies for finding in study.findings]


def evidence_on(name: str) -> list[StudyFinding]:
    """Return the shipped findings on an algorithm, or raise a UserError if there are none.

    `name` is an estimator's class name, or a name such as XGBoost that stands for both a classifier
    and a regressor.
    """
    if findings := evidence_on_both_tasks(name):
        return findings
    known = dict.fromkeys(entry.finding.algorithm for entry in all_evidence())
    algorithm = match_name(name, known, "algorithm")
    return [entry for entry in all_evidence() if entry.finding.algorithm == algorithm]


def evidence_on_both_tasks(name: str) -> list[StudyFinding]:
    """Return the findings on the classifier and the regressor of a name such as RandomForest."""
    normalised = name.strip().casefold()
    stem = _CLASS_STEMS.get(normalised, normalised)
    classes = {f"{stem}classifier", f"{stem}regressor"}
    return [entry for entry in all_evidence() if entry.finding.algorithm.casefold() in classes]
