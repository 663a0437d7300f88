"""CSV files and columns that are aligned with spaces are cut into the right cells."""

import numpy as np
import pytest

from cell_tables import NOISE
from point_tables import LABELLED, read_text
from sample_tables import read, read_frame
from tuneworth.core.errors import UserError
from tuneworth.data.reading import delimited
from tuneworth.data.reading.readers import read_file
from tuneworth.data.settings import DatasetOptions

REGRESSION = {"task": "regression"}


@pytest.mark.parametrize("column", [0, 1, 3])
@pytest.mark.parametrize("second", [31, 70])
def test_ditto_marks_are_named_with_their_row(tmp_path, column, second):
    rows = LABELLED.astype(str).to_numpy().tolist()
    for number, row in enumerate(rows):
        row.insert(column, '"' if number in (30, second) else "x")
    header = [*"ab", "Churned"]
    header.insert(column, "note")
    with pytest.raises(UserError, match="row 32 opens a quote"):
        read_text("\n".join(map(",".join, [header, *rows])), tmp_path)


def test_cells_may_hold_line_breaks(tmp_path):
    notes = ["one,\ntwo, three, four", "one\ntwo", "none"] * 40
    assert len(read_frame(LABELLED.assign(note=notes), tmp_path)[0].y) == 120


def test_aligned_columns_and_arff_give_the_same_table(tmp_path):
    expected, _ = read_frame(LABELLED, tmp_path)
    arff = "% a remark\n@relation t\n@attribute a numeric\n@attribute b real\n"
    arff += "@attribute Churned {p,q}\n@data\n"
    for name, text in {
        "t.data": LABELLED.to_string(index=False),
        "t.arff": arff + LABELLED.to_csv(index=False, header=False),
    }.items():
        dataset, _ = read_text(text, tmp_path, name)
        np.testing.assert_equal((dataset.X, dataset.y), (expected.X, expected.y))
    with pytest.raises(UserError, match="row 122 has 2 cells between spaces"):
        read_text(LABELLED.to_string(index=False) + "\n 0.5   p", tmp_path)


def test_columns_may_be_aligned_by_spaces_and_tabs_at_once(tmp_path):
    lines = [f'{20 + x:4.1f}   {n % 4}  {x:7.3f}\t"make {n % 3}"\n' for n, x in enumerate(NOISE)]
    (path := tmp_path / "t.data").write_text("".join(lines))
    with pytest.raises(UserError, match="`header: false`"):
        read(path, target=1, **REGRESSION)
    dataset, _ = read(path, target=1, header=False, keep=3, **REGRESSION)
    assert (dataset.X[:, 1].tolist(), len(dataset.columns[2].levels)) == (NOISE.tolist(), 3)


@pytest.mark.parametrize("block_bytes", [100, 333, 10**6])
def test_rows_keep_their_numbers_wherever_a_block_ends(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 0)
    kinds = np.random.default_rng(0).choice(["{},1,x", "{},1", "", "remark", '{},"a\nb",x'], 300)
    lines = [kind.format(number) for number, kind in enumerate(kinds, start=3)]
    (tmp_path / "t.csv").write_text("\n".join(["A title", "row,b,y", *lines, *["remark"] * 60]))
    table = read_file(tmp_path / "t.csv", DatasetOptions(target="y"))
    numbers = table.frame["row"][table.frame["row"] != ""].astype(int)
    assert numbers.tolist() == numbers.index.tolist()
    assert len(numbers) == sum("," in kind for kind in kinds)
    assert table.rows_left_out["of a single cell"] == (kinds == "remark").sum() + 60
