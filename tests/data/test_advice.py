"""The user is warned of a target that is hard to learn as it is."""

from point_tables import MEASURED, said


def test_a_tiny_target_is_named(tmp_path):
    assert said(MEASURED, tmp_path, task="regression") == ""
    assert "scale is tiny" in said(
        MEASURED.assign(Churned=MEASURED["Churned"] / 1e5), tmp_path, task="regression"
    )
