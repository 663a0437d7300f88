"""Builds and installs the wheel, then follows docs/own-data.md and the notebook with it."""

import doctest
import re
import shlex
import sys
import sysconfig
import venv
from pathlib import Path

import nbformat
import pytest

from installs import build_wheel, call, check_that_networks_are_refused
from workflow_runs import ROOT, Study

pytestmark = pytest.mark.slow

NOT_BORROWED = ("tuneworth", "tensorflow", "keras", "imblearn", "imbalanced_learn")
RUN_NOTEBOOK = """
import nbclient, nbformat
nbformat.write(nbclient.execute(nbformat.read("a.ipynb", as_version=4)), "a.ipynb")
"""
CHECK_NOTEBOOK = """
assert "my env" in tuneworth.__file__ and answer.verdict == "tune"
truth = orders["late"][5000:]

def cost(predicted):
    return truth[predicted != truth].map({"no": 1, "yes": 5}).sum()

assert cost(predictions["late"]) < 0.7 * cost(mine.fit(past, past["late"]).predict(new))
"""


def install_wheel(folder):
    """Return the `bin` of a new environment with the wheel, but without the extra `networks`.

    The other libraries are borrowed from this environment, through symbolic links.
    """
    venv.create(home := folder / "my env", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    call(*pip, "install", "--no-deps", "--no-index", build_wheel(folder), cwd=folder)
    (borrowed := folder / "site-packages").mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.startswith(NOT_BORROWED):
            (borrowed / entry.name).symlink_to(entry)
    # The .pth files among the libraries, which name the checkout, are not read this way.
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "libraries.pth").write_text(str(borrowed))
    return home / "bin"


def follow(page, programs, folder):
    """Save each block that is headed by a file name, and type each command of a console block."""
    transcript = ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language != "console":
            (folder / block.split()[1]).write_text(block, encoding="utf-8")
            continue
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            program, *arguments = shlex.split(command)
            said = call(programs / program, *arguments, cwd=folder)
            assert doctest.OutputChecker().check_output(shown, said, doctest.ELLIPSIS), said
            transcript += said
    return transcript


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return install_wheel(tmp_path_factory.mktemp("wheel"))


def test_the_notebook_goes_from_a_raw_table_to_predictions(programs, tmp_path):
    notebook = nbformat.read(ROOT / "examples/decide.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECK_NOTEBOOK))
    nbformat.write(notebook, tmp_path / "a.ipynb")
    call(programs / "python", "-c", RUN_NOTEBOOK, cwd=tmp_path)
    cells = nbformat.read(tmp_path / "a.ipynb", as_version=4).cells
    shown = next(cell for cell in cells if "tuneworth.decide(" in cell.source).outputs
    assert any("Deciding: " in output.get("text", "") for output in shown)
    assert "Replace your DecisionTreeClassifier pipeline with" in shown[-1].data["text/html"]
    assert "data:image/png" in shown[-1].data["text/html"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.ipynb"]


def test_the_wheel_has_the_evidence_once_and_builds_the_papers_tables_from_it(programs, tmp_path):
    assert len(list(programs.parent.rglob("paper.csv"))) == 1
    call(programs / "tuneworth", "evidence", "--report", "a b", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["a b"]
    for name in ("table1", "table2", "table3", "published_medians", "nn_comparison"):
        assert len((tmp_path / f"a b/tables/{name}.csv").read_text().splitlines()) > 3


def test_the_wheel_takes_a_messy_table_and_an_own_estimator_to_an_answer(programs, tmp_path):
    (folder := tmp_path / "empty").mkdir()
    where = "from tuneworth.core.extensions import WORKFLOW; print(WORKFLOW)"
    workflow = Path(call(programs / "python", "-c", where, cwd=folder).strip())
    assert workflow.is_relative_to(programs.parent.resolve())

    said = follow((ROOT / "docs/own-data.md").read_text(encoding="utf-8"), programs, folder)

    assert (folder / "results/findings.txt").read_text(encoding="utf-8").strip() in said
    assert "Cutoff" in (folder / "results/report.html").read_text(encoding="utf-8")
    rows = Study(folder, {}).rows()
    assert [(row["algorithm"], row["status"]) for row in rows] == [("Cutoff", "ok")] * 5
    assert sum(float(row["tuned"]) - float(row["default"]) for row in rows) > 0


def test_without_the_extra_only_the_targets_with_networks_are_refused(programs, tmp_path):
    check_that_networks_are_refused(programs, tmp_path)
    said = call(programs / "tuneworth", "run", "tuning", "--dry-run", cwd=tmp_path)
    assert "Steps to run" in said
