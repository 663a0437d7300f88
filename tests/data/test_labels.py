"""A word that may be a class or a missing value never loses its rows unasked."""

import pytest

from sample_tables import customers, read_frame
from tuneworth.core.errors import UserError


@pytest.mark.parametrize("word", ["NA", "n/a", "null"])
def test_the_user_says_whether_a_doubtful_word_is_a_class(tmp_path, word):
    frame = customers().assign(Churned=["EMEA", "LATAM", word] * 20)
    with pytest.raises(UserError, match=f"'{word}' in row 4.*20 row.*`categorical`.*`missing`"):
        read_frame(frame, tmp_path)
    assert read_frame(frame, tmp_path, categorical="Churned")[0].labels == ["EMEA", "LATAM", word]
    assert len(read_frame(frame, tmp_path, missing=word)[0].y) == 40


@pytest.mark.parametrize("classes", [["0", "1"], ["yes", "no"]])
def test_na_among_numbers_or_yes_and_no_is_missing(tmp_path, classes):
    _, notes = read_frame(customers().assign(Churned=[*classes, "NA"] * 20), tmp_path)
    assert notes.rows_left_out == {"with no target": 20}
