"""`tuneworth merge`, on the records that a release really made."""

import json
import shutil

import pytest

from releases import ARCHIVES, unpack

pytestmark = pytest.mark.slow


@pytest.fixture
def studies(tmp_path):
    """Ours has the config and the data, and no results."""
    ours, theirs = (unpack(ARCHIVES[-1], tmp_path / name) for name in ("ours", "theirs"))
    shutil.rmtree(ours.results)
    return ours, theirs


def contents(study):
    return {path: (study.results / path).read_bytes() for path in study.records()}


def test_all_records_arrive_and_count_as_they_did_there(studies):
    ours, theirs = studies
    said = ours.tuneworth("merge", "../theirs")
    expected = {p: text for p, text in contents(theirs).items() if p.parts[0] != "defaults"}
    assert contents(ours) == expected
    assert f"Took in {len(expected):,} records" in said and theirs.tuneworth("status") in said
    assert len([*ours.results.rglob("model.keras")]) == len([*theirs.results.rglob("model.keras")])


def test_nothing_is_overwritten_and_damage_is_named_and_left_out(studies):
    ours, theirs = studies
    kept, cut, edited, *_ = sorted(path for path in theirs.records() if path.parts[0] == "tuning")
    (ours.results / kept).parent.mkdir(parents=True)
    (ours.results / kept).write_text("mine")
    (theirs.results / cut).write_text((theirs.results / cut).read_text()[:200])
    record = json.loads((theirs.results / edited).read_text())
    record["settings"]["folds"] += 1
    (theirs.results / edited).write_text(json.dumps(record))
    said = ours.tuneworth("merge", str(theirs.results), code=1)
    assert (ours.results / kept).read_text() == "mine" and "1 that were here already" in said
    assert "Left out 2 damaged records" in said and f"{cut} is damaged" in said
    assert not (ours.results / cut).exists() and not (ours.results / edited).exists()


def test_a_later_format_and_a_wrong_folder_change_nothing(studies):
    ours, theirs = studies
    path = theirs.results / max(path for path in theirs.records() if path.parts[0] == "nn")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    assert "Upgrade tuneworth" in ours.tuneworth("merge", "../theirs", code=1)
    assert "has no records" in ours.tuneworth("merge", ".", code=1)
    assert "this study's own results" in theirs.tuneworth("merge", "results", code=1)
    assert not ours.results.exists()
