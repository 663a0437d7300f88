"""The network study's plan follows the task and the user's model, without training anything."""

import pytest

from tuneworth.config.loading import DEFAULTS, read_config
from tuneworth.core.errors import UserError
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.plan import Plan, make_plan

OWN = {"model": "own_networks.sparse", "space": {"units": [4, 8]}}


def plan_of(folder, **nn):
    config = {"output_dir": str(folder), "tuning": {"datasets": []}, "nn": nn}
    return make_plan(config, over_local=False)


@pytest.mark.parametrize(
    ("nn", "message"),
    [
        ({"objective": "r2"}, "r2 is for regression"),
        (
            {"datasets": ["sklearn/diabetes"], "space": {"loss": ["bce"]}},
            "no loss for the regression",
        ),
        (OWN | {"model": "nowhere.build"}, "there is no module nowhere"),
    ],
)
def test_planning_refuses(tmp_path, nn, message):
    with pytest.raises(UserError, match=message):
        plan_of(tmp_path, **nn)


def test_a_model_has_only_the_space_that_is_given_with_it_or_after_it():
    config = load_config(read_config(DEFAULTS), {"nn": OWN}, {"nn": {"space": {"epochs": 3}}})
    assert config.nn.space.levels == {"epochs": [3], "units": [4, 8]}


def test_a_plan_with_a_model_is_read_back_whole(tmp_path):
    plan = plan_of(tmp_path, **OWN)
    assert Plan.model_validate(plan.as_json()).networks.settings.space.levels == {"units": [4, 8]}
    (job,) = plan.jobs("train_networks")
    assert type(job.spec).model_validate_json(job.spec.model_dump_json()).shards == job.spec.shards


def test_a_huge_space_is_planned_without_being_listed(tmp_path):
    space = {name: list(range(10)) for name in "abcdefghijkl"}
    plan = plan_of(tmp_path, **OWN | {"space": space}, searches=["random", "hyperband"])
    assert plan.progress()["network searches"].remaining == 10
    assert max(job.memory_mb for job in plan.jobs()) < 10_000
