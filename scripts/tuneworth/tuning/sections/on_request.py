"""This module supplies the report's section on learned defaults, which run only on request."""

from tuneworth.report.declarations import read_sections, sections_path
from tuneworth.report.section import Section
from tuneworth.tuning.plan import TuningPlan

TITLE = "Better defaults?"
HOW_TO_RUN = (
    "The target “defaults” learns a default for each algorithm on some families of datasets, fits "
    "it on the others, and measures how much of tuning's gain it gets with no search. It needs "
    "several unrelated datasets and trains more models, so it runs only on request."
)
POSITION = 60


def defaults_on_the_page(plan: TuningPlan) -> list[tuple[int, Section]]:
    """Return the saved section on learned defaults, with its position on the page.

    If the target `defaults` has not run since the scores were last gathered, the section explains
    that target instead.
    """
    path = sections_path(plan, "write_defaults")
    text = HOW_TO_RUN
    if path.exists() and (plan.out / "tables/learned_defaults.csv").exists():
        if path.stat().st_mtime >= (plan.out / "tuning/replicates.csv").stat().st_mtime:
            return read_sections(plan, "write_defaults")
        text += (
            " The results have been gathered again since it last ran, so its table is not shown."
        )
    return [(POSITION, Section(TITLE, [], [text]))]
