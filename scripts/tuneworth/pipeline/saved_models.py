"""This module finds the saved model that `predict` uses if the user names no file."""

import sys
from pathlib import Path
from typing import NamedTuple

from tuneworth.config.origin import question_of, why_stale
from tuneworth.core.errors import UserError, match_name
from tuneworth.core.wording import listed
from tuneworth.pipeline.config import Config
from tuneworth.sources.input_format import ModelInputFormat
from tuneworth.store.files import slug
from tuneworth.store.on_request import outdated_notes


class _SavedModel(NamedTuple):
    path: Path
    # This identifies the config's current settings for the dataset, if it names the dataset.
    question: str | None
    remedy: str


def find_model(config: Config, dataset: str | None, output_dir: Path | None = None) -> Path:
    """Return the path of a decision's model, or else of one that `tuneworth run models` saved.

    The model is looked for in `output_dir`, which by default is the config's. A UserError is raised
    if there is none, if the choice is ambiguous, or if the model is stale.
    """
    if output_dir and output_dir.resolve() != Path(config.output_dir).resolve():
        return _model_of_another_run(output_dir, dataset)
    decided, tuned = _existing(_decided(config, dataset)), _existing(_tuned(config))
    if not (models := tuned | decided if dataset else decided or tuned):
        raise UserError(
            "no model is saved here. Run `tuneworth decide` first, or name one with --model."
        )
    name = _chosen_name(list(models), dataset)
    model, entry = models[name], config.datasets.get(name)
    table = Path(entry.path).expanduser() if entry and entry.path else None
    if cause := why_stale(model.path, table, model.question):
        raise UserError(
            f"the model of {name!r} is stale: {cause} since it was fitted. {model.remedy}, or use "
            f"it all the same with --model {model.path}."
        )
    for note in outdated_notes(Path(config.output_dir)):
        if note.startswith(str(model.path)):
            print(f"Warning: {note}", file=sys.stderr)
    return model.path


def _model_of_another_run(output_dir: Path, dataset: str | None) -> Path:
    """Return a model from a results folder about whose settings the config says nothing."""
    tuned = {path.stem: path for path in output_dir.glob("models/*.joblib")}
    decided = {path.parent.name: path for path in output_dir.glob("decide/*/model.joblib")}
    if not (models := tuned | decided if dataset else decided or tuned):
        raise UserError(f"no model is saved in {output_dir}.")
    model = models[_chosen_name(sorted(models), dataset and slug(dataset))]
    if ModelInputFormat.path_beside(model).exists() and (cause := why_stale(model, None, None)):
        raise UserError(
            f"the model in {output_dir} is stale: {cause} since it was fitted. Fit it again, or "
            f"use it all the same with --model {model}."
        )
    return model


def _chosen_name(names: list[str], dataset: str | None) -> str:
    if dataset is None and len(names) > 1:
        raise UserError(f"there are models of {listed(names)}. Choose one with --dataset.")
    return match_name(dataset or names[0], names, "dataset with a model")


def _decided(config: Config, dataset: str | None) -> dict[str, _SavedModel]:
    """Return where the decisions' models would be saved.

    The command's config names only its latest table, so an earlier one is included if asked for.
    """
    return {
        name: _SavedModel(
            Path(config.output_dir, "decide", slug(name), "model.joblib"),
            config.decide.question(config, name) if name in config.decide.datasets else None,
            "Decide again",
        )
        for name in [*config.decide.datasets, *filter(None, [dataset])]
    }


def _tuned(config: Config) -> dict[str, _SavedModel]:
    """Return where the tuning study's models would be saved."""
    return {
        name: _SavedModel(
            Path(config.output_dir, "models", f"{slug(name)}.joblib"),
            question_of(config, name),
            "Run `tuneworth run models`",
        )
        for name in config.tuning.datasets
    }


def _existing(models: dict[str, _SavedModel]) -> dict[str, _SavedModel]:
    return {
        name: model
        for name, model in models.items()
        if model.path.exists() and ModelInputFormat.path_beside(model.path).exists()
    }
