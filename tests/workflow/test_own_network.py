"""The example of the user's own network runs as docs/own-network.md says."""

import re
import shutil

import pytest
import yaml

from network_runs import run, stored
from steps import plan_of
from tuneworth.config.loading import read_config
from workflow_runs import ROOT, Study, jobs_in

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "examples/own_network"
RUNS = "results/nn/runs.csv"


def example(folder):
    shutil.copy(EXAMPLE / "my_network.py", folder)
    return Study(folder, read_config(EXAMPLE / "config.yaml"))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = example(tmp_path_factory.mktemp("example"))
    study.run()
    return study


def test_the_example_compares_five_searches(finished):
    rows = finished.rows("tables/nn_comparison.csv")
    accuracies = {row["search"]: float(row["accuracy"]) for row in rows}
    assert accuracies.pop("majority class") < 0.11
    assert list(accuracies) == ["grid", "bayesian", "genetic", "random", "hyperband"]
    assert min(accuracies.values()) > 0.9
    assert "What pruning gains" in (finished.results / "report.html").read_text("utf-8")


def test_the_guide_shows_the_example_and_its_pruners_only_replay(finished):
    page = (ROOT / "docs/own-network.md").read_text("utf-8")
    code, config, pruners = re.findall(r"```(?:python|yaml)\n(.*?)```", page, re.DOTALL)
    assert (EXAMPLE / "my_network.py").read_text().endswith(code)
    assert yaml.safe_load(config) == finished.config
    searches = yaml.safe_load(pruners)["searches"]
    nn = finished.config["nn"] | {"searches": list(searches)}
    with plan_of(finished, searches=searches, nn=nn) as plan:
        before = stored(plan)
        assert sum(run(plan, "search_networks")) == 20 and stored(plan) == before


def test_a_second_run_gives_the_same_scores(finished, tmp_path):
    again = example(tmp_path)
    again.config["job_minutes"] = 0.3  # The networks then share their processes with others.
    again.run(RUNS)
    for table in ("nn/runs.csv", "nn/trials.csv"):
        assert again.scores(table) == finished.scores(table)


def test_an_edit_to_the_code_retrains_and_an_edit_to_a_comment_does_not(finished):
    module = finished.folder / "my_network.py"
    source = module.read_text()
    module.write_text(source + "# This is a comment.\n")
    assert not finished.planned()
    module.write_text(source.replace('"relu"', '"tanh"'))
    edited = finished.run("--dry-run")
    module.write_text(source)
    assert "train_networks" in jobs_in(edited) and "code of your estimator changed" in edited.stdout


def test_a_function_that_raises_is_named_before_any_network_is_trained(tmp_path):
    study = example(tmp_path)
    (tmp_path / "my_network.py").write_text("def build(*args, **kwargs):\n    return 1 / 0\n")
    study.save()
    printed = study.tuneworth("run", code=1)
    assert "my_network.build fails on sklearn/digits" in printed and "ZeroDivisionError" in printed
    assert not (study.results / "logs/train_networks").exists()
