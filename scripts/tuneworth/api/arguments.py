"""Check the arguments of `tuneworth.decide`, and turn them into the inputs of a decision."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tuneworth.api.data import CallerData
from tuneworth.core.errors import UserError, suggest
from tuneworth.core.settings import Seed, Settings
from tuneworth.core.struct import Params, Task
from tuneworth.core.validation import checked
from tuneworth.core.wording import counted
from tuneworth.data.prepare import PreparedDataset, prepare_table
from tuneworth.data.raw.user_columns import kept_rows, row_numbers_by_part, user_table, with_texts
from tuneworth.data.raw.user_table import UserTable
from tuneworth.data.reading.readers import read_file
from tuneworth.data.settings import GROUP, NONE, SPLIT_KEYS, TIME, DatasetOptions
from tuneworth.data.summary import DatasetSummary
from tuneworth.data.task import infer_task
from tuneworth.data.user_folds import given_folds
from tuneworth.decisions.catalog import choose_learners, with_baseline
from tuneworth.decisions.inputs import DecisionInputs, with_usual_positive_class
from tuneworth.decisions.objective import SCORERS, is_import_path, names_for, refuse_other_task
from tuneworth.decisions.settings import (
    BASELINE,
    GIVEN,
    SPACE_NEEDS_BASELINE,
    DecisionOptions,
    Learner,
)
from tuneworth.decisions.user_model.given_space import declared_space
from tuneworth.decisions.user_model.model import current_sklearn_config, load_user_model, task_of
from tuneworth.stats.settings import AnalysisSettings

NAME = "table"  # The answer calls the caller's data this.
_LISTS = ("drop", "keep", "categorical", "missing")
_OTHER_ARGUMENTS = [
    "baseline",
    "cv",
    "groups",
    "test",
    "seed",
    "min_gain",
    "cores",
    "verbose",
    "folder",
]
# scikit-learn and the command have these names for our arguments.
_OTHER_NAMES = {
    "estimator": "baseline",
    "n_jobs": "cores",
    "output_dir": "folder",
    "param_distributions": "space",
    "param_grid": "space",
    "quiet": "verbose",
    "random_state": "seed",
    "sample_weight": "weight",
    "scoring": "metric",
}


class _TopLevelSettings(Settings):
    seed: Seed = 0
    analysis: AnalysisSettings = AnalysisSettings()


class PreparedData(NamedTuple):
    prepared: PreparedDataset
    options: DatasetOptions  # It was prepared with these, which hold none of our own choices.
    test_file_cells: list[pd.DataFrame]  # If there is a `test_path`, this holds its rows.

    @property
    def summary(self) -> DatasetSummary:
        return self.prepared.dataset.summary(self.prepared.notes.but(name=NAME))


@dataclass(frozen=True, eq=False)
class DecideArguments:
    """The arguments of one call. The three dictionaries are spelt as a config would have them."""

    data: CallerData
    table_options: Params
    settings: Params
    top_level: Params  # These are the seed and `min_gain`, if they were given.
    baseline: Any
    cv: Any
    sklearn_config: dict[str, Any]

    def prepare(self, table_options: Params) -> PreparedData:
        keys = {key: value for key, value in table_options.items() if key != "test_path"}
        options, (table, *test) = checked(DatasetOptions, keys), self.data.tables()
        if options.task is None:
            task, question = task_of(self.baseline) or self._task_of_metric(), ""
            if task is None:
                task, question = infer_task(table, options)  # type: ignore[assignment]
            if task is None:
                raise UserError(f'{question} Add task="classification" or task="regression".')
            options = options.but(task=task)
        if options.task == "regression" and options.positive is not None:
            raise UserError("`positive` needs classes, but the task is regression.")
        path = table_options.get("test_path")
        prepared = prepare_table(table, options, test[0] if test else path and Path(path))
        if test or not path:
            return PreparedData(prepared, options, [])
        rows = row_numbers_by_part(prepared.dataset)[1]
        return PreparedData(prepared, options, [read_file(Path(path), options).frame.loc[rows]])

    def inputs(self, prepared_data: PreparedData) -> DecisionInputs:
        """Return the decision's inputs, as yet without its algorithms."""
        prepared, table_options, test_cells = prepared_data
        data, dataset = self.data, prepared.dataset
        if table_options.positive is None:
            dataset = with_usual_positive_class(dataset)
        options = _checked_options(self.settings)
        top_level = checked(_TopLevelSettings, self.top_level)
        weight = None if table_options.weight is None else str(table_options.weight)
        inputs = DecisionInputs(
            NAME,
            with_texts(dataset, [*kept_rows(data.frames, dataset), *test_cells]),
            options,
            [],
            prepared.notes.target,
            weight,
            top_level.analysis,
            top_level.seed,
            array_width=0 if data.container == "frame" else data.given[0].shape[1],
        )
        if is_import_path(options.metric):
            inputs = replace(inputs, scorer_features=self._user_table(prepared_data, [weight]))
        if self.baseline is not None:
            model = load_user_model(
                self.baseline,
                dataset,
                self._user_table(prepared_data, [weight, *table_options.drop]),
                sklearn_config=self.sklearn_config,
                choices=options.objects,
                groups=data.groups,
                takes_series=data.is_y_a_series,
            )
            inputs = replace(inputs, user_model=model)
        if self.cv is None:
            return inputs
        if data.y.isna().any() and not isinstance(self.cv, int):
            raise UserError(
                f"the target has {counted(data.y.isna().sum(), 'missing value')}, so your folds "
                "cannot be scored as they are. Drop those rows first."
            )
        cv = given_folds(self.cv, data.given[0], data.y, self._groups(), bool(dataset.labels))
        return replace(inputs, cv=cv)

    def _user_table(self, prepared_data: PreparedData, barred: list[Any]) -> UserTable:
        """Return the caller's own rows, without the target and the `barred` columns."""
        data, dataset = self.data, prepared_data.prepared.dataset
        cells = [*kept_rows(data.given, dataset), *prepared_data.test_file_cells]
        (y,) = kept_rows([data.y], dataset)
        return user_table(cells, dataset, [data.target, *barred], y, data.container)

    def with_learners(self, inputs: DecisionInputs) -> DecisionInputs:
        """Return the inputs with the built-in algorithms that were chosen, and the user's model."""
        options, task = inputs.options, inputs.dataset.task
        refuse_other_task(options.metric, task, NAME)
        learners = choose_learners(options.algorithms, task, {}, lambda name: bool(find_spec(name)))
        if self.baseline is not None:
            own = Learner.model_validate(
                {"name": BASELINE, "class": self.baseline_label, "space": options.space}
            )
            is_pipeline = hasattr(inputs.user_model and inputs.user_model.estimator, "steps")
            learners = with_baseline(learners, own, is_pipeline)
        return replace(inputs, chosen_learners=learners)

    @property
    def baseline_label(self) -> str:
        return f"{GIVEN}.{type(self.baseline).__name__}"

    def _task_of_metric(self) -> Task | None:
        if "costs" in self.settings:
            return "classification"
        metric = _checked_options(self.settings).metric
        return next((task for task in SCORERS if metric in names_for(task)), None)

    def _groups(self) -> Any:
        """A splitter gets `groups` or, without them, the column that `group` names."""
        name, frame = self.table_options.get(GROUP), self.data.frames[0].rename(columns=str)
        if self.data.groups is None and isinstance(name, str) and name in frame:
            return frame[name].to_numpy()
        return self.data.groups


