"""Finding the shipped studies, and what they say of an algorithm."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from tuneworth.core.errors import match_name
from tuneworth.core.extensions import SCRIPTS
from tuneworth.evidence.records import AlgorithmFinding, FinishedStudy
from tuneworth.store.records import read_record

FOLDER = SCRIPTS / "tuneworth/evidence/studies"  # a wheel has one copy, beside its scripts
PAPER, PRACTICAL, CATBOOST, SEARCHES = NAMES = ("paper", "practical", "catboost", "searches")
_CLASS_STEMS = {"lightgbm": "lgbm", "xgboost": "xgb"}


class StudyFinding(NamedTuple):
    study: FinishedStudy
    finding: AlgorithmFinding


@cache
def shipped_study(name: str) -> FinishedStudy:
    return read_record(study_file(name), FinishedStudy)


def study_file(name: str) -> Path:
    return FOLDER / f"{name}.json"


def scores_file(name: str) -> Path:
    """The study's replicates.csv, with the fingerprints of each row's records."""
    return FOLDER / f"{name}.csv"


def estimates_folder(name: str) -> Path:
    """The folders tunability/ and algorithms/ of a run of the whole study."""
    return FOLDER / name / "estimates"


def all_evidence() -> list[StudyFinding]:
    studies = map(shipped_study, NAMES)
    return [StudyFinding(study, finding) for study in studies for finding in study.findings]


def evidence_on(name: str) -> list[StudyFinding]:
    """`name` is a class, or a library or algorithm that has one for each task, such as XGBoost."""
    if found := evidence_on_both_tasks(name):
        return found
    known = dict.fromkeys(one.finding.algorithm for one in all_evidence())
    algorithm = match_name(name, known, "algorithm")
    return [one for one in all_evidence() if one.finding.algorithm == algorithm]


def evidence_on_both_tasks(name: str) -> list[StudyFinding]:
    stem = _CLASS_STEMS.get(folded := name.strip().casefold(), folded)
    classes = {f"{stem}classifier", f"{stem}regressor"}
    return [one for one in all_evidence() if one.finding.algorithm.casefold() in classes]
