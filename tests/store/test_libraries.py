"""A library's CPU-only build counts as the library itself, so that results stay valid."""

from pathlib import Path

import pytest

from tuneworth.core.struct import Struct
from tuneworth.store import own_code
from tuneworth.store.changes import changes_since
from tuneworth.store.libraries import installed_version
from tuneworth.store.records import CodeVersions, RecordHeader, Software


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Give a function that installs a build of the package `booster` as pip would."""

    def write(distribution, version):
        code = f"__version__ = {version!r}\n"
        (tmp_path / "booster.py").write_text(code)
        (info := tmp_path / f"{distribution.replace('-', '_')}-{version}.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {distribution}\nVersion: {version}\n")
        (info / "RECORD").write_text(f"booster.py,,{len(code)}\n")

    monkeypatch.syspath_prepend(tmp_path)
    own_code._installed_packages.cache_clear()
    yield write
    installed_version.cache_clear()
    own_code._installed_packages.cache_clear()


@pytest.mark.parametrize("distribution", ["booster", "booster-cpu", "booster_cpu"])
def test_every_build_has_the_usual_name_in_records(install, distribution):
    install(distribution, "1.0")
    assert own_code.distributions("booster") == ["booster"]
    assert installed_version("booster") == "1.0"


@pytest.mark.parametrize("order", [("booster", "booster-cpu"), ("booster-cpu", "booster")])
def test_of_two_builds_the_one_that_overwrote_the_other_gives_the_version(install, order):
    install(order[0], "2.0")
    install(order[1], "1.10")
    assert installed_version("booster") == "1.10"
    assert own_code.distributions("booster") == ["booster"]


@pytest.mark.parametrize(
    ("version", "causes"), [("2.22.0", []), ("2.23.0", ["tensorflow 2.22.0 became 2.23.0"])]
)
def test_a_record_that_names_a_cpu_build_is_outdated_only_by_another_version(version, causes):
    def software(**libraries):
        reader = CodeVersions(methods={}, libraries={})
        return Software(methods={}, libraries=libraries, reader=reader)

    header = RecordHeader(settings={}, software=software(tensorflow_cpu="2.22.0"), fingerprint="")
    assert changes_since(header, Struct(), software(tensorflow=version), Path()).causes == causes
