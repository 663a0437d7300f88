"""Finding the shipped studies, and what they say of an algorithm."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from tuneworth.core.errors import match_name
from tuneworth.evidence.records import Finding, Study
from tuneworth.store.records import read_record

FOLDER = Path(__file__).with_name("studies")
PAPER, PRACTICAL, CATBOOST, SEARCHES = NAMES = ("paper", "practical", "catboost", "searches")
_CLASS_STEMS = {"lightgbm": "lgbm", "xgboost": "xgb"}


class StudyFinding(NamedTuple):
    study: Study
    finding: Finding


@cache
def shipped_study(name: str) -> Study:
    return read_record(FOLDER / f"{name}.json", Study)


def scores_file(name: str) -> Path:
    """Some columns of the study's replicates.csv."""
    return FOLDER / f"{name}.csv"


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
