"""Keep a call's data, trials, model and report in a folder, as the command does."""

import hashlib
import io
from pathlib import Path

import joblib
import pyarrow.parquet

from tuneworth.api.answer import Answer, StoredAnswer
from tuneworth.api.arguments import DecideArguments, PreparedData
from tuneworth.core.interface import Interface
from tuneworth.core.seeds import digest
from tuneworth.core.struct import Params
from tuneworth.decision_study.job import run_and_save, save_result
from tuneworth.decision_study.loading import with_plan
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.run import DecisionResult
from tuneworth.decisions.settings import GIVEN
from tuneworth.decisions.train.budget import Resources
from tuneworth.pipeline.decide_config import decide_layer
from tuneworth.pipeline.one_table import (
    TableQuestion,
    planned_decision,
    stored_answer,
    table_options_in,
)
from tuneworth.sources.inspection import inspect_prepared
from tuneworth.store.files import atomic, file_checksum, numbered_names


def decide_in_folder(
    arguments: DecideArguments, folder: Path, resources: Resources, verbose: bool
) -> Answer:
    files = _data_files(arguments, folder)
    question = _question(arguments, files, folder)
    data = arguments.prepare(table_options_in(question))
    inputs = arguments.inputs(data)
    question = _with_objects(question, arguments, inputs)
    _write_files(files, folder)
    with planned_decision(
        question, inspect_prepared(data.prepared, data.options, None), verbose
    ) as plan:
        inputs = with_plan(inputs, plan.decide, *plan.decide.datasets)
        result = run_and_save(plan.decide, inputs, resources)
    # These are read now, since another call may write to the same folder.
    text = plan.decision_page.with_name("details.txt").read_text("utf-8").strip()
    stored = StoredAnswer(plan.decision_page, text, stored_answer(plan, Interface.PYTHON))
    return Answer(result, inputs, data, arguments, stored)


def write_to_folder(
    arguments: DecideArguments,
    data: PreparedData,
    inputs: DecisionInputs,
    result: DecisionResult,
    folder: Path,
) -> Path:
    """Write the files of a decision that was made in memory, and return the path of its page."""
    _write_files(files := _data_files(arguments, folder), folder)
    question = _with_objects(_question(arguments, files, folder), arguments, inputs)
    with planned_decision(
        question, inspect_prepared(data.prepared, data.options, None), False
    ) as plan:
        save_result(plan.decide, result)
    return plan.decision_page


def _data_files(arguments: DecideArguments, folder: Path) -> dict[Path, bytes]:
    """Return the table and any test set as Parquet, by their paths within the folder.

    Each different frame gets a file of its own, and with that a name and a model of its own.
    """
    files = {}
    for stem, table in zip(("table", "test"), arguments.data.arrow_tables(), strict=False):
        pyarrow.parquet.write_table(table, content := io.BytesIO())
        checksum = hashlib.sha256(content.getvalue()).hexdigest()
        for name in numbered_names(stem):
            path = Path(f"given/{name}.parquet")
            if not (folder / path).exists() or file_checksum(folder / path) == checksum:
                files[path] = content.getvalue()
                break
    return files


def _write_files(files: dict[Path, bytes], folder: Path) -> None:
    for path, content in files.items():
        if not (folder / path).exists():
            with atomic(folder / path) as draft:
                draft.write_bytes(content)


def _question(arguments: DecideArguments, files: dict[Path, bytes], folder: Path) -> TableQuestion:
    table, *test = files
    options = arguments.table_options | ({"test_path": str(test[0])} if test else {})
    settings = dict(arguments.settings)
    if arguments.baseline is not None:
        settings["baseline"] = {"class": arguments.baseline_label, "file": None}
    return TableQuestion(
        table, options, decide_layer(settings), folder, arguments.top_level, Interface.PYTHON
    )


def _with_objects(
    question: TableQuestion, arguments: DecideArguments, inputs: DecisionInputs
) -> TableQuestion:
    """Add what identifies the user's model and folds, so that other ones get other records."""
    settings: Params = dict(question.settings)
    if inputs.cv:
        splits = [[train.tolist(), test.tolist()] for train, test in inputs.cv.splits]
        settings["cv"] = f"{GIVEN}.{digest([splits, inputs.cv.are_rows_independent])}"
    if (user := inputs.user_model) and user.table:
        # The repr of a dtype cuts a long list of categories short.
        dtypes = [
            [repr(name), repr(dtype), list(map(repr, getattr(dtype, "categories", ())))]
            for name, dtype in user.table.parts[0].dtypes.items()
        ]
        given = [
            dtypes,
            user.table.container,
            user.takes_series,
            user.has_fixed_columns,
            user.sklearn_config,
        ]
        if user.search_space is not None:
            given += [user.search_space, joblib.hash(user.unfitted_search)]
        settings["baseline"] = settings["baseline"] | {
            "estimator": user.estimator,
            "inputs_digest": digest(given),
        }
    return question._replace(settings=settings)
