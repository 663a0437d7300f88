"""A large file is read once for its checksum, and again after any change."""

import hashlib
import os
import time

import pytest

from tuneworth.store import checksums
from tuneworth.store.checksums import remembered_checksum

OLD, NEW = (letter * checksums.LARGE_BYTES for letter in (b"a", b"b"))


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "large.csv").write_bytes(OLD)
    return path


def test_a_file_is_read_again_only_after_a_change_even_one_that_hides(file, monkeypatch):
    monkeypatch.setattr(checksums, "SETTLING_SECONDS", 0.05)
    time.sleep(0.1)
    first = hashlib.sha256(OLD).hexdigest()
    assert remembered_checksum(file) == first
    (note,) = checksums.FOLDER.iterdir()
    note.write_text(note.read_text().replace(first, "from the note"))
    assert remembered_checksum(file) == "from the note"

    status = file.stat()
    file.write_bytes(NEW)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    time.sleep(0.1)
    assert remembered_checksum(file) == hashlib.sha256(NEW).hexdigest()


def test_a_file_that_may_still_be_written_to_is_not_remembered(file, monkeypatch):
    monkeypatch.setattr(checksums, "SETTLING_SECONDS", 600)
    assert remembered_checksum(file) == hashlib.sha256(OLD).hexdigest()
    assert not checksums.FOLDER.exists()
