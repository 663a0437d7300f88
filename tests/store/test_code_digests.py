"""Which edits to the package change which records' fingerprints."""

import os
import subprocess
import sys

import pytest

from workflow_runs import copy_workflow

pytestmark = pytest.mark.slow

PROGRAM = """
from tuneworth.pipeline.plan import make_plan
plan = make_plan({"tuning": {"searches": ["bayesian", "genetic"]}})
for work, _, _ in (record for study in plan.studies for record in study.records()):
    print(work.folder)
"""


def folders(root):
    env = os.environ | {"PYTHONPATH": str(root / "scripts")}
    return set(
        subprocess.check_output(
            [sys.executable, "-c", PROGRAM], env=env, cwd=root, text=True
        ).split()
    )


@pytest.fixture(scope="module")
def unedited(tmp_path_factory):
    return folders(copy_workflow(tmp_path_factory.mktemp("unedited")))


@pytest.mark.parametrize(
    ("file", "old", "new", "affected"),
    [
        ("networks/train/split_data.py", "or more data", "or add rows", None),
        ("search/methods/annealing.py", "", "def propose(): ...", None),
        ("models/adapters/catboost.py", "", "def translate(): ...", None),
        ("data/splitters/region.py", "", "import numpy", None),
        ("search/methods/genetic.py", "indpb=0.5", "indpb=0.4", "/genetic/"),
        ("models/adapters/random_forest.py", '"sqrt"', '"log2"', "/RandomForest"),
        ("metrics/metrics.yaml", "label: Accuracy,", "label: Accuracy, lower: true,", "-wine/"),
        ("metrics/metrics.yaml", "label: Accuracy,", "label: Hit rate,", None),
    ],
)
def test_an_edit_moves_only_the_records_that_it_can_affect(
    tmp_path, unedited, file, old, new, affected
):
    path = copy_workflow(tmp_path) / "scripts/tuneworth" / file
    text = path.read_text() if path.exists() else ""
    assert old in text
    path.write_text(text.replace(old, new))
    expected = {folder for folder in unedited if affected and affected in folder}
    assert unedited - folders(tmp_path) == expected and bool(expected) == bool(affected)
