"""The `set_params` call in the answer gives the model that was scored."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

import tuneworth
from decision_problems import ridge
from decision_runs import linear, without_tuneworth

pytestmark = pytest.mark.slow


def pasted(text, model):
    """The user's model, after the call that the answer gives."""
    (call,) = re.findall(r"To tune yours: (model\.set_params\(.*?\))\s+-", " ".join(text.split()))
    return eval(call, {"model": clone(model)})


def test_a_mistuned_pipeline_is_mended_by_the_call_that_the_answer_gives(tmp_path):
    frame, new = linear(), linear(2000, seed=1)
    answer = tuneworth.decide(
        frame, "y", baseline=ridge(2000), trials=6, folder=tmp_path, algorithms=["Linear"], cores=1
    )
    steps = answer.table.set_index("step")
    assert (
        "Tuning your model pays" in answer.text and "Ridge pipeline, with the tuned" in answer.text
    )
    assert "Switching to ours is not worth it" in " ".join(answer.text.split())
    assert answer.baseline_verdict == "tune"

    X, X_new = frame.drop(columns="y"), new.drop(columns="y")
    before, after = (
        one.fit(X, frame["y"]).predict(X_new)
        for one in (ridge(2000), pasted(answer.text, ridge(2000)))
    )
    true_gain = r2_score(new["y"], after) - r2_score(new["y"], before)
    assert steps.loc["baseline_tuned", "low"] < true_gain < steps.loc["baseline_tuned", "high"]
    assert answer.model.predict(X_new) == pytest.approx(after)
    (saved,) = tmp_path.glob("**/model.joblib")
    assert without_tuneworth(saved, X_new[:5]) == pytest.approx(after[:5])


def negations(rows, seed):
    """Only the order of two words tells the class."""
    rng = np.random.default_rng(seed)
    is_good, pairs = rng.random(rows) < 0.5, np.array(["not good but bad", "not bad but good"])
    texts = [f"{pairs[int(one)]} on day{rng.integers(999)}" for one in is_good]
    return pd.DataFrame({"text": texts, "x": rng.normal(size=rows), "y": is_good})


def test_a_given_space_reaches_the_preprocessing_and_earlier_steps_are_fitted_once_a_fold(tmp_path):
    def note_fit(frame, log=tmp_path / "fits"):
        with log.open("a") as file:
            print(len(frame), file=file)
        return frame

    words = make_column_transformer((TfidfVectorizer(), "text"))
    steps = {"note": FunctionTransformer(note_fit), "words": words, "lr": LogisticRegression()}
    model, frame = Pipeline(list(steps.items())), negations(200, 0)
    space = {
        "words__tfidfvectorizer__ngram_range": [(1, 2), (2, 2)],
        "lr__C": stats.loguniform(1, 9),
    }
    answer = tuneworth.decide(
        frame, "y", baseline=model, space=space, trials=5, algorithms=["ExtraTrees"], cores=1
    )
    new, mended = negations(300, 1), pasted(answer.text, model)
    # Each fold's 160 rows pass the first step for the user's own values, and once for four trials.
    assert (tmp_path / "fits").read_text().split().count("160") <= 5 + 5 + 3
    assert roc_auc_score(new["y"], mended.fit(frame, frame["y"]).predict_proba(new)[:, 1]) > 0.99
    assert answer.table.set_index("step").loc["baseline_tuned", "gain"] > 0.3
