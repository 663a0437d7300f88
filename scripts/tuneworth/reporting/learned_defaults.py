"""Better defaults: the page's part for the table that the target `defaults` makes."""

from tuneworth.reporting import wording
from tuneworth.reporting.section import Section, Table
from tuneworth.reporting.study import Study
from tuneworth.reporting.tables import read_csv
from tuneworth.reporting.wording import counted

TITLE = "Better defaults?"
HOW = (
    "The target “defaults” learns a default for each algorithm on some families of datasets, fits "
    "it on the others, and measures how much of tuning's gain it gets with no search. It needs "
    "several unrelated datasets and trains more models, so it runs only on request."
)


def defaults_section(study: Study) -> Section:
    path = study.out / "tables/learned_defaults.csv"
    if not path.exists():
        return Section(TITLE, [], [HOW])
    if path.stat().st_mtime < (study.out / "tuning/replicates.csv").stat().st_mtime:
        stale = "The results have been gathered again since it last ran, so its table is not shown."
        return Section(TITLE, [], [f"{HOW} {stale}"])
    table = read_csv(path, ["task", "algorithm", "metric"])
    shares = table.loc[table["tuning_gain"] > study.min_gain, "share_recovered"].dropna()
    finding = (
        f"Where tuning gains over {study.min_gain:g} ({counted(len(shares), 'algorithm')}), a "
        f"learned default recovers a median of {wording.percent(shares.median())} of the gain "
        "with no search."
    )
    return Section(TITLE, [finding] if len(shares) else [], [Table("learned_defaults")])
