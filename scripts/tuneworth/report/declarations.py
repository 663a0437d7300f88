"""How a function declares its place on the page, and the tables and figures that it makes."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tuneworth.report.section import SavedSections, Section
from tuneworth.store.files import write_text
from tuneworth.store.records import read_record
from tuneworth.store.source_code import parse_source
from tuneworth.study import StudyPlan

Function = TypeVar("Function")


@dataclass(frozen=True)
class Makes:
    """Decorates a function in a study's sections/ that turns the results into Sections.

    Snakemake needs the files' names before anything has run, and without importing pandas. So the
    decorator is read from the source, and its arguments must be literal keywords.
    """

    position: int  # on the page, among the study's sections
    rule: str  # the one that runs it
    tables: Sequence[str] = ()
    figures: Sequence[str] = ()  # a name may hold one of the plan's placeholders, such as {task}
    csv: Sequence[str] = ()  # tables with no layout for readers
    only_with: str = ""  # an attribute of the plan that must not be empty

    def __call__(self, function: Function) -> Function:
        return function

    def files(self, plan: StudyPlan) -> list[Path]:
        figures = dict.fromkeys(
            name.format(**{key: value})
            for name in self.figures
            for key, values in plan.placeholders().items()
            for value in values
        )
        return [
            *(
                plan.out / f"tables/{name}.{end}"
                for name in self.tables
                for end in ("csv", "md", "tex")
            ),
            *(plan.out / f"tables/{name}.csv" for name in self.csv),
            *(plan.out / f"figures/{name}.{end}" for name in figures for end in ("png", "pdf")),
        ]


def declared(plan: StudyPlan, rule: str) -> Iterator[tuple[str, str, Makes]]:
    """The module, name and declaration of each function that a rule runs."""
    for module, file in plan.sections.files.items():
        functions = [node for node in parse_source(file).body if isinstance(node, ast.FunctionDef)]
        for function in functions:
            for call in function.decorator_list:
                if isinstance(call, ast.Call) and ast.unparse(call.func) == Makes.__name__:
                    makes = Makes(**{str(k.arg): ast.literal_eval(k.value) for k in call.keywords})
                    if makes.rule == rule and (
                        not makes.only_with or getattr(plan, makes.only_with)
                    ):
                        yield module, function.name, makes


def declared_files(plan: StudyPlan, rule: str) -> list[Path]:
    return [file for _, _, makes in declared(plan, rule) for file in makes.files(plan)]


def caption_path(out: Path, file: Path) -> Path:
    """Where a table, figure or page has its caption for `snakemake --report`."""
    return out / "workflow/captions" / file.relative_to(out).with_suffix(".rst")


def write_caption(out: Path, file: Path, text: str) -> None:
    """With every sign escaped, since Snakemake reads it as a template and then as markup."""
    write_text(
        caption_path(out, file), re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(text.split())) + "\n"
    )


def sections_path(plan: StudyPlan, rule: str) -> Path:
    return plan.out / f"workflow/sections/{rule}.json"


def read_sections(plan: StudyPlan, *rules: str) -> list[tuple[int, Section]]:
    saved = [read_record(sections_path(plan, rule), SavedSections) for rule in rules]
    return [placed for one in saved for placed in one.by_position]
