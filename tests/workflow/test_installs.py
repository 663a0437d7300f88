"""The wheel and the git URL are installed into new environments, where they do their jobs.

The tests marked `install` download gigabytes, so only `make test-install` runs them. The git URL
installs the last commit. test_wheel.py has a cheap form that borrows this environment's libraries.
"""

import re
import shutil
import sys
import tomllib

import pytest
import yaml

from installs import build_wheel, call, check_that_networks_are_refused
from tuneworth.pipeline.networks_extra import NETWORK_LIBRARIES
from tuneworth.store.files import file_checksum
from workflow_runs import ROOT, TINY_NETWORK, Study, tuning_only

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}


def test_a_plain_install_asks_for_xgboost_by_its_usual_name_and_for_no_network_library():
    plain, extra = PROJECT["dependencies"], PROJECT["optional-dependencies"]["networks"]
    assert names(extra) - names(plain) == set(NETWORK_LIBRARIES)
    assert {name for name in names(plain) if "xgboost" in name} == {"xgboost"}


def test_the_manual_gives_the_lowest_versions_that_the_project_allows():
    page = (ROOT / "docs/install.md").read_text("utf-8")
    shown = {f"{name.lower()}>={low}" for name, low in re.findall(r"\| (\S+) \| ([\d.]+) \|", page)}
    assert len(shown) > 5
    assert shown <= {*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["networks"]}


@pytest.fixture(scope="module", params=["wheel", "git"])
def source(request, tmp_path_factory):
    """Give the URL from which to install tuneworth."""
    if request.param == "git":
        return f"git+{ROOT.as_uri()}"
    return build_wheel(tmp_path_factory.mktemp("wheel")).as_uri()


@pytest.fixture
def programs(tmp_path):
    """Give the `bin` folder of an empty environment, which is deleted after the test."""
    call(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    yield tmp_path / "env/bin"
    shutil.rmtree(tmp_path / "env")


def install(programs, requirement):
    """Install a requirement, and check that the environment is consistent. uv is used if found."""
    pip = ["uv", "pip"] if shutil.which("uv") else [sys.executable, "-m", "pip"]
    python = ["--python", programs / "python"]
    for action in (["install", requirement], ["check"]):
        call(*pip, *(action + python if pip[0] == "uv" else python + action), cwd=programs)


def new_folder(path):
    path.mkdir()
    return path


def run_study(programs, folder, config):
    """Write a config by `tuneworth init`, change these settings in it, and run the study."""
    said = call(programs / "tuneworth", "init", cwd=folder)
    settings = yaml.safe_load((folder / "config.yaml").read_bytes())
    study = Study(folder, settings | {key: settings[key] | config[key] for key in config})
    study.save()
    call(programs / "tuneworth", "run", cwd=folder)
    assert (study.results / "report.html").is_file()
    return study, said


@pytest.mark.install
def test_a_plain_install_does_every_job_but_the_networks(source, programs, tmp_path):
    install(programs, f"tuneworth @ {source}")
    assert not list(programs.parent.glob("lib/*/site-packages/tensorflow*"))
    check_that_networks_are_refused(programs, new_folder(tmp_path / "refused"))
    call(programs / "python", ROOT / "tests/library_jobs.py", cwd=new_folder(tmp_path / "library"))

    small = {"replicates": 1, "metrics": {"regression": ["r2"]}}
    tuning = tuning_only(["sklearn/diabetes"], ["XGBRegressor"], trials=2, **small)["tuning"]
    study, said = run_study(programs, new_folder(tmp_path / "study"), {"tuning": tuning})
    assert "The network study is off" in said
    assert [row["status"] for row in study.rows()] == ["ok"]


@pytest.mark.install
def test_the_extra_trains_networks(source, programs, tmp_path):
    install(programs, f"tuneworth[networks] @ {source}")
    space = TINY_NETWORK["space"] | {"activation": ["relu"]}
    config = {"tuning": {"datasets": []}, "nn": TINY_NETWORK | {"searches": "grid", "space": space}}
    study, said = run_study(programs, new_folder(tmp_path / "study"), config)
    assert "is off" not in said
    assert [row["status"] for row in study.rows("nn/runs.csv")] == ["ok"]


@pytest.mark.install
def test_an_install_leaves_an_existing_xgboost_alone(source, programs):
    def xgboost_files():
        files = programs.parent.glob("lib/*/site-packages/xgboost*/**/*")
        return {file: file_checksum(file) for file in files if file.is_file()}

    install(programs, "xgboost==3.0.5")
    before = xgboost_files()
    install(programs, f"tuneworth @ {source}")
    assert any(file.name == "libxgboost.so" for file in before) and xgboost_files() == before
