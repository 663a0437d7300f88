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


def find_model(config: Config, dataset: str | None) -> Path:
    """Return the path of a decision's model, or else of one that `tuneworth run models` saved.

    Raise a UserError if there is none, if the choice is ambiguous, or if the model is stale.
    """
    decided, tuned = _existing(_decided(config, dataset)), _existing(_tuned(config))
    if not (models := tuned | decided if dataset else decided or tuned):
        raise UserError(
            "no model is saved here. Run `tuneworth decide` first, or name one with --model."
        )
    if dataset is None and len(models) > 1:
        raise UserError(f"there are models of {listed(models)}. Choose one with --dataset.")
    name = match_name(dataset or next(iter(models)), models, "dataset with a model")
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
