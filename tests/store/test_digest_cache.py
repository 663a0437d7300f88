"""A stored digest is used only for the very files from which it was computed."""

import sys
import time

import pytest

from tuneworth.store.digest_cache import DigestCache


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    (tmp_path / "models").mkdir()
    (tmp_path / "models/tree.py").write_text("DEPTH = 3")
    return tmp_path


def in_later_process(package, computed, key="tree"):
    return DigestCache(package, now=lambda: time.time() + 60).get(key, lambda: computed)


def test_a_later_process_reads_each_stored_value(package):
    in_later_process(package, "first")
    assert in_later_process(package, "other", key="forest") == "other"
    assert in_later_process(package, "second") == "first"


@pytest.mark.parametrize("file", ["models/tree.py", "models/new.yaml"])
def test_an_edited_or_added_file_outdates_the_values(package, file):
    in_later_process(package, "first")
    (package / file).write_text("DEPTH = 30")
    assert in_later_process(package, "second") == "second"


def test_a_process_that_was_running_during_an_edit_stores_nothing(package):
    running = DigestCache(package)
    (package / "models/tree.py").write_text("DEPTH = 4")
    assert running.get("tree", lambda: "of the old code") == "of the old code"
    assert in_later_process(package, "of the new code") == "of the new code"


def test_nothing_is_stored_where_bytecode_is_not(package, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert in_later_process(package, "first") == "first"
    assert not (package / "__pycache__").exists()


def test_a_damaged_or_unwritable_cache_is_ignored(package):
    in_later_process(package, "first")
    (stored,) = (package / "__pycache__").iterdir()
    stored.write_text("{")
    assert in_later_process(package, "second") == "second"
    stored.unlink()
    stored.mkdir()
    assert in_later_process(package, "third") == "third"
