"""A stamp file records which version of the drawing code made a rule's outputs.

After an edit to that code, only the tables, figures or pages that it draws are made again.
"""

from pathlib import Path
from typing import NamedTuple

from tuneworth.report.declarations import declared_functions
from tuneworth.store.code_digests import drawing_digest
from tuneworth.store.files import write_text
from tuneworth.study import StudyPlan


class DrawingStamp(NamedTuple):
    """A stamp holds the digest of a rule's current drawing code, and the file that stores it.

    A file is used and not a parameter of the rule, because Snakemake forgets parameters when
    .snakemake/ is deleted.
    """

    file: Path
    digest: str

    def write(self) -> None:
        write_text(self.file, self.digest)

    def is_current(self) -> bool:
        """Return whether the outputs were made by the current drawing code."""
        return self.file.exists() and self.file.read_text("utf-8", "replace") == self.digest


def sections_stamp(plan: StudyPlan, rule: str) -> DrawingStamp:
    """Return the stamp of the tables and figures that a rule writes."""
    modules = {
        f"{plan.sections.package}.{module}" for module, _, _ in declared_functions(plan, rule)
    }
    digest = drawing_digest("tuneworth.report.writing", *sorted(modules))
    return DrawingStamp(plan.out / f"workflow/drawn/{rule}.txt", digest)


def page_stamp(output_dir: Path, page: Path) -> DrawingStamp:
    """Return the stamp of an HTML report."""
    file = output_dir / "workflow/drawn" / page.relative_to(output_dir).with_suffix(".txt")
    return DrawingStamp(file, drawing_digest("tuneworth.pipeline.page"))
