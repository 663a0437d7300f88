"""The header is found among a file's first rows."""

import pytest

from point_tables import LABELLED, read_text
from sample_tables import read_frame
from tuneworth.core.errors import UserError


@pytest.mark.parametrize("target", ["p", "q", "y"])
def test_a_file_without_a_header_is_named_and_loses_no_row(tmp_path, target):
    text = LABELLED.assign(colour=["red", "blue"] * 60).to_csv(index=False, header=False)
    with pytest.raises(UserError, match=r"no header.*`header: false`"):
        read_text(text, tmp_path, target=target)
    dataset, _ = read_text(text, tmp_path, target=3, header=False)
    assert (len(dataset.y), [column.name for column in dataset.columns]) == (120, ["1", "2", "4"])


@pytest.mark.parametrize("names", [["0", "1", "2"], ["1", "2", "y"], ["a", "b", "p"]])
def test_a_header_may_resemble_the_data(tmp_path, names):
    assert len(read_frame(LABELLED.set_axis(names, axis=1), tmp_path, target=names[-1])[0].y) == 120
