"""The workflow as Snakemake's users meet it: as a module of their own, and in its report."""

import os
import re
import subprocess
import zipfile

import pytest
import yaml

from fork_server import run_forked
from steps import until_gathered
from tuneworth.store.code_digests import drawing_digest
from workflow_runs import ROOT, Study, copy_workflow, jobs_in, tuning_only

pytestmark = pytest.mark.slow

CONFIG = tuning_only(["sklearn/iris"], ["MultinomialNB"], replicates=1)
GATHERED = "study/results/tuning/replicates.csv"


def manuals_example():
    page = (ROOT / "docs/snakemake.md").read_text(encoding="utf-8")
    return re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]


def snakemake(folder, *arguments, code=0):
    done = run_forked(
        ["-m", "snakemake", "--cores", "2", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT / "scripts")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == code, done.stdout[-4000:]
    return done


def users_workflow(folder, snakefile):
    (folder / "config.yaml").write_text(yaml.safe_dump({"samples": 3, "tuneworth": CONFIG}))
    (folder / "Snakefile").write_text(snakefile)
    return Study(folder, {"output_dir": "study/results"})


def test_the_manuals_module_keeps_to_its_prefix_and_is_forced_by_its_new_names(tmp_path):
    own_hook = '\nonstart:\n    print("the hook of the user")\n'
    study = users_workflow(tmp_path, manuals_example() + own_hook)
    assert "the hook of the user" in snakemake(tmp_path).stdout
    assert "MultinomialNB" in (tmp_path / "paper/table2.tex").read_text()
    assert not (tmp_path / "results").exists()
    assert not jobs_in(snakemake(tmp_path, "--dry-run"))

    before = study.records()
    snakemake(tmp_path, GATHERED, "--forcerun", "tuneworth_tune")
    assert [path.parts[-3] for path, _ in study.records().items() - before.items()] == ["bayesian"]


def test_rules_from_git_need_the_package_of_their_revision(tmp_path):
    # Unlike `github`, `gitfile` finds no included rules at the root of a repository.
    repository = copy_workflow(tmp_path / "repository/tuneworth").parent

    def commit():
        for command in (
            "init -q -b main",
            "add tuneworth/rules tuneworth/envs tuneworth/Snakefile",
            "commit -q -m a",
        ):
            author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
            subprocess.run(["git", *author, *command.split()], cwd=repository, check=True)

    commit()
    source = f'gitfile("{repository}", path="tuneworth/Snakefile", tag="main")'
    users_workflow(tmp_path, manuals_example().replace("tuneworth.SNAKEFILE", source))
    assert jobs_in(snakemake(tmp_path, GATHERED))["tuneworth_tune"] == 1
    with (repository / "tuneworth/rules/tuning.smk").open("a") as rules:
        rules.write("LATER = 1\n")
    commit()
    refused = snakemake(tmp_path, "--dry-run", code=1).stdout
    assert "rules/tuning.smk is not that of the installed tuneworth" in refused


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    odd = {"{{ 1 + }} *a* `b`_": {"source": "sklearn/iris"}}
    config = tuning_only(list(odd), ["MultinomialNB"]) | {"datasets": odd}
    study = until_gathered(Study(tmp_path_factory.mktemp("finished"), config))
    study.run()
    return study


def test_snakemakes_report_has_the_tables_and_figures_with_captions(finished):
    finished.run("--report", "report.zip")
    with zipfile.ZipFile(finished.folder / "report.zip") as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
        page = archive.read("report/report.html").decode()
    made = [*finished.results.glob("tables/*.csv"), *finished.results.glob("figures/*.png")]
    assert {file.name for file in made} <= names
    for words in ("Tuning study", "Figures", "Percent improvement from tuning", "{{ 1 + }} *a*"):
        assert words in page


def test_every_module_that_draws_reruns_some_step():
    drawing = ROOT.glob("scripts/tuneworth/*/sections/[!_]*.py")
    modules = [".".join(file.with_suffix("").parts[-4:]) for file in drawing]
    assert [name for name in modules if drawing_digest(name) == drawing_digest()] == []


def test_an_edit_to_a_label_reruns_its_figure_and_the_page(finished, tmp_path):
    edited = Study(finished.folder, finished.config, copy_workflow(tmp_path))
    assert not edited.planned(save=False)
    figures = tmp_path / "scripts/tuneworth/tuning/sections/paper_figures.py"
    figures.write_text(figures.read_text().replace('set_ylabel("Datasets")', 'set_ylabel("Count")'))
    assert edited.planned(save=False) == {"plot_tuning": 1, "build_report": 1, "all": 1}
