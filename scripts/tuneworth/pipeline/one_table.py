"""A decision on one table, in this process: what the command and `tuneworth.decide` both do."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib

from tuneworth.core.errors import UserError
from tuneworth.core.wording import counted, duration
from tuneworth.decisions.analysis.results import read_decisions
from tuneworth.decisions.decide import decide_dataset
from tuneworth.decisions.progress import ProgressLine
from tuneworth.decisions.settings import Baseline, DecideSettings
from tuneworth.decisions.train.job import JobResources
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.decide_config import ConfigFiles, Layer, config_files, with_earlier_options
from tuneworth.pipeline.inputs import Inputs
from tuneworth.pipeline.locks import locked
from tuneworth.pipeline.page import build_decision_page, decision_files
from tuneworth.pipeline.plan import Plan, make_plan
from tuneworth.report.writing import write_sections
from tuneworth.sources.summaries import Survey, is_damaged, read_summary

Look = Callable[[Path, dict[str, Any]], Survey]  # at a table, with these keys of a dataset


@dataclass(frozen=True)
class Question:
    table: Path  # like every path of a config, relative to the folder
    options: dict[str, Any]  # the keys of its dataset
    settings: dict[str, Any]  # those of `decide`. They may hold the user's objects
    folder: Path = Path()  # where the config and the results go
    cores: int | None = None
    started: float = field(default_factory=time.time)


def decide_on_table(question: Question, look: Look) -> Plan:
    """Nothing is written until the table and every setting have passed their checks."""
    if question.cores is not None and not (isinstance(question.cores, int) and question.cores > 0):
        raise UserError("`cores` must be a whole number, 1 or more.")
    files = config_files(question.folder)
    config = load_config(files.users, {"decide": question.settings})  # before a long read
    name, earlier = files.entry_for(question.table, question.options["target"], config)
    options = with_earlier_options(earlier, question.options)
    found = look(files.locate(question.table), files.with_located_paths(options))
    entry = _entry(question.table, options, found)
    settings = _with_identifiers(question.settings, config.decide.baseline, found)
    plan = _plan(files, name, entry, settings, config.output_dir)
    inputs = Inputs(plan, files.paths[:-1] or files.paths)
    inputs.refuse_overwriting(set(decision_files(plan)).__contains__)
    with locked(plan.out):
        files.write(files.layer(name, entry, _without_objects(settings)))
        print(_opening(question.table, found, plan.decide.settings), file=sys.stderr, flush=True)
        plan.save(inputs.settings_file)
        planned = plan.datasets[name]
        if found.save_as and (is_damaged(planned) or read_summary(planned) is None):
            found.save_as(planned)
        del found  # it holds the whole table
        _decide(plan, name, question)
    return plan


def _plan(files: ConfigFiles, name: str, entry: Layer, settings: Layer, output_dir: str) -> Plan:
    ours = files.layer(name, files.with_located_paths(entry), settings)
    ours |= {"output_dir": str(files.folder / output_dir)} if files.folder != Path() else {}
    return make_plan(files.merged(ours), files.paths)


def _decide(plan: Plan, name: str, question: Question) -> None:
    for note in plan.decide.notes_on_earlier_records():
        print(note, file=sys.stderr)
    with ProgressLine() as line:
        cores = question.cores or joblib.cpu_count()
        decide_dataset(plan.decide, name, JobResources(cores, question.started, show=line.show))
    write_sections(plan.decide, "write_decisions", read_decisions(plan.decide))
    build_decision_page(plan)


def _with_identifiers(settings: Layer, baseline: Baseline | None, found: Survey) -> Layer:
    """The user's model gets the columns that only we put under `drop`."""
    if baseline is None or not found.identifiers:
        return settings
    keep = [*baseline.keep, *found.identifiers]
    return settings | {"baseline": settings.get("baseline", {}) | {"keep": keep}}


def _without_objects(settings: Layer) -> Layer:
    """A file holds only their labels."""
    return {
        key: _without_objects(value) if key == "baseline" and value else value
        for key, value in settings.items()
        if key not in ("scorer", "estimator", "frames", "objects")
    }


def _entry(path: Path, options: dict[str, Any], found: Survey) -> Layer:
    assert found.summary is not None
    entry = {"path": str(path)} | options
    entry |= {"target": found.summary.target, "task": found.summary.task}
    # Released records have these two choices in their settings. `prepare` makes the others again.
    return entry | {k: v for k, v in found.choices.items() if k in ("drop", "duplicates")}


def _opening(path: Path, found: Survey, settings: DecideSettings) -> str:
    table = found.summary
    assert table is not None
    rows, features = counted(table.training_rows, "row"), counted(table.features, "feature")
    lines = [f"{path}: {rows}, {features}, {table.task}."]
    if table.rows_left_out:
        lines.append(f"Rows left out: {table.describe_rows_left_out()}.")
    if table.left_out:
        lines.append(f"Columns left out: {table.describe_columns_left_out()}.")
    if settings.trials:
        lines.append(f"Trying {counted(settings.trials, 'configuration')} of each algorithm.")
    else:
        lines.append(f"The answer takes {duration(60 * settings.minutes)}.")
    return "\n".join(lines)
