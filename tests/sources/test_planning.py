"""A config's datasets are planned without being read, or refused with a reason."""

import os

import pytest
import yaml

from sample_tables import customers, plan, plan_entry
from tuneworth.core.errors import UserError
from workflow_runs import ROOT, Study


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tuning": ["pmlb/sonnar"]}, "Did you mean 'pmlb/sonar'"),
        ({"tuning": ["openml/61"]}, "needs its task"),
        ({"tuning": ["openml/iris"]}, "number"),
        ({"tuning": {"datasets": ["pmlb/paper"], "exclude": ["sonnar"]}}, "Did you mean 'sonar'"),
        ({"datasets": {"t": {"target": "y"}}}, "either `path`"),
        ({"datasets": {"t": {"path": "t.csv"}}}, "needs `target`"),
    ],
)
def test_planning_refuses(settings, message):
    with pytest.raises(UserError, match=message):
        plan(**settings)


def test_only_bytes_and_options_decide_the_prepared_folder(tmp_path):
    def folder(path, **options):
        entry = {"path": str(path), "target": "Churned", "task": "classification"}
        return plan_entry(entry | options).folder

    customers().to_csv(path := tmp_path / "a.csv")
    first = folder(path)
    os.utime(path := path.rename(tmp_path / "b.csv"), (0, 0))
    assert folder(path, help="ask Ada") == first != folder(path, stratify=True)
    path.write_bytes(path.read_bytes().replace(b"yes", b"YES", 1))
    assert folder(path) != first


@pytest.mark.slow
def test_missing_santander_stops_the_network_study_but_not_tuning(tmp_path):
    config = yaml.safe_load((ROOT / "presets/paper.yaml").read_bytes())
    config["tuning"] = {"datasets": ["sklearn/iris"], "algorithms": ["RidgeClassifier"]}
    study = Study(tmp_path, config)
    refused = study.run(check=False)
    assert refused.returncode and "Kaggle" in refused.stdout and "Traceback" not in refused.stdout
    assert study.planned("tuning")["prepare_dataset"] == 1
