"""An edit to the user's code makes its stored trials outdated."""

import subprocess
import sys

import pytest
from sklearn import metrics

from decision_runs import (
    PlannedDecision,
    features,
    yes_or_no,
)
from tuneworth.decisions.records import Step
from workflow_runs import Study

pytestmark = pytest.mark.slow


SCORER = """
from sklearn.metrics import make_scorer, mean_pinball_loss
high = make_scorer(mean_pinball_loss, greater_is_better=False, alpha={})
"""


def test_an_own_scorer_scores_and_an_edit_to_it_reruns_the_trials(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, rng = features(100)
    frame, folders = X.assign(y=X["x0"] + rng.exponential(size=100)), set()
    for alpha in (0.9, 0.25):
        (tmp_path / "pinball.py").write_text(SCORER.format(alpha))
        monkeypatch.delitem(sys.modules, "pinball", raising=False)
        made = PlannedDecision(
            tmp_path, frame, "regression", ["Linear"], trials=2, metric="pinball.high"
        )
        lines = made.predictions("tuned")
        loss = metrics.mean_pinball_loss(lines["truth"], lines["prediction"], alpha=alpha)
        assert made.decision.steps[Step.TUNED].score.value == pytest.approx(-loss)
        folders |= {path.parent for path, _ in made.plan.algorithms["t"][1].stored()}
    assert len(folders) == 2


def test_after_an_edit_to_a_saved_pipelines_module_predict_refuses_and_decide_refits(tmp_path):
    study = Study(tmp_path, {})
    yes_or_no().to_csv(tmp_path / "t.csv", index=False)
    (module := tmp_path / "picking.py").write_text("def pick(X): return X[['x0']]\n")
    save = (
        "import joblib, picking; from sklearn import linear_model, pipeline\n"
        "from sklearn.preprocessing import FunctionTransformer\n"
        "steps = FunctionTransformer(picking.pick), linear_model.LogisticRegression()\n"
        "joblib.dump(pipeline.make_pipeline(*steps), 'mine.joblib')"
    )
    subprocess.run([sys.executable, "-B", "-c", save], cwd=tmp_path, check=True)
    decide = "decide t.csv --target y --baseline mine.joblib --trials 1 --algorithms Linear"
    assert "Keep your " in study.tuneworth(*decide.split())
    module.write_text("def pick(X): return X[['x1', 'x2']]\n")
    said = study.tuneworth("predict", "t.csv", "-o", "out.csv", code=1)
    assert "the code of your module picking has changed" in said
    assert "Check your model" in study.tuneworth(*decide.split())
