"""This module plans a decision on one table and writes its page, for the command and the API."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tuneworth.config.loading import merge_layers
from tuneworth.core.interface import Interface
from tuneworth.decision_study.reports import read_reports
from tuneworth.decision_study.sections.answer_json import answer_as_dict
from tuneworth.decisions.progress import describe_start
from tuneworth.pipeline.config import Config, load_config
from tuneworth.pipeline.decide_config import ConfigFiles, Layer, config_files, with_earlier_options
from tuneworth.pipeline.inputs import InputFiles
from tuneworth.pipeline.locks import locked
from tuneworth.pipeline.page import build_decision_page, decision_files
from tuneworth.pipeline.plan import Plan, make_plan
from tuneworth.report.writing import write_sections
from tuneworth.sources.summaries import TableInspection, is_damaged, read_summary

_PYTHON_OBJECTS = ("scorer", "objects", "estimator", "inputs_digest")


class TableQuestion(NamedTuple):
    table: Path  # Like every path in a config, this is relative to the folder.
    options: Layer  # These are the keys of the table's dataset.
    settings: Layer  # These are the keys of `decide`, and may hold the user's objects.
    folder: Path = Path()  # The config and the results go here.
    top_level: Layer = {}  # These are other keys of the config, such as `seed`.
    interface: Interface = Interface.COMMAND


class _Located(NamedTuple):
    files: ConfigFiles
    config: Config  # This is the user's own config, with the question's settings.
    name: str
    options: Layer


def _locate(question: TableQuestion) -> _Located:
    """Check the settings, and find the table's name and any options that the config gives it."""
    files = config_files(question.folder)
    config = load_config(files.users, question.top_level | {"decide": question.settings})
    name, earlier = files.entry_for(question.table, question.options["target"], config)
    return _Located(files, config, name, with_earlier_options(earlier, question.options))


def table_options_in(question: TableQuestion) -> Layer:
    """Return the options to prepare the table with: the question's, over those in the config."""
    located = _locate(question)
    return located.files.with_located_paths(located.options)


@contextmanager
def planned_decision(
    question: TableQuestion, found: TableInspection, verbose: bool = True
) -> Iterator[Plan]:
    """Yield the plan, with the config and the dataset saved. Afterwards, write the page.

    Nothing is written until every setting has passed its checks.
    """
    files, config, name, options = _locate(question)
    entry, settings = _entry(question.table, options, found), question.settings
    if (baseline := config.decide.baseline) and found.identifiers:
        # The user's model gets the columns that only we have put under `drop`.
        settings = merge_layers(
            settings, {"baseline": {"keep": [*baseline.keep, *found.identifiers]}}
        )
    ours = question.top_level | files.layer(name, files.with_located_paths(entry), settings)
    if files.folder != Path():
        ours["output_dir"] = str(files.folder / config.output_dir)
    plan = make_plan(files.merged(ours), files.paths)
    inputs = InputFiles(plan, files.paths[:-1] or files.paths)
    inputs.refuse_overwriting(set(decision_files(plan)).__contains__)
    with locked(plan.out):
        files.write(question.top_level | files.layer(name, entry, _without_objects(settings)))
        if verbose:
            assert found.summary is not None
            start = describe_start(str(question.table), found.summary, plan.decide.settings)
            print(start, file=sys.stderr, flush=True)
        plan.save(inputs.settings_file)
        planned = plan.datasets[name]
        if found.save_as and (is_damaged(planned) or read_summary(planned) is None):
            found.save_as(planned)
        del found  # It holds the whole table.
        for note in plan.decide.notes_on_earlier_records() if verbose else []:
            print(note, file=sys.stderr)
        yield plan
        write_sections(
            plan.decide, "write_decisions", read_reports(plan.decide, question.interface)
        )
        build_decision_page(plan)


def stored_answer(plan: Plan, interface: Interface) -> dict[str, Any]:
    """Return the answer of a plan's only decision, as JSON values."""
    (report,) = read_reports(plan.decide, interface)
    caveats = [caveat.text for caveat in plan.decide.caveats()]
    return answer_as_dict(report, plan.decision_page, caveats)


def _without_objects(settings: Layer) -> Layer:
    """Return the settings for a config file, which holds only the labels of Python objects."""
    return {
        key: _without_objects(value) if key == "baseline" and value else value
        for key, value in settings.items()
        if key not in _PYTHON_OBJECTS
    }


def _entry(path: Path, options: Layer, found: TableInspection) -> Layer:
    assert found.summary is not None
    entry = {"path": str(path)} | options
    entry |= {"target": found.summary.target, "task": found.summary.task}
    # Released records have these two choices in their settings. `prepare` makes the others again.
    return entry | {
        key: value for key, value in found.choices.items() if key in ("drop", "duplicates")
    }
