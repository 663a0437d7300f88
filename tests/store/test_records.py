"""What guards a record: its format, and the code that it claims to come from."""

import importlib.util
import json
import sys
import time

import pytest

from tuneworth.core.errors import UserError
from tuneworth.core.status import OK
from tuneworth.store.libraries import PLANNED_AT, require_unedited_code
from tuneworth.store.records import FORMAT, read_record, write_record
from tuneworth.tuning.records import LearnedDefaultScore


def test_a_job_refuses_code_that_changed_after_planning(tmp_path, monkeypatch):
    monkeypatch.setenv(PLANNED_AT, str(time.time() - 1))
    require_unedited_code()
    (tmp_path / "edited.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("edited")
    with pytest.raises(UserError, match=r"edited\.py changed while the workflow ran"):
        require_unedited_code()
    del sys.modules["edited"]


def test_a_module_that_a_library_writes_as_it_runs_is_no_change(tmp_path, monkeypatch):
    monkeypatch.setenv(PLANNED_AT, str(time.time() - 1))
    monkeypatch.syspath_prepend(tmp_path)  # the user's folder, which also holds their TMPDIR
    (file := tmp_path / "tmp/generated.py").parent.mkdir()
    file.touch()
    spec = importlib.util.spec_from_file_location("generated", file)
    monkeypatch.setitem(sys.modules, "generated", importlib.util.module_from_spec(spec))
    require_unedited_code()


def test_records_are_strict_json_and_a_later_format_is_refused(tmp_path):
    path = tmp_path / "record.json"
    write_record(path, LearnedDefaultScore(status=OK, score=1.0))
    with pytest.raises(ValueError, match="JSON"):
        write_record(path, LearnedDefaultScore(status=OK, score=float("nan")))
    assert json.loads(path.read_text()) == {"status": "ok", "score": 1.0, "format": FORMAT}
    assert list(tmp_path.iterdir()) == [path]
    for text, message in [
        (json.dumps({"format": FORMAT + 1}), "Upgrade"),
        ('{"format": 1, "x": NaN}', "damaged"),
        ("[]", "damaged"),
    ]:
        path.write_text(text)
        with pytest.raises(UserError, match=message):
            read_record(path, LearnedDefaultScore)
