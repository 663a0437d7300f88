"""The page's section for the target `defaults`, which may not have run."""

from tuneworth.report.declarations import read_sections, sections_path
from tuneworth.report.section import Section
from tuneworth.tuning.plan import TuningPlan

TITLE = "Better defaults?"
HOW = (
    "The target “defaults” learns a default for each algorithm on some families of datasets, fits "
    "it on the others, and measures how much of tuning's gain it gets with no search. It needs "
    "several unrelated datasets and trains more models, so it runs only on request."
)
POSITION = 60


def defaults_on_the_page(plan: TuningPlan) -> list[tuple[int, Section]]:
    """The saved section if it rests on the present results, and otherwise how to get it."""
    path, stale = sections_path(plan, "write_defaults"), ""
    if path.exists() and (plan.out / "tables/learned_defaults.csv").exists():
        if path.stat().st_mtime >= (plan.out / "tuning/replicates.csv").stat().st_mtime:
            return read_sections(plan, "write_defaults")
        stale = (
            " The results have been gathered again since it last ran, so its table is not shown."
        )
    return [(POSITION, Section(TITLE, [], [HOW + stale]))]
