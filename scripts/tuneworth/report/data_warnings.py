"""Show the warnings that preparing the data gave."""

from tuneworth.core.wording import counted
from tuneworth.report.layout import Layout
from tuneworth.report.section import LIMITS, Section

WARNINGS_AT_TOP = 3  # The report's summary shows at most this many warnings about the data.


def first_warnings(warnings: list[tuple[str, str]]) -> list[str]:
    """Return a sentence for each of the first warnings, which are given with their datasets."""
    return [f"Warning on {dataset}: {text}" for dataset, text in warnings[:WARNINGS_AT_TOP]]


def warnings_section(warnings: list[tuple[str, str]]) -> Section:
    """Return the part of the Limits section that lists the warnings."""
    count = counted(len(warnings), "warning")
    alerts = [f"preparing the data gave {count}"] if warnings else []
    if len(warnings) <= WARNINGS_AT_TOP:
        return Section(LIMITS, first_warnings(warnings), alerts=alerts)
    findings = [*first_warnings(warnings), f"Preparing the data gave {count} in all."]
    table = Layout("Warnings about the data", ["Dataset", "Warning"], warnings)
    return Section(LIMITS, findings, [table], alerts=alerts)
