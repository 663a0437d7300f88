"""This module runs a study's section functions, and writes their tables and figures."""

from dataclasses import replace
from pathlib import Path

from tuneworth.report import style
from tuneworth.report.declarations import declared_functions, sections_path, write_caption
from tuneworth.report.section import Block, Picture, SavedSections, Section, Table
from tuneworth.report.stamps import sections_stamp
from tuneworth.report.tables import write_table
from tuneworth.store.records import write_record
from tuneworth.study import StudyPlan


def write_sections(plan: StudyPlan, rule: str, results: object) -> None:
    """Call each section function of a rule with the study's results, and save what it returns.

    Tables and figures go to their own files. The sections are saved in one record, from which the
    page is built later. A function must produce exactly the files that it declares.
    """
    caveats = [caveat.text for caveat in plan.caveats()]
    by_position = []
    for module, name, declaration in declared_functions(plan, rule):
        written: set[Path] = set()
        with style.report_style():
            returned = getattr(plan.sections.load(module), name)(results)
            sections: list[Section] = returned if isinstance(returned, list) else [returned]
            for section in sections:
                for block in section.blocks:
                    written.update(_write_block(block, plan.out, caveats))
        if mismatched := written ^ set(declaration.files(plan)):
            raise RuntimeError(
                f"{name} does not make just the files that it declares: {min(mismatched)}"
            )
        for section in sections:
            shown = [block for block in section.blocks if getattr(block, "shown", True)]
            by_position.append((declaration.position, replace(section, blocks=shown)))
    write_record(sections_path(plan, rule), SavedSections(by_position=by_position))
    sections_stamp(plan, rule).write()


def _write_block(block: Block, output_dir: Path, caveats: list[str]) -> list[Path]:
    """Write a figure or a table with its caption, and return its files. Other blocks have none."""
    if isinstance(block, Picture):
        write_caption(output_dir, output_dir / f"figures/{block.name}.png", block.caption)
        return style.save_figure(block.figure, output_dir / "figures" / block.name)
    if not isinstance(block, Table):
        return []
    parts = list(block.layouts)
    caption = [f"{part.title}." for part in parts]
    if parts:
        # The page states the run's caveats once, but a table's file may be read without the page.
        parts[-1] = replace(parts[-1], notes=[*parts[-1].notes, *caveats])
        caption += parts[-1].notes
    write_caption(output_dir, output_dir / block.file, " ".join(caption))
    return write_table(output_dir / "tables" / block.name, block.tidy, *parts)
