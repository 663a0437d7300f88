"""Free text and categories with many levels are target encoded without leakage."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from decision_runs import PlannedDecision, features, rebuilt, without_tuneworth

pytestmark = pytest.mark.slow


WORDS = [f"w{number}" for number in range(60)]


def reports(rows, seed):
    """One word of nine decides the class. Some reports are blank."""
    rng = np.random.default_rng(seed)
    is_hit = rng.random(rows) < 0.3
    cues = np.where(is_hit, "Dent", "fine")
    texts = [" ".join(rng.permutation([*rng.choice(WORDS, 8), cue])) for cue in cues]
    frame = pd.DataFrame({"report": texts, "y": np.where(is_hit, "hit", "safe")})
    frame.loc[::25, "report"] = None
    return frame


@pytest.mark.filterwarnings("ignore:.*no value in any feature")
def test_a_table_of_nothing_but_text_is_decided_by_its_words(tmp_path, monkeypatch):
    made = PlannedDecision(tmp_path, reports(300, 0), "classification", ["Linear"], trials=1)
    new = reports(200, 1)
    chances = without_tuneworth(made.model_path, new, "predict_proba")[:, 0]
    assert roc_auc_score(new["y"] == "hit", chances) > 0.97
    assert chances == pytest.approx(made.model().predict_proba(new.rename(columns=str.upper))[:, 0])
    assert rebuilt(made, new, monkeypatch).tolist() == made.model().predict(new).tolist()
    assert made.decision.text.low > 0.3
    assert any(
        "gain in ROC AUC: the free text (in the best default), +0." in line for line in made.answer
    )
    stored = [*made.plan.datasets["t"].folder.iterdir(), *made.plan.folder("t").glob("*.json")]
    assert not any(b"Dent" in path.read_bytes() for path in stored)


def test_words_that_tell_nothing_give_no_gain(tmp_path):
    frame = reports(300, 0).assign(y=lambda rows: rows["y"].sample(frac=1, random_state=0).values)
    made = PlannedDecision(tmp_path, frame, "classification", ["Linear", "LightGBM"], trials=1)
    assert not made.decision.beats_constant


def test_a_category_with_a_thousand_levels_counts_in_full(tmp_path, monkeypatch):
    effects = np.random.default_rng(0).normal(size=1000)

    def sales(seed):
        X, rng = features(6000, 1, seed)
        item = rng.integers(0, 1000, len(X))
        y = effects[item] + X["x0"] + 0.3 * rng.normal(size=len(X))
        return X.assign(item=[f"i{n}" for n in item], y=y)

    made = PlannedDecision(
        tmp_path, sales(1), "regression", ["Linear"], entry={"group": "none"}, trials=1
    )
    new = sales(2)
    with pytest.warns(UserWarning, match="never saw"):
        predicted = made.model().predict(new)
        assert rebuilt(made, new, monkeypatch) == pytest.approx(predicted, abs=1e-4)
    score = made.decision.steps[made.decision.recommended].score
    assert r2_score(new["y"], predicted) > 0.8  # x0 alone explains half
    assert score.value == pytest.approx(r2_score(new["y"], predicted), abs=0.03)
    assert max(made.decision.importances, key=made.decision.importances.get) in ("item", "x0")
