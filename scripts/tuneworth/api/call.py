"""A call of `tuneworth.decide`: its frames as files in its folder, and its objects as they are."""

import shutil
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from tuneworth.api.answer import Answer
from tuneworth.api.spaces import declared_space
from tuneworth.cli.table_options import TABLE_KEYS
from tuneworth.config.loading import checked
from tuneworth.core.errors import UserError, suggest
from tuneworth.data.column_types.cells import as_pandas
from tuneworth.data.reading.given_frames import given_frame, save_frame
from tuneworth.data.settings import SPLIT_KEYS, DatasetOptions
from tuneworth.decisions.settings import GIVEN
from tuneworth.models.calls import unfitted_copy
from tuneworth.pipeline.decide_config import decide_layer
from tuneworth.pipeline.one_table import Question, decide_on_table
from tuneworth.sources.summaries import Survey
from tuneworth.sources.survey import survey
from tuneworth.store.files import atomic, file_checksum, numbered_names

_LISTS = ("drop", "keep", "categorical", "missing")


@dataclass(frozen=True)
class Call:
    frame: Any  # of pandas, or of any library that narwhals knows
    test: Any
    options: dict[str, Any]  # the keys of its dataset
    settings: dict[str, Any]  # those of `decide`, as the caller gave them
    cores: int | None
    started: float


def answer_call(call: Call, kept_in: str | PathLike[str] | None) -> Answer:
    temporary = None if kept_in else tempfile.TemporaryDirectory(prefix="tuneworth-")
    folder = Path(temporary.name if temporary else str(kept_in)).expanduser().resolve()
    named = [call.options.get(key) for key in ("target", "weight", *SPLIT_KEYS)]
    frame = given_frame(call.frame, named)
    settings, options = _settings(call.settings), _options(call, frame)
    table = _keep_frame(frame, options["target"], folder, "table")
    if "baseline" in settings:
        given = [one for one in (call.frame, call.test) if one is not None]
        settings["baseline"]["frames"] = list(map(as_pandas, given))
    if call.test is not None:
        test = given_frame(call.test, named)
        options["test_path"] = str(_keep_frame(test, options["target"], folder, "test"))
    try:
        checked(DatasetOptions, {"target": options["target"]})
        question = Question(table, options, settings, folder, call.cores, call.started)
        answer = Answer.read(decide_on_table(question, _look), temporary)
    except UserError as error:
        raise ValueError(str(error)) from error
    # A notebook shows the whole answer as a cell's value.
    print(answer.text.split("\n\n")[0] if "ipykernel" in sys.modules else answer.text)
    return answer


def _keep_frame(frame: pd.DataFrame, target: str, folder: Path, stem: str) -> Path:
    """Each different frame gets a file of its own, and with that a name and a model of its own."""
    with tempfile.TemporaryDirectory() as drafts:
        save_frame(frame, target, draft := Path(drafts, "draft.parquet"))
        checksum = file_checksum(draft)
        paths = (folder / f"given/{name}.parquet" for name in numbered_names(stem))
        path = next(one for one in paths if not one.exists() or file_checksum(one) == checksum)
        if not path.exists():
            with atomic(path) as copy:
                shutil.copyfile(draft, copy)
    return path.relative_to(folder)


def _look(path: Path, options: dict[str, Any]) -> Survey:
    keys = {key: value for key, value in options.items() if key != "test_path"}
    test = Path(options["test_path"]) if "test_path" in options else None
    found = survey(path, checked(DatasetOptions, keys), test)
    if found.summary is None:
        raise UserError(f'{found.question} Add task="classification" or task="regression".')
    return found


def _options(call: Call, frame: pd.DataFrame) -> dict[str, Any]:
    """As a config would spell them."""
    options = {key: _plain(value) for key, value in call.options.items() if value is not None}
    if unknown := [key for key in options if key not in TABLE_KEYS]:
        known = [*call.settings, "cores", "test", "folder", *TABLE_KEYS]
        raise TypeError(f"decide() has no option {unknown[0]!r}. {suggest(unknown[0], known)}")
    options |= {key: _listed(options[key]) for key in _LISTS if key in options}
    if "test_path" in options:
        options["test_path"] = str(Path(options["test_path"]).expanduser().resolve())
    # Parquet forgets that a column of numbers is categories.
    marked = frame.select_dtypes("category").columns.map(str).difference([options["target"]])
    if len(marked):
        options["categorical"] = [*marked, *options.get("categorical", [])]
    return options


def _plain(value: Any) -> Any:
    """Names and labels are text, whatever their type in the frame."""
    if pd.api.types.is_list_like(value):
        return list(map(str, value))
    return str(value)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    settings = {key: value for key, value in given.items() if value is not None}
    if (costs := settings.get("costs")) is not None:
        if not isinstance(costs, Mapping) or costs.keys() != {"fp", "fn"}:
            raise ValueError('`costs` must be like {"fp": 1, "fn": 10}.')
        settings["costs"] = {key: str(value) for key, value in costs.items()}
    if {"minutes", "trials"} <= settings.keys():
        raise ValueError("`trials` takes the place of `minutes`. Give one of the two.")
    settings |= {
        k: _plain(settings[k]) for k in ("minutes", "trials", "algorithms") if k in settings
    }
    if not isinstance(metric := settings.get("metric", ""), str):
        settings |= _scorer_settings(metric)
    if "baseline" in settings:
        settings["baseline"] = _baseline_settings(settings["baseline"])
    if "space" in settings:
        settings["space"], settings["objects"] = declared_space(settings["space"])
    return decide_layer(settings)


def _baseline_settings(estimator: Any) -> dict[str, Any]:
    try:
        return {
            "class": f"{GIVEN}.{type(estimator).__name__}",
            "estimator": unfitted_copy(estimator),
        }
    except TypeError as error:
        raise ValueError(f"`baseline` must be a scikit-learn estimator: {error}") from error


def _scorer_settings(scorer: Any) -> dict[str, Any]:
    name = getattr(getattr(scorer, "_score_func", scorer), "__name__", "")
    return {"metric": f"{GIVEN}.{name if name.isidentifier() else 'score'}", "scorer": scorer}
