# Needs the plan. Has the helpers of the rules that make tables, figures and pages.

from tuneworth.report.declarations import caption_path, declared_files, sections_path
from tuneworth.report.stamps import page_stamp, sections_stamp


def section_files(study, name):
    """The outputs of a step that makes sections: all that their functions declare."""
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
    """For `snakemake --report`. Rules from git would look for the caption there."""
    caption = str(caption_path(OUT, file).absolute()) if IS_ON_DISK else None
    return report(str(file), caption, category, subcategory, labels={"Name": file.stem})


def clock_unless_current(stamp):
    return CLOCK if IS_MAIN and not stamp.is_current() else ancient(CLOCK)


def clock_if_redrawn(study, name):
    """The clock counts as new after an edit to the code that draws the step's sections."""
    return lambda wildcards: clock_unless_current(sections_stamp(study, name))


def clock_if_page_redrawn(page):
    return lambda wildcards: clock_unless_current(page_stamp(OUT, page))


def tuning_report_memory(wildcards, attempt):
    results = sum(len(one.arms) - 1 for one in PLAN.tuning.comparisons)
    return AROUND_SCRIPT_MB + attempt * (450 + results * PLAN.tuning.settings.replicates // 50)


def network_report_memory(wildcards, attempt):
    """Every trial of every search is read at once, at about 4 kB each."""
    searches = [search for part in PLAN.networks.parts for search in part.exports.items()]
    trials = sum(PLAN.networks.evaluations(name) * one.settings.repeats for name, one in searches)
    return AROUND_SCRIPT_MB + attempt * (450 + trials // 250)


def learned_defaults_text(wildcards):
    """A param, since as an input the section would draw its training into every run."""
    section = sections_path(PLAN.tuning, "write_defaults")
    return section.read_text("utf-8") if section.exists() else ""
