"""This module defines the decorator with which a function declares a section of the report.

It also finds the decorated functions, and locates the files in which their sections and captions
are saved.
"""

import ast
import itertools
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
class report_section:
    """This decorator marks a function that turns a study's results into report sections.

    The function must be in the study's `sections` package. Snakemake needs the names of the output
    files before anything has run, and without importing pandas. The decorator is therefore read
    from the source code, and its arguments must be keyword arguments with literal values.

    Attributes
    ----------
    position
        The sections of a study appear on the page in ascending order of this number.
    rule
        The Snakemake rule that runs the function.
    tables
        The names of the tables that are written as CSV, Markdown and LaTeX.
    figures
        The names of the figures that are written as PNG and PDF. A name may contain one of the
        plan's placeholders, such as `{task}`.
    csv
        The names of the tables that are written as CSV only.
    only_with
        The name of an attribute of the plan. If it is given, the function runs only when that
        attribute is true or not empty.
    """

    position: int
    rule: str
    tables: Sequence[str] = ()
    figures: Sequence[str] = ()
    csv: Sequence[str] = ()
    only_with: str = ""

    def __call__(self, function: Function) -> Function:
        return function

    def applies_to(self, plan: StudyPlan) -> bool:
        """Return whether the decorated function runs under this plan."""
        return not self.only_with or bool(getattr(plan, self.only_with))

    def files(self, plan: StudyPlan) -> list[Path]:
        """Return the path of every table and figure file that is written for the function."""
        figures = []
        for name in self.figures:
            keys = re.findall(r"{(\w+)}", name)
            values = itertools.product(*(plan.placeholders()[key] for key in keys))
            figures += [name.format(**dict(zip(keys, row, strict=True))) for row in values]
        paths = []
        for name in self.tables:
            paths += [f"tables/{name}.csv", f"tables/{name}.md", f"tables/{name}.tex"]
        for name in self.csv:
            paths.append(f"tables/{name}.csv")
        for name in figures:
            paths += [f"figures/{name}.png", f"figures/{name}.pdf"]
        return [plan.out / path for path in paths]


def declared_functions(plan: StudyPlan, rule: str) -> Iterator[tuple[str, str, report_section]]:
    """Yield the module, name and declaration of each section function that a rule runs."""
    for module, file in plan.sections.files.items():
        for function_name, declaration in _declarations_in(file):
            if declaration.rule == rule and declaration.applies_to(plan):
                yield module, function_name, declaration


def _declarations_in(file: Path) -> Iterator[tuple[str, report_section]]:
    """Yield the name and declaration of each decorated function, without importing the file."""
    functions = [node for node in parse_source(file).body if isinstance(node, ast.FunctionDef)]
    for function in functions:
        for decorator in function.decorator_list:
            if (
                isinstance(decorator, ast.Call)
                and ast.unparse(decorator.func) == report_section.__name__
            ):
                arguments = {
                    str(keyword.arg): ast.literal_eval(keyword.value)
                    for keyword in decorator.keywords
                }
                yield function.name, report_section(**arguments)


def declared_files(plan: StudyPlan, rule: str) -> list[Path]:
    """Return the path of every table and figure file that a rule writes."""
    declarations = [declaration for _, _, declaration in declared_functions(plan, rule)]
    return [file for declaration in declarations for file in declaration.files(plan)]


def caption_path(output_dir: Path, file: Path) -> Path:
    """Return the path of the caption that `snakemake --report` shows for an output file."""
    return output_dir / "workflow/captions" / file.relative_to(output_dir).with_suffix(".rst")


def write_caption(output_dir: Path, file: Path, text: str) -> None:
    """Write the caption of an output file, with all punctuation escaped.

    Snakemake reads a caption first as a Jinja template and then as reStructuredText.
    """
    escaped = re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(text.split()))
    write_text(caption_path(output_dir, file), escaped + "\n")


def sections_path(plan: StudyPlan, rule: str) -> Path:
    """Return the path of the file in which a rule saves its sections for the page."""
    return plan.out / f"workflow/sections/{rule}.json"


def read_sections(plan: StudyPlan, *rules: str) -> list[tuple[int, Section]]:
    """Return the sections that these rules have saved, each with its position on the page."""
    sections = []
    for rule in rules:
        sections += read_record(sections_path(plan, rule), SavedSections).by_position
    return sections
