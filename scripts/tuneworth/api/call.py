"""Run one call of `tuneworth.decide`: in memory or, if a folder is given, with stored trials."""

import sys
import warnings
from os import PathLike
from pathlib import Path
from typing import Any

with warnings.catch_warnings():  # Optuna's progress bar warns in a notebook, and we do not use it.
    warnings.filterwarnings("ignore", "IProgress not found")
    import tqdm.auto  # noqa: F401

from tuneworth.api.answer import Answer
from tuneworth.api.arguments import DecideArguments, check_arguments
from tuneworth.core.errors import UserError
from tuneworth.core.struct import Params
from tuneworth.decisions.caller_state import apart_from_the_caller
from tuneworth.decisions.progress import ProgressLine, describe_start
from tuneworth.decisions.run import run_decision
from tuneworth.decisions.train.budget import Resources
from tuneworth.decisions.warm_up import checked_cores


def answer_call(
    data: Params,
    settings: Params,
    options: Params,
    baseline: Any,
    cv: Any,
    seed: Any,
    min_gain: Any,
    cores: Any,
    verbose: bool,
    folder: str | PathLike[str] | None,
    started: float,
) -> Answer:
    try:
        arguments = check_arguments(data, settings, options, baseline, cv, seed, min_gain)
        with apart_from_the_caller(), ProgressLine(verbose) as line:
            resources = Resources(
                checked_cores(cores), started, draws_page=bool(folder), show=line.show
            )
            if not folder:
                return _decide_in_memory(arguments, resources, verbose)
            from tuneworth.api.folder import (
                decide_in_folder,
            )  # Only this needs the config and store.

            return decide_in_folder(
                arguments, Path(folder).expanduser().resolve(), resources, verbose
            )
    except UserError as error:
        raise ValueError(str(error)) from error


def _decide_in_memory(arguments: DecideArguments, resources: Resources, verbose: bool) -> Answer:
    table = arguments.prepare(arguments.table_options)
    inputs = arguments.with_learners(arguments.inputs(table))
    if verbose:
        print(
            describe_start(inputs.name, table.summary, inputs.options), file=sys.stderr, flush=True
        )
    return Answer(run_decision(inputs, resources), inputs, table, arguments)
