"""Which code drew a step's tables, figures or page, so that an edit reruns only what it draws."""

from pathlib import Path
from typing import NamedTuple

from tuneworth.report.declarations import declared
from tuneworth.store.code_digests import drawing_digest
from tuneworth.store.files import write_text
from tuneworth.study import StudyPlan


class Stamp(NamedTuple):
    """A file, and not a param of the rule, since those are forgotten with .snakemake/."""

    file: Path
    code: str

    def write(self) -> None:
        write_text(self.file, self.code)

    def is_current(self) -> bool:
        return self.file.exists() and self.file.read_text("utf-8", "replace") == self.code


def sections_stamp(plan: StudyPlan, rule: str) -> Stamp:
    modules = {f"{plan.sections.package}.{module}" for module, _, _ in declared(plan, rule)}
    code = drawing_digest("tuneworth.report.writing", *sorted(modules))
    return Stamp(plan.out / f"workflow/drawn/{rule}.txt", code)


def page_stamp(out: Path, page: Path) -> Stamp:
    file = out / "workflow/drawn" / page.relative_to(out).with_suffix(".txt")
    return Stamp(file, drawing_digest("tuneworth.pipeline.page"))
