"""Predict the rows of a file with the model that was saved in this folder. The file is read as the
study's table was. Its columns may be in any order, with or without the target."""

import argparse
import sys
from functools import reduce
from pathlib import Path

from tuneworth.cli.table_options import add_table_options, given_table_options, run_reader
from tuneworth.config.loading import LOCAL, merge_layers, read_config
from tuneworth.core.errors import UserError, match_name
from tuneworth.core.wording import listed
from tuneworth.data.summary import ModelReading
from tuneworth.data.table_files import explain_absence
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.decide_config import BESIDE
from tuneworth.store.files import slug
from tuneworth.store.on_request import outdated_notes

_KEYS = ["decimal", "day_first", "separator", "encoding", "header", "header_row", "sheet"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="CSV, TSV (also .gz), Parquet, Excel or ARFF")
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="OUT.csv")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--dataset", metavar="NAME", help="whose model, where there are several")
    which.add_argument("--model", type=Path, metavar="FILE", help="a saved .joblib, anywhere")
    parser.add_argument("--configfile", type=Path, nargs="+", help="as given to the run")
    add_table_options(parser, "where the file is written otherwise than the study's table", _KEYS)


def run(args: argparse.Namespace) -> int:
    path, output = args.file.expanduser(), args.output.expanduser()
    configs = args.configfile or [file for file in (LOCAL, BESIDE) if file.exists()]
    if absence := explain_absence(path):
        raise UserError(absence)
    model = args.model.expanduser() if args.model else _find_model(configs, args.dataset)
    if absence := explain_absence(model):
        raise UserError(absence)
    if not (reading := ModelReading.path_beside(model)).exists():
        raise UserError(
            f"{model} needs {reading.name} beside it. Copy that too, or save the model again."
        )
    _refuse_overwriting(output, [path, model, reading, *configs])
    arguments = [f"--model={model}", f"--output={output}"]
    arguments += [f"--code-folder={file.parent}" for file in (*configs, LOCAL)]
    options = given_table_options(args)
    print(run_reader("predict_rows", path, options, "predict", _KEYS, arguments), end="")
    return 0


def _find_model(configs: list[Path], dataset: str | None) -> Path:
    """A decision's or, failing that, one that `tuneworth run models` saved."""
    config = load_config(reduce(merge_layers, map(read_config, configs), {}))
    out = Path(config.output_dir)
    for note in outdated_notes(out):
        if ".joblib" in note and not config.decide.datasets:
            print(f"Warning: {note}", file=sys.stderr)
    tuned = {name: out / f"models/{slug(name)}.joblib" for name in config.tuning.datasets}
    names = [*config.decide.datasets, *filter(None, [dataset])]
    decided = {name: out / f"decide/{slug(name)}/model.joblib" for name in names}
    tuned, decided = ({n: p for n, p in one.items() if p.exists()} for one in (tuned, decided))
    if not (models := tuned | decided if dataset else decided or tuned):
        raise UserError(
            "no model is saved here. Run `tuneworth decide` first, or name one with --model."
        )
    if dataset is None and len(models) > 1:
        raise UserError(f"there are models of {listed(models)}. Choose one with --dataset.")
    return models[match_name(dataset or next(iter(models)), models, "dataset with a model")]


def _refuse_overwriting(output: Path, inputs: list[Path]) -> None:
    if output.is_dir() or output.suffix.lower() not in (".csv", ".txt", ""):
        raise UserError(f"--output {output} must name a CSV file.")
    if output.exists() and not _holds_predictions(output):
        raise UserError(f"{output} exists, and holds no predictions. Choose another --output.")
    if output.exists() and any(output.samefile(path) for path in inputs):
        raise UserError(f"--output would overwrite {output}, which it reads. Choose another.")


def _holds_predictions(path: Path) -> bool:
    """Earlier predictions may be replaced, and so may an empty file."""
    with path.open("rb") as file:
        return file.readline(100).strip().split(b",p_")[0] in (b"prediction", b"")
