# These helpers serve the rules that write the report's tables, figures and pages.

from tuneworth.networks.costs import expected_trials
from tuneworth.report.declarations import caption_path, declared_files, sections_path
from tuneworth.report.stamps import page_stamp, sections_stamp


def section_files(study, name):
    """Return the outputs of a rule that writes report sections, as those sections declare them."""
    kinds = {".csv": "Tables", ".png": "Figures"}
    return [sections_path(study, name)] + [
        (
            for_report(file, study.title.capitalize(), kinds[file.suffix])
            if file.suffix in kinds
            else file
        )
        for file in declared_files(study, name)
    ]


def for_report(file, category, subcategory=None):
    """Mark a file for `snakemake --report`.

    If the rules were read from git, the file gets no caption, since Snakemake would look for it in
    the repository.
    """
    caption = str(caption_path(OUT, file).absolute()) if IS_ON_DISK else None
    return report(str(file), caption, category, subcategory, labels={"Name": file.stem})


def clock_unless_current(stamp):
    return CLOCK if IS_MAIN and not stamp.is_current() else ancient(CLOCK)


def clock_if_redrawn(study, name):
    """Return an input function that reruns a rule after an edit to the code of its sections."""
    return lambda wildcards: clock_unless_current(sections_stamp(study, name))


def clock_if_page_redrawn(page):
    """Return an input function that rebuilds a page after an edit to the code that lays it out."""
    return lambda wildcards: clock_unless_current(page_stamp(OUT, page))


def tuning_report_memory(wildcards, attempt):
    results = sum(len(comparison.arms) - 1 for comparison in PLAN.tuning.comparisons)
    return OVERHEAD_MB + attempt * (450 + results * PLAN.tuning.settings.replicates // 50)


def network_report_memory(wildcards, attempt):
    """Return the memory needed to read every trial of every search, at about 4 kB each."""
    searches = [work.settings for part in PLAN.networks.parts for work in part.exports.values()]
    trials = sum(expected_trials(search) * search.repeats for search in searches)
    return OVERHEAD_MB + attempt * (450 + trials // 250)


def learned_defaults_text(wildcards):
    """Return the section on learned defaults, if it has been made.

    It is passed as a param, because as an input it would make every run learn the defaults.
    """
    section = sections_path(PLAN.tuning, "write_defaults")
    return section.read_text("utf-8") if section.exists() else ""
