"""`tuning.hours`: what a budget buys."""

import itertools
from collections import Counter
from pathlib import Path

import pytest

from steps import until_gathered
from tuneworth.core.errors import UserError
from tuneworth.pipeline.plan import make_plan
from tuneworth.tuning.allocation import DatasetCost, replicates_by_priority
from workflow_runs import Study, tuning_only


def offer(name, seconds=1.0):
    return DatasetCost(name, family=name[0], task="regression", rows=100, seconds=seconds)


def planned(hours, **tuning):
    config = tuning_only(["pmlb/paper"], ["XGBClassifier", "LinearSVR"], replicates=30, trials=50)
    config["tuning"] |= {"hours": hours} | tuning
    return make_plan(config, [Path("unread")]).tuning


def test_at_equal_cost_families_come_before_datasets_and_those_before_replicates():
    order = [one.name for one in replicates_by_priority([*map(offer, ["a1", "a2", "b1", "c1"])], 2)]
    assert order[:4] == ["a1", "b1", "c1", "a2"] and set(order[4:6]) == {"b1", "c1"}
    assert Counter(order) == dict.fromkeys(["a1", "a2", "b1", "c1"], 2)


def test_a_family_that_costs_far_more_waits_for_cheap_replicates():
    order = [one.name for one in replicates_by_priority([offer("a1"), offer("b1", 100)], 5)]
    assert order.index("b1") == 4  # the fifth replicate narrows by 1/20, and the family by 6/100


def test_more_hours_only_add_and_the_jobs_keep_within_them():
    plans = {hours: planned(hours, max_rows=3000) for hours in (0.05, 0.3, 2)}
    for fewer, more in itertools.pairwise(plans.values()):
        assert Counter(fewer.replicates) < Counter(more.replicates)
        records = (
            {(work.folder, name) for work, name, _ in one.records()} for one in (fewer, more)
        )
        assert next(records) < next(records)
    config = tuning_only(["pmlb/paper"], ["XGBClassifier"], replicates=30, trials=50, hours=2)
    seconds = sum(job.seconds for job in make_plan(config, [Path("unread")]).jobs())
    assert 0.8 * 7200 < seconds < 7200


def test_a_budget_that_is_ample_changes_nothing_and_one_that_is_too_small_is_refused():
    ample, unlimited = planned(10_000, max_rows=50), planned(None, max_rows=50)
    assert (ample.replicates, ample.caveats()) == (unlimited.replicates, unlimited.caveats())
    with pytest.raises(UserError, match=r"even one replicate .* takes about 0\.00"):
        planned(0.0001)


@pytest.mark.slow
def test_the_workflow_runs_what_was_bought_and_says_what_it_speaks_for(tmp_path):
    datasets = ["sklearn/iris", "sklearn/wine", "sklearn/digits"]
    config = tuning_only(datasets, ["DecisionTreeClassifier"], replicates=3, hours=0.0036)
    study = until_gathered(Study(tmp_path, config))
    study.run()
    replicates = Counter(row["dataset"] for row in study.rows() if row["metric"] == "accuracy")
    assert replicates.keys() == {"sklearn/iris", "sklearn/wine"}
    assert {row["status"] for row in study.rows()} == {"ok"}
    assert not (study.results / "data/sklearn-digits").exists()
    said = " ".join((study.results / "details.txt").read_text().split())
    assert "cover 2 of the 3 datasets" in said and "of up to 178 rows" in said
