"""Run the functions that make a study's sections, and write their tables and figures."""

from dataclasses import replace
from pathlib import Path

from tuneworth.report import style
from tuneworth.report.declarations import declared, sections_path, write_caption
from tuneworth.report.section import Block, Picture, SavedSections, Section, Table
from tuneworth.report.stamps import sections_stamp
from tuneworth.report.tables import write_table
from tuneworth.store.records import write_record
from tuneworth.study import StudyPlan


def write_sections(plan: StudyPlan, rule: str, results: object) -> None:
    sections, caveats = [], [caveat.text for caveat in plan.caveats()]
    for module, name, makes in declared(plan, rule):
        with style.report_style():
            made = getattr(plan.sections.load(module), name)(results)
            parts: list[Section] = made if isinstance(made, list) else [made]
            blocks = [block for part in parts for block in part.blocks]
            written = {file for block in blocks for file in _write(block, plan.out, caveats)}
        if stray := written ^ set(makes.files(plan)):
            raise RuntimeError(
                f"{name} does not make just the files that it declares: {min(stray)}"
            )
        for part in parts:
            shown = [block for block in part.blocks if getattr(block, "shown", True)]
            sections.append((makes.position, replace(part, blocks=shown)))
    write_record(sections_path(plan, rule), SavedSections(by_position=sections))
    sections_stamp(plan, rule).write()


def _write(block: Block, out: Path, caveats: list[str]) -> list[Path]:
    if isinstance(block, Picture):
        write_caption(out, out / f"figures/{block.name}.png", block.caption)
        return style.save_figure(block.figure, out / "figures" / block.name)
    if not isinstance(block, Table):
        return []
    # The page states the run's caveats once, among its limits. A file must carry them itself.
    noted = [replace(last, notes=[*last.notes, *caveats]) for last in block.layouts[-1:]]
    titles = [f"{layout.title}." for layout in block.layouts]
    write_caption(
        out, out / block.file, " ".join([*titles, *(n for one in noted for n in one.notes)])
    )
    return write_table(out / "tables" / block.name, block.tidy, *block.layouts[:-1], *noted)
