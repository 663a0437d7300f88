"""A summary's sentences are grammatical for one column and for several."""

import pytest

from tuneworth.data.summary import (
    IS_EMPTY,
    IS_GROUP,
    IS_IDENTIFIER,
    IS_WEIGHT,
    LISTED_UNDER_DROP,
    PreparationNotes,
)


@pytest.mark.parametrize(
    ("reason", "plural"),
    [
        (IS_IDENTIFIER, "look like identifiers"),
        (IS_EMPTY, "are empty"),
        (LISTED_UNDER_DROP, "listed under `drop`"),
    ],
)
def test_a_reason_agrees_with_the_number_of_columns(reason, plural):
    assert PreparationNotes(left_out={"a": reason}).describe_columns_left_out() == f"“a” ({reason})"
    both = PreparationNotes(left_out={"a": reason, "b": f"{reason} (a detail)"})
    assert both.describe_columns_left_out() == f"“a”, “b” ({plural})"


def test_the_groups_and_the_weights_are_in_use_and_so_not_left_out():
    notes = PreparationNotes(left_out={"patient": IS_GROUP, "w": IS_WEIGHT, "id": IS_IDENTIFIER})
    assert notes.describe_columns_left_out() == "“id” (looks like an identifier)"
    assert notes.describe_column_roles() == (
        "The rows are grouped by “patient” for splitting. The rows are weighted by “w”."
    )
