"""A decision's inputs are the data, the options, and any model and folds of the user's."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.core.seeds import derive_seed
from tuneworth.data.dataset import Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.data.settings import GROUP
from tuneworth.data.user_folds import GivenFolds
from tuneworth.decisions.costs import FOLDS
from tuneworth.decisions.dates import with_calendar
from tuneworth.decisions.folds import Folds, draw_folds
from tuneworth.decisions.given_folds import nest_given_folds, with_structure_of_folds
from tuneworth.decisions.objective import AUTO, USUAL_METRICS
from tuneworth.decisions.postprocessing import Postprocessor
from tuneworth.decisions.problem import CVProblem, sample_rows
from tuneworth.decisions.records import CVConfig
from tuneworth.decisions.scoring import Scoring
from tuneworth.decisions.settings import BASELINE, CONSTANT, DecisionOptions, Learner
from tuneworth.decisions.targets import is_log_scale_more_even, is_skewed, outlier_rows
from tuneworth.decisions.user_model.constraints import Constraints, constraints_of
from tuneworth.decisions.user_model.model import UserModel
from tuneworth.decisions.user_model.space import with_search_space
from tuneworth.models.composition import has_preprocessing_steps
from tuneworth.stats.settings import AnalysisSettings

_FEWEST_MINORITY_ROWS = 5


@dataclass(frozen=True, eq=False)
class DecisionInputs:
    name: str
    dataset: Dataset  # It has its texts, and any test set as its last rows.
    options: DecisionOptions
    chosen_learners: list[Learner]  # Some of these may turn out not to suit the data.
    target: str
    weight: str | None = None  # This names the column of sample weights.
    analysis: AnalysisSettings = field(default_factory=AnalysisSettings)
    random_seed: int = 0
    user_model: UserModel | None = None
    scorer_features: UserTable | None = None  # A scorer of the user's gets these rows as its X.
    cv: GivenFolds | None = None
    array_width: int = 0  # If the caller gave an array, the saved model takes one this wide.

    @cached_property
    def seed(self) -> int:
        return derive_seed(self.random_seed, "decide")

    @cached_property
    def table(self) -> Dataset:
        """The dataset with its calendar features, and with the structure of any given folds."""
        table, y = self.dataset, self.dataset.y[: self.dataset.training_rows]
        if table.labels and len(y) - np.bincount(y).max() < _FEWEST_MINORITY_ROWS:
            raise UserError(
                f"dataset {self.name!r} has fewer than {_FEWEST_MINORITY_ROWS} rows outside its "
                "commonest class, too few to validate a model. Add rows."
            )
        return with_calendar(with_structure_of_folds(table, self.cv) if self.cv else table)

    @cached_property
    def metric(self) -> str:
        """The metric's name, with `auto` resolved."""
        if self.options.metric != AUTO:
            return self.options.metric
        if self.table.labels:
            return USUAL_METRICS["binary" if len(self.table.labels) == 2 else "multiclass"]
        has_outliers = len(outlier_rows(self.table)) > 0
        return USUAL_METRICS["regression with outliers" if has_outliers else "regression"]

    @property
    def whole_table(self) -> CVConfig:
        """The cross-validation that uses all rows and all folds."""
        folds = len(self.cv.splits) if self.cv else FOLDS
        return CVConfig(rows=self.table.training_rows, folds=folds)

    @property
    def user_columns(self) -> list[str]:
        """The names of the columns that the user's model is offered."""
        if self.user_model and self.user_model.table:
            return list(map(str, self.user_model.table.names))
        return [column.name for column in self.dataset.columns]

    @cached_property
    def constraints(self) -> Constraints | None:
        return constraints_of(self.user_model, self.table) if self.user_model else None

    @cached_property
    def suitable_learners(self) -> list[Learner]:
        """The chosen algorithms that suit the table and the user's pipeline."""
        return list(filter(self._suits, self.chosen_learners))

    @cached_property
    def learners(self) -> dict[str, Learner]:
        """The algorithms that compete, by name, ready to be fitted."""
        quantile = Postprocessor(self._scoring(self.table)).best_quantile
        learners = [self._completed(learner, quantile) for learner in self.suitable_learners]
        if self.constraints:
            learners = self.constraints.imposed_on(learners)
        return {learner.name: learner for learner in learners}

    def problem(self, config: CVConfig) -> CVProblem:
        """Return the rows, folds and metric for trials under this cross-validation."""
        table, count = self.table, self.table.training_rows
        rows, dataset = np.arange(len(table.y)), table
        if config.rows < count:
            rows = np.r_[sample_rows(count, config.rows, self.seed), rows[count:]]
            dataset = table.take(rows)
        folds = self._folds(dataset, config.folds)
        if config.raced_from:  # The sample has selected these trials, so it must not score them.
            searched = sample_rows(count, config.raced_from, self.seed)
            folds = folds.without_test_rows(np.isin(rows, searched))
        has_unknown_groups = table.splitter == GROUP != self.dataset.splitter
        scoring = self._scoring(dataset)
        return CVProblem(
            dataset, rows, count, config, self.seed, scoring, folds, has_unknown_groups
        )

    def _folds(self, dataset: Dataset, count: int) -> Folds:
        training, seed = dataset.training_part, derive_seed(self.seed, 0)
        folds = (
            nest_given_folds(training, self.cv, seed)
            if self.cv
            else draw_folds(training, count, seed)
        )
        if not dataset.test_rows:
            return folds
        train, test = np.split(np.arange(len(dataset.y)), [dataset.training_rows])
        return replace(folds, test=(train, test))

    def _scoring(self, dataset: Dataset) -> Scoring:
        if self.options.costs:
            return Scoring.by_costs(self.options.costs, dataset)
        return Scoring.by_name(self.metric, dataset, self.options.scorer, self.scorer_features)

    def _suits(self, learner: Learner) -> bool:
        if learner.behind:
            user = self.user_model
            if user is None or user.table is None or user.is_frozen:
                return False
            return has_preprocessing_steps(user.estimator)
        is_wanted = not learner.for_skewed_targets or is_skewed(self.table)
        return is_wanted and learner.takes(self.table.training_rows)

    def _completed(self, learner: Learner, best_quantile: float | None) -> Learner:
        """Return the learner with all that depends on the data or on the user's model."""
        if learner.name == BASELINE:
            return with_search_space(learner.but(user_model=self.user_model), self.table)
        require_class(learner)
        if learner.behind:
            learner = learner.but(user_model=self.user_model)
        if best_quantile is None:
            return learner
        if learner.name == CONSTANT:
            return learner.but(fixed={"strategy": "quantile", "quantile": best_quantile})
        # This metric does not ask for the mean, so outliers or a long tail would only do harm.
        if is_log_scale_more_even(self.table):
            return learner.but(fits_log_target=True)
        return learner.but(clips_outliers=len(outlier_rows(self.table)) > 0)


def with_usual_positive_class(dataset: Dataset) -> Dataset:
    """Make the label 1 or True the positive class, as it is in scikit-learn, if there is one."""
    if dataset.positive is None or 1 not in dataset.labels:
        return dataset
    return replace(dataset, positive=dataset.labels.index(1))


def require_class(learner: Learner) -> None:
    """Import a class of the user's now, so that a fault in it stops the decision at once."""
    is_built_in = learner.class_path.startswith(("sklearn.", "lightgbm.", "xgboost.", "catboost."))
    if is_built_in or learner.name == BASELINE:
        return
    try:
        import_object(learner.class_path)
    except Exception as error:
        raise UserError(
            f"algorithm {learner.name}: cannot import {learner.class_path} ({describe(error)})."
        ) from error
