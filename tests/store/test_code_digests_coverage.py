"""The methods in a record's fingerprint cover all of our code that runs to make the record."""

import sys
from pathlib import Path

import pytest

from tuneworth.core.extensions import PACKAGE
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.store.code_digests import VersionedCode
from tuneworth.store.libraries import Environment
from tuneworth.tuning.train.loading import load_first_search
from tuneworth.tuning.train.replicate import run_replicate, score_configuration

STUDY = {
    "tuning": {
        "datasets": ["sklearn/wine"],
        "algorithms": ["RandomForestClassifier"],
        "searches": ["genetic"],
        "replicates": 1,
        "trials": 3,
        "folds": 2,
    },
    "algorithms": {"RandomForestClassifier": {"space": {"n_estimators": [2, 3, 4]}}},
    "nn": {"datasets": []},
    "decide": {"datasets": []},
}


@pytest.fixture
def planned_methods(tmp_path, monkeypatch):
    """A list that receives the methods of each plan that the test makes."""
    monkeypatch.chdir(tmp_path)
    methods: list[VersionedCode] = []
    describe_code = Environment.code

    def record_methods(self, given, libraries):
        methods.extend(given)
        return describe_code(self, given, libraries)

    monkeypatch.setattr(Environment, "code", record_methods)
    return methods


def statements_of(methods):
    return {statement for method in methods for statement in method.statements}


def test_every_function_that_a_replicate_calls_is_in_a_digest(planned_methods):
    plan = make_plan(STUDY).tuning
    for planned in plan.datasets.values():
        dataset, notes = prepare(planned)
        save_dataset(dataset, planned.folder, notes)
    dataset, settings = load_first_search(plan.comparisons[0])
    called = set()

    def trace(frame, event, _):
        called.add((frame.f_code.co_filename, frame.f_code.co_qualname.partition(".")[0]))

    sys.setprofile(trace)
    try:
        run_replicate(dataset, settings, 0)
        score_configuration(dataset, settings, {"n_estimators": 2}, 0)
    finally:
        sys.setprofile(None)
    ours = {
        (Path(file), name)
        for file, name in called
        if file.startswith(str(PACKAGE)) and name.isidentifier()
    }
    covered = {
        (statement.module.file, getattr(statement.node, "name", None))
        for statement in statements_of(planned_methods)
    }
    assert len(ours) > 30 and not ours - covered


@pytest.mark.parametrize(
    ("study", "constants", "tables"),
    [
        ("tuning", {"MAX_LEVELS"}, set()),
        ("nn", {"MAX_LEVELS"}, set()),
        ("decide", {"MAX_LEVELS", "RANDOM_TRIALS"}, {"portfolio.yaml"}),
    ],
)
def test_constants_and_tables_that_decide_results_are_in_a_digest(
    planned_methods, study, constants, tables
):
    config = {name: {"datasets": []} for name in ("tuning", "nn", "decide")}
    make_plan(config | {study: {"datasets": ["sklearn/breast_cancer"]}})
    # After an edit to a reader alone, records still count if the values read are the same.
    statements = statements_of(m for m in planned_methods if not m.name.startswith("reader"))
    assigned = {
        getattr(target, "id", None)
        for statement in statements
        for target in getattr(statement.node, "targets", [])
    }
    assert constants <= assigned
    assert tables <= {file.name for statement in statements for file in statement.data_files}
