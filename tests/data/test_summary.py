"""A summary's sentences are grammatical for one column and for several."""

import pytest

from tuneworth.data.summary import (
    IS_EMPTY,
    IS_GROUP,
    IS_IDENTIFIER,
    LISTED_UNDER_DROP,
    PreparationNotes,
)


@pytest.mark.parametrize(
    ("reason", "plural"),
    [
        (IS_GROUP, "are the `group` columns, which decide the splits"),
        (IS_IDENTIFIER, "look like identifiers"),
        (IS_EMPTY, "are empty"),
        (LISTED_UNDER_DROP, "listed under `drop`"),
    ],
)
def test_a_reason_agrees_with_the_number_of_columns(reason, plural):
    assert PreparationNotes(left_out={"a": reason}).describe_columns_left_out() == f"“a” ({reason})"
    both = PreparationNotes(left_out={"a": reason, "b": f"{reason} (a detail)"})
    assert both.describe_columns_left_out() == f"“a”, “b” ({plural})"
