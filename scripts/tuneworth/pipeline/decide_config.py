"""This module writes the config of `tuneworth decide`.

It replaces only a file that it wrote itself, and that the user has not edited since.
"""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tuneworth.config.loading import LOCAL, merge_layers, read_config
from tuneworth.config.origin import table_of, was_fitted_on
from tuneworth.core.errors import UserError
from tuneworth.core.settings import literal
from tuneworth.data.settings import DatasetOptions
from tuneworth.decisions.objective import AUTO
from tuneworth.pipeline.config import Config
from tuneworth.sources.input_format import ModelInputFormat
from tuneworth.store.files import is_unedited, numbered_names, signed, slug, write_text
from tuneworth.store.records import read_record

BESIDE = Path("decide.yaml")  # Our config goes here if config.yaml is the user's own.
Layer = dict[str, Any]  # A layer holds the keys of one config file, as YAML loads them.


@dataclass(frozen=True)
class ConfigFiles:
    """These are the config that we write and, if there is one, the user's own.

    Ours is merged over the user's, so that their algorithms and settings apply too.
    """

    paths: list[Path]  # The last path is that of our config.
    users: Layer

    @property
    def folder(self) -> Path:
        return self.paths[0].parent

    def locate(self, path: Path | str) -> Path:
        """Resolve a path of the config against the config's folder."""
        return self.folder / Path(path).expanduser()

    def with_located_paths(self, entry: Layer) -> Layer:
        return entry | {
            key: str(self.locate(entry[key])) for key in ("path", "test_path") if key in entry
        }

    def entry_for(self, path: Path, target: str, users: Config) -> tuple[str, dict[str, Any]]:
        """Return the table's dataset name, and any options that the user's config gives it.

        A table that is not in that config gets a name under which it replaces no other table's
        model.
        """
        entries, table = users.datasets, self.locate(path).resolve()
        for name, entry in entries.items():
            is_same_file = entry.path and self.locate(entry.path).resolve() == table
            if is_same_file and _normalised(str(entry.target)) == _normalised(target):
                known = [*DatasetOptions.known_keys(), "test_path"]
                return name, {key: value for key, value in entry.given().items() if key in known}
        name, models = _name_of(path), self.folder / users.output_dir / "decide"
        if _target_of(models, name) not in (None, _normalised(target)):
            name = f"{name}_{_normalised(target)}"
        free = (numbered for numbered in numbered_names(name) if numbered not in entries)
        return next(name for name in free if self._may_replace(models, name, table, target)), {}

    def _may_replace(self, models: Path, name: str, table: Path, target: str) -> bool:
        """Return False if a model of another table or another target is saved under this name."""
        if (saved_target := _target_of(models, name)) != _normalised(target):
            return saved_target is None
        model = _model_of(models, name)
        is_same_file = table == (table_of(model) or self._written_path(name))
        return is_same_file or (table.is_file() and was_fitted_on(model, table))

    def _written_path(self, name: str) -> Path | None:
        """Return the table's path in the config that we last wrote.

        A model of format 2 does not record that path itself.
        """
        ours = read_config(self.paths[-1]) if self.paths[-1].exists() else {}
        entry = ours.get("datasets", {}).get(name)
        return self.locate(entry["path"]).resolve() if entry else None

    def layer(self, name: str, entry: Layer, settings: Layer) -> Layer:
        """Return our config's keys. Without a user's config, they switch the two studies off."""
        ours = {"datasets": {name: entry}, "decide": {"datasets": [name]} | settings}
        others_off: Layer = {"tuning": {"datasets": []}, "nn": {"datasets": []}}
        return ours | (others_off if len(self.paths) == 1 else {})

    def merged(self, ours: Layer) -> Layer:
        return merge_layers(self.users, ours)

    def write(self, ours: Layer) -> None:
        body = yaml.safe_dump(ours, sort_keys=False, allow_unicode=True, default_flow_style=None)
        write_text(self.paths[-1], signed(body))


def config_files(folder: Path) -> ConfigFiles:
    """Return the config files for a folder, or raise a UserError if ours has been edited."""
    local, beside = folder / LOCAL, folder / BESIDE
    if _is_replaceable(local):
        return ConfigFiles([local], {})
    if not _is_replaceable(beside):
        raise UserError(
            f"{BESIDE} has your edits, and decide would overwrite them. Move it away, or run it as "
            f"it is: tuneworth run decide --configfile {LOCAL} {BESIDE}"
        )
    return ConfigFiles([local, beside], read_config(local))


def decide_layer(given: Layer) -> Layer:
    """Return the config's `decide` section for these options.

    Each option also clears the key that it conflicts with, in case the user's config sets that.
    """
    cleared: Layer = {"metric": AUTO} if "costs" in given else {}
    cleared |= {"costs": None} if "metric" in given else {}
    cleared |= {"trials": None} if "minutes" in given else {}
    numbers = {key: literal(given[key]) for key in ("minutes", "trials", "costs") if key in given}
    return cleared | given | numbers


def with_earlier_options(earlier: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Merge the given options over the earlier ones.

    Lists are joined, so that `--drop id` does not bring back a column that was dropped earlier.
    """
    lists = {key: earlier[key] + given[key] for key in given if isinstance(earlier.get(key), list)}
    return earlier | given | {key: list(dict.fromkeys(items)) for key, items in lists.items()}


def _name_of(path: Path) -> str:
    """Return a file's name without its format, so that sales.2023.csv becomes sales.2023."""
    return Path(path.name.lstrip(".").removesuffix(".gz")).stem.strip() or "table"


def _model_of(models: Path, name: str) -> Path:
    return models / slug(name) / "model.joblib"


def _target_of(models: Path, name: str) -> str | None:
    """Return the target of the model that is saved under this name, if there is one."""
    path = ModelInputFormat.path_beside(_model_of(models, name))
    return _normalised(read_record(path, ModelInputFormat).table.target) if path.exists() else None


def _normalised(target: str) -> str:
    return unicodedata.normalize("NFC", target).strip().casefold()


def _is_replaceable(path: Path) -> bool:
    return not path.is_symlink() and (not path.exists() or is_unedited(path))
