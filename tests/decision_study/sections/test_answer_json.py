"""Real answers follow the published schema, and their numbers are those of the predictions."""

import json

import jsonschema
import numpy as np
import pytest
from sklearn.metrics import r2_score

from decision_problems import ridge
from decision_runs import customers, decide_quickly, drifting, features, held_out, linear
from tuneworth.decision_study.sections.answer_json import answer_schema
from workflow_runs import ROOT

SCHEMA = ROOT / "docs/answer.schema.json"


def validated(values):
    """Return an answer after a round trip through strict JSON, and a check against the schema."""
    values = json.loads(json.dumps(values, allow_nan=False))
    jsonschema.validate(values, json.loads(SCHEMA.read_text("utf-8")))
    return values


def test_the_published_schema_is_up_to_date():
    """To renew the file, run this module with Python."""
    assert json.loads(SCHEMA.read_text("utf-8")) == answer_schema()
    jsonschema.Draft202012Validator.check_schema(answer_schema())


def noise(classes, seed=0):
    X, rng = features(120, seed=seed)
    return X.assign(y=rng.choice(classes, 120))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (customers(200), {"costs": {"fp": 1, "fn": 5}, "trials": 2}),
        (noise(["a", "b", "c"]), {}),
        (noise([False, True]), {"test": noise([False, True], seed=1)}),
        (drifting(400), {"time": "date", "metric": "mae"}),
    ],
    ids=["costs", "three classes of noise", "test set", "time"],
)
def test_an_answer_follows_the_schema(frame, options):
    answer = decide_quickly(frame, **options)
    values = validated(answer.to_dict())
    assert values["tuning"]["verdict"] == answer.verdict and values["files"] is None
    assert all(line in " ".join(answer.text.split()) for line in values["summary"].values())
    assert {entry["label"] for entry in values["model"]["classes"]} <= set(frame["y"])


@pytest.mark.slow
def test_the_numbers_are_those_of_the_predictions_and_the_schema_refuses_others():
    answer = decide_quickly(linear(), baseline=ridge(300), trials=3)
    values = validated(answer.to_dict())
    before, after, saved = (
        r2_score(*(held_out(answer, step)[name] for name in ("truth", "prediction")))
        for step in ("baseline", "baseline_tuned", values["model"]["step"])
    )
    assert values["baseline"]["tuning"]["gain"]["value"] == pytest.approx(after - before)
    assert values["model"]["score"]["value"] == pytest.approx(saved)
    assert np.isclose(sum(member["weight"] for member in values["model"]["members"]), 1)
    for wrong in (values | {"next_step": "carry on"}, {"format": 1}):
        with pytest.raises(jsonschema.ValidationError):
            validated(wrong)


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(answer_schema(), indent=2, ensure_ascii=False) + "\n", "utf-8")
