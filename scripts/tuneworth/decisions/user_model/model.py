"""The user's model, with the data and the settings that scikit-learn itself would give it."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import sklearn
from sklearn.utils import get_tags

from tuneworth.core.errors import UserError
from tuneworth.core.struct import Task
from tuneworth.core.wording import counted, listed
from tuneworth.data.column_types.cells import tidy_name
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.user_model.frozen import refuse_unless_refitted
from tuneworth.decisions.user_model.searches import fields_from_search, is_search
from tuneworth.models.composition import unfitted_copy

# These settings of `sklearn.set_config` change what an estimator computes.
_CONFIG_KEYS = ("transform_output", "enable_metadata_routing", "assume_finite", "sparse_interface")
# LightGBM and CatBoost make up such names for the columns of an array.
_MADE_UP_NAME = re.compile(r"(Column_)?\d+")
_TASKS: dict[str, Task] = {"classifier": "classification", "regressor": "regression"}


@dataclass(frozen=True, eq=False)
class UserModel:
    estimator: Any  # This unfitted copy is never changed.
    table: UserTable | None = None  # It gets these rows. A benchmark has only its matrix.
    sklearn_config: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)  # It maps a repr to an object in `space`.
    groups: Array | None = None  # These are the caller's `groups`, in the caller's order of rows.
    takes_series: bool = True  # It gets its target as a Series, unless the caller gave an array.
    has_fixed_columns: bool = False  # It must get exactly the columns of `table`.
    has_fewer_columns: bool = False  # It was fitted before, on only some of the table's columns.
    is_frozen: bool = False  # Fitting does not change it, so only a test set can score it.
    # If the user gave a scikit-learn search, `estimator` is the one within, and these are set.
    search_space: dict[str, Any] | None = None
    unfitted_search: Any = None  # This is fitted in the place of `estimator` as it was given.
    was_tuned: bool = False  # The search was fitted, and `estimator` has its best parameters.
    # These two are set with its search space: whether the user gave it, and how far ours may grow.
    has_given_space: bool = False
    range_limits: dict[str, tuple[float, float]] = field(default_factory=dict)


def current_sklearn_config() -> dict[str, Any]:
    """Return the calling thread's scikit-learn settings, which the user's model must run under."""
    config = sklearn.get_config()
    return {key: config[key] for key in _CONFIG_KEYS if key in config}


def load_user_model(
    given: Any, dataset: Dataset, table: UserTable | None, **fields: Any
) -> UserModel:
    """Check an estimator, which may be fitted, and return it with the columns that it must get."""
    try:
        estimator = unfitted_copy(given)
    except TypeError as error:
        raise UserError(f"`baseline` must be a scikit-learn estimator: {error}") from error
    _refuse_other_task(estimator, dataset.task)
    is_frozen = refuse_unless_refitted(estimator, has_test_set=dataset.test_rows > 0)
    is_array = table is not None and table.container != "frame"
    model = UserModel(estimator, table, has_fixed_columns=is_array, is_frozen=is_frozen, **fields)
    if is_search(given):
        from_search = fields_from_search(given)
        model = replace(model, **from_search | {"choices": from_search["choices"] | model.choices})
    offered = table.names if table else [column.name for column in dataset.columns]
    names, count = _fitted_columns(given, offered)
    if names and table and not is_array:
        chosen = table.with_columns(_matching_columns(names, offered))
        return replace(
            model, table=chosen, has_fixed_columns=True, has_fewer_columns=len(names) < len(offered)
        )
    if count and (count != len(offered) or (names and not table and names != offered)):
        raise UserError(
            f"your model was fitted on {counted(count, 'column')} that cannot be matched by "
            f"name to the table's {len(offered)} ({listed(map(repr, offered))}). Drop the others "
            "so that the table has just its columns, in their order, or give the model unfitted."
        )
    return replace(model, has_fixed_columns=True) if count else model


def task_of(estimator: Any) -> Task | None:
    """Return the task that an estimator's tags state, if they do."""
    try:
        kind = get_tags(estimator).estimator_type
    except AttributeError:  # It does not follow scikit-learn's API that far.
        return None
    return _TASKS.get(kind)


def _refuse_other_task(estimator: Any, task: Task) -> None:
    if (own := task_of(estimator)) not in (None, task):
        raise UserError(
            f"your model is for {own}, but the target was read as one for {task}. If {own} is "
            f'meant, say so with --task {own}, or task="{own}".'
        )


def _fitted_columns(model: Any, offered: list[Any]) -> tuple[list[str], int]:
    """Return the names, if it has any, and the number of the columns that a model was fitted on."""
    last = model.steps[0][1] if hasattr(model, "steps") else model
    found = getattr(model, "feature_names_in_", None)
    found = getattr(last, "feature_names_", None) if found is None else found  # This is CatBoost's.
    names = [] if found is None else list(map(str, found))
    count = len(names) or int(getattr(model, "n_features_in_", 0) or 0)
    are_made_up = all(map(_MADE_UP_NAME.fullmatch, names)) and not set(names) <= set(offered)
    return [] if are_made_up else names, count


def _matching_columns(names: list[str], offered: list[Any]) -> dict[Any, Any]:
    """Return the table's name and the model's name of each column, in the model's order."""

    def loosely(name: Any) -> str:  # LightGBM turns spaces into underscores.
        return tidy_name(name).casefold().replace(" ", "_")

    known = {loosely(name): name for name in offered} | {name: name for name in offered}
    matches = {name: known.get(name, known.get(loosely(name))) for name in names}
    if lacking := [name for name, match in matches.items() if match is None]:
        raise UserError(
            f"your model was fitted on {listed(map(repr, lacking))}, which it cannot get here: a "
            "model never gets the target, the weight, a column under `drop`, or one that the table "
            "or the test set lacks. If it is under `drop`, take it out of that. Otherwise fit your "
            "model without it, or give the model unfitted."
        )
    return {
        match: match if name == str(match).replace(" ", "_") else name
        for name, match in matches.items()
    }
