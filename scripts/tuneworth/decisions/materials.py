"""What one dataset's decision is made from: its table and its algorithms, each loaded once."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import joblib

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.dates import without_calendar
from tuneworth.decisions.own_space import with_space
from tuneworth.decisions.plan import DecidePlan, Trials
from tuneworth.decisions.problem import Problem, load_table, metric_of
from tuneworth.decisions.records import Design
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner, TrialSettings
from tuneworth.decisions.target_scales import is_skewed
from tuneworth.models.calls import Call, unfitted_copy
from tuneworth.models.pipelines import has_own_steps
from tuneworth.sources.user_columns import read_own_table, read_texts

_ABSOLUTE_ERROR = re.compile("mae|absolute")  # in a metric's name


@dataclass(frozen=True, eq=False)
class Materials:
    plan: DecidePlan
    name: str

    @property
    def algorithms(self) -> list[Trials]:
        return self.plan.algorithms[self.name]

    @property
    def settings(self) -> TrialSettings:
        """But for the algorithm, all have the same."""
        return self.algorithms[0].settings

    @cached_property
    def table(self) -> Dataset:
        """With its calendar features, and any rows of a test file."""
        return load_table(self.algorithms[0].data, self.settings)

    @cached_property
    def table_to_fit(self) -> Dataset:
        """With its texts too, for which the source is read again."""
        return replace(self.table, texts=read_texts(self.plan.datasets[self.name], self.table))

    def problem(self, design: Design, to_fit: bool = False) -> Problem:
        self.algorithms[0].import_code()  # of any scorer
        return Problem.pose(self.table_to_fit if to_fit else self.table, self.settings, design)

    @cached_property
    def learners(self) -> dict[str, Learner]:
        """Those that suit the table and the user's model."""
        for algorithm in self.algorithms:
            _load_code(algorithm)
        learners = {one.learner.name: one.learner for one in self.algorithms}
        if not self.table.labels and _ABSOLUTE_ERROR.search(metric_of(self.table, self.settings)):
            # The mean of a skewed target is so poor by this metric that noise would beat it.
            learners[CONSTANT] = learners[CONSTANT].but(fixed={"strategy": "median"})
        if BASELINE in learners:
            baseline = learners[BASELINE] = self._loaded(learners[BASELINE])
            learners |= {n: one.but(behind=baseline) for n, one in learners.items() if one.behind}
        return {name: one for name, one in learners.items() if self._suits(one)}

    @cached_property
    def learners_to_fit(self) -> dict[str, Learner]:
        """With the rows as the user's model takes them. A benchmark's matrix is its table."""
        planned, given = self.plan.datasets[self.name], self.plan.settings.baseline
        if given is None or planned.is_benchmark:
            return self.learners
        own = read_own_table(planned, without_calendar(self.table), given.frames, given.keep)
        return {name: one.with_table(own) for name, one in self.learners.items()}

    def _suits(self, learner: Learner) -> bool:
        if learner.behind:
            has_frame = not self.plan.datasets[self.name].is_benchmark
            return has_frame and has_own_steps(own_model(learner.behind))
        is_wanted = not learner.for_skewed_targets or is_skewed(self.table)
        return is_wanted and learner.takes(self.table.training_rows)

    def _loaded(self, baseline: Learner) -> Learner:
        if (given := self.plan.settings.baseline) and given.file:
            baseline = baseline.but(estimator=_read_model(Path(given.file).expanduser()))
        model = own_model(baseline)
        if any(
            type(getattr(step, "func", None)).__name__ == "PortableReader"
            for _, step in getattr(model, "steps", [])
        ):
            raise UserError(
                "a model that tuneworth saved cannot be the baseline. It cannot be fitted again, "
                "and would be scored on rows that it has seen."
            )
        return baseline if model is None else with_space(baseline, model, self.table.task)


def own_model(baseline: Learner) -> Any:
    """Unfitted. None if it cannot be built, which its first trial will then record."""
    try:
        return Call(baseline.class_path, baseline.fixed, estimator=baseline.estimator).build()
    except Exception:
        return None


def _read_model(path: Path) -> Any:
    try:
        return unfitted_copy(joblib.load(path))
    except Exception as error:
        raise UserError(
            f"the baseline {path} is no scikit-learn model that loads here ({describe(error)}). "
            "It needs the libraries that made it, and any module of your own beside the config."
        ) from error


def _load_code(algorithm: Trials) -> None:
    algorithm.import_code()
    learner = algorithm.learner
    try:
        if learner.estimator is None and not learner.checksum:
            import_object(learner.class_path)
    except Exception as error:
        raise UserError(
            f"algorithm {learner.name}: cannot import {learner.class_path} ({describe(error)})."
        ) from error
    algorithm.require_planned_software()
