"""A run refuses to overwrite a file that tuneworth did not make."""

from pathlib import Path

import pytest

from decided_folder import QUICKLY, table
from tuneworth.cli import main
from workflow_runs import Study, tuning_only

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["report.html", "config.yaml", "tables/decision.csv"])
def test_a_file_of_the_users_among_the_results_stops_a_first_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(5).to_csv("data.csv", index=False)
    Path("results/tables").mkdir(parents=True)
    Path("results/workflow/rules").mkdir(parents=True)  # The folder is a Snakemake project.
    (mine := Path("results", name)).write_text("mine")
    with pytest.raises(SystemExit, match=f"would overwrite results/{name}, which tuneworth"):
        main(["decide", "data.csv", *QUICKLY])
    assert mine.read_text() == "mine" and not Path("config.yaml").exists()


def test_a_page_of_the_users_stops_a_later_run_of_the_workflow_too(decided):
    Path("results/report.html").write_text("mine")
    done = Study(Path.cwd(), tuning_only(["sklearn/iris"], ["MultinomialNB"])).run(check=False)
    assert "would overwrite results/report.html" in done.stdout
    assert Path("results/report.html").read_text() == "mine"


def test_a_config_that_an_earlier_run_spared_is_spared_from_another_folder(decided):
    Path("results/config.yaml").rename("results/config.merged.yaml")
    Path("results/config.yaml").write_text("mine")
    main(["decide", "north/data.csv", *QUICKLY, "--seed", "1"])
    assert Path("results/config.yaml").read_text() == "mine"