def check_arguments(
    data: Params,
    settings: Params,
    options: Params,
    baseline: Any,
    cv: Any,
    seed: Any,
    min_gain: Any,
) -> DecideArguments:
    options = {key: value for key, value in options.items() if value is not None}
    known = [*DatasetOptions.known_keys(), "test_path"]
    if unknown := [key for key in options if key not in known]:
        name = _OTHER_NAMES.get(unknown[0], unknown[0])
        hint = suggest(name, [*settings, *_OTHER_ARGUMENTS, *known])
        raise TypeError(f"decide() has no option {unknown[0]!r}. {hint}")
    if settings["space"] and baseline is None:
        raise UserError(f"decide: {SPACE_NEEDS_BASELINE}")
    if data["test"] is not None and "test_path" in options:
        raise UserError("`test` and `test_path` are both the test set. Give one of the two.")
    top_level = {} if seed is None else {"seed": _as_text(seed)}
    top_level |= {} if min_gain is None else {"analysis": {"min_gain": _as_text(min_gain)}}
    checked(_TopLevelSettings, top_level)
    spelled = _settings(settings)
    _checked_options(spelled)
    weights = options.pop("weight") if np.ndim(options.get("weight", "")) else None
    joined = CallerData.of(**data, named=[options.get(key) for key in ("weight", *SPLIT_KEYS)])
    if weights is not None:
        joined, options["weight"] = joined.with_weights(weights)
    table_options = _table_options(options, joined, has_folds=cv is not None)
    return DecideArguments(
        joined, table_options, spelled, top_level, baseline, cv, current_sklearn_config()
    )


def _checked_options(settings: Params) -> DecisionOptions:
    try:
        return checked(DecisionOptions, settings)
    except UserError as error:
        raise UserError(
            f"decide: {error}" if str(error).startswith("`") else f"decide.{error}"
        ) from None


def _table_options(given: Params, data: CallerData, has_folds: bool) -> Params:
    options = {"target": data.target} | {key: _as_text(value) for key, value in given.items()}
    for key in set(_LISTS) & options.keys():
        options[key] = options[key] if isinstance(options[key], list) else [options[key]]
    if "test_path" in options:
        options["test_path"] = str(Path(options["test_path"]).expanduser().resolve())
    if data.categorical:
        options["categorical"] = [*data.categorical, *options.get("categorical", [])]
    if data.group_column:
        if GROUP in options:
            raise UserError("`groups` and `group` both name the groups. Give one of the two.")
        options[GROUP] = data.group_column
    if has_folds:  # The folds are taken as they are, so we look for no other way to split.
        return {GROUP: NONE, TIME: NONE, "duplicates": "keep"} | options
    return options


def _as_text(value: Any) -> Any:
    """Names and labels are text in the settings, whatever their type is in the frame."""
    return list(map(str, value)) if pd.api.types.is_list_like(value) else str(value)


def _settings(given: Params) -> Params:
    settings = {key: value for key, value in given.items() if value is not None}
    if (costs := settings.get("costs")) is not None:
        if not isinstance(costs, Mapping) or costs.keys() != {"fp", "fn"}:
            raise UserError('`costs` must be like {"fp": 1, "fn": 10}.')
        settings["costs"] = {key: str(value) for key, value in costs.items()}
    if {"minutes", "trials"} <= settings.keys():
        raise UserError("`trials` takes the place of `minutes`. Give one of the two.")
    for key in {"minutes", "trials", "algorithms"} & settings.keys():
        settings[key] = _as_text(settings[key])
    if not isinstance(scorer := settings.get("metric", ""), str):
        name = getattr(getattr(scorer, "_score_func", scorer), "__name__", "")
        settings |= {
            "metric": f"{GIVEN}.{name if name.isidentifier() else 'score'}",
            "scorer": scorer,
        }
    if "space" in settings:
        settings["space"], settings["objects"] = declared_space(settings["space"])
    return settings
