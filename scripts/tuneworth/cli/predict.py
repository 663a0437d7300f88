"""Predict the rows of a file with the model that was saved in this folder. The file is read as the
study's table was. Its columns may be in any order, with or without the target."""

import argparse
import sys
from pathlib import Path

from tuneworth.cli.output import add_output_options, print_json, printing_to_stderr
from tuneworth.cli.table_options import add_table_options, given_table_options, with_flags
from tuneworth.config.loading import LOCAL, read_config
from tuneworth.core.errors import UserError
from tuneworth.core.validation import checked
from tuneworth.core.wording import counted
from tuneworth.data.settings import DatasetOptions
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.decide_config import BESIDE
from tuneworth.pipeline.saved_models import find_model
from tuneworth.sources.input_format import ModelInputFormat
from tuneworth.sources.table_files import explain_absence
from tuneworth.store.own_code import make_importable
from tuneworth.store.records import read_record

_FORMAT_OPTIONS = ["decimal", "day_first", "separator", "encoding", "header", "header_row", "sheet"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help="CSV, TSV (also .gz), Parquet, Excel, Stata or ARFF"
    )
    parser.add_argument(
        "--output", "-o", type=Path, required=True, metavar="OUT", help="named .csv or .parquet"
    )
    parser.add_argument(
        "--copy",
        nargs="+",
        action="extend",
        default=[],
        metavar="COLUMN",
        help="columns to copy into the output",
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--dataset", metavar="NAME", help="the dataset whose model to use, if there are several"
    )
    which.add_argument("--model", type=Path, metavar="FILE", help="a saved .joblib, anywhere")
    parser.add_argument("--configfile", type=Path, nargs="+", help="as given to the run")
    add_output_options(parser, "the results folder whose model to use (default: the latest run's)")
    add_table_options(
        parser, "if the file's format differs from that of the training table", _FORMAT_OPTIONS
    )


def run(args: argparse.Namespace) -> int:
    """Write the predictions for a file, print a summary, and return the exit status."""
    path, output = args.file.expanduser(), args.output.expanduser()
    configs = args.configfile or [file for file in (LOCAL, BESIDE) if file.exists()]
    if absence := explain_absence(path):
        raise UserError(absence)
    if args.model and args.output_dir:
        raise UserError(
            "--model and --output-dir both say where the model is. Give one of the two."
        )
    if args.model:
        model = args.model.expanduser()
    else:
        model = find_model(load_config(*map(read_config, configs)), args.dataset, args.output_dir)
    if absence := explain_absence(model):
        raise UserError(absence)
    if not (reading := ModelInputFormat.path_beside(model)).exists():
        raise UserError(
            f"{model} needs {reading.name} beside it. Copy that too, or save the model again."
        )
    options = checked(DatasetOptions, given_table_options(args))
    for file in (*configs, LOCAL):
        make_importable(file.parent)  # The model may hold an estimator of the user's own.

    # These are slow to import, so they wait until the arguments have been checked.
    from tuneworth.pipeline import prediction_files, predictions

    labels = read_record(reading, ModelInputFormat).table.labels
    prediction_files.refuse_overwriting(output, [path, model, reading, *configs], labels, args.copy)
    is_piped = prediction_files.is_standard_output(output)
    if is_piped and args.json:
        raise UserError("--json needs standard output for itself. Give --output a file.")
    try:
        with printing_to_stderr(args.json):
            summary = predictions.predict_file(model, path, output, options, args.copy)
    except UserError as error:
        raise UserError(f"{path}: {with_flags(str(error), 'predict', _FORMAT_OPTIONS)}") from error
    if args.json:
        files = {"predictions": str(output.resolve()), "model": str(model.resolve())}
        print_json({"format": 1, **summary._asdict(), "files": files})
        return 0
    unit = f", in {summary.unit}" if summary.unit else ""
    what = f"{counted(summary.rows, 'prediction')} of “{summary.target}”{unit}"
    written = [] if args.quiet else [f"Wrote {output}: {what}, by the model {model}."]
    for message in [*summary.warnings, *written]:
        print(message, file=sys.stderr if is_piped else sys.stdout)
    return 0
