"""The paper's tables write a duration as a clock does."""

from tuneworth.networks.sections.paper_tables import format_clock_time


def test_clock():
    assert [format_clock_time(59.96), format_clock_time(59440.0)] == ["0:01:00.0", "16:30:40.0"]
