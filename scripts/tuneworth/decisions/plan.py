"""A decision's plan: whose trials there are, what decides them, and which budgets are spent."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tuneworth.config.origin import why_stale
from tuneworth.config.shared import SharedSettings
from tuneworth.core.extensions import SPLITTERS, Registry
from tuneworth.core.status import OK
from tuneworth.data.settings import RANDOM, TIME
from tuneworth.decisions import costs
from tuneworth.decisions.budgets import Budget
from tuneworth.decisions.catalog import choose_learners
from tuneworth.decisions.objective import AUTO, USUAL_METRICS, is_import_path, refuse_other_task
from tuneworth.decisions.records import Decision, Trial
from tuneworth.decisions.settings import (
    BASELINE,
    CONSTANT,
    DecideSettings,
    Learner,
    TrialSettings,
)
from tuneworth.metrics.settings import METRICS
from tuneworth.search.registry import ANY_SAMPLER
from tuneworth.sources.settings import PlannedDataset
from tuneworth.sources.summaries import read_summary
from tuneworth.store.code_digests import Method
from tuneworth.store.files import slug
from tuneworth.store.libraries import Environment
from tuneworth.store.own_code import OwnCode, find_own_code, make_importable
from tuneworth.store.records import Software, read_if_whole, read_record
from tuneworth.store.work import Work
from tuneworth.study import Counts, PlannedRecord, StudyPlan, count_statuses

_METHOD = Method("decide", "tuneworth.decisions.train.job")
_LIBRARIES = ["numpy", "scipy", "scikit-learn", "optuna"]


class Trials(Work):
    """The trials of one algorithm on one dataset."""

    settings: TrialSettings
    code_folders: list[Path] = []  # where the user's own estimator and scorer lie

    @property
    def learner(self) -> Learner:
        return self.settings.algorithm

    def import_code(self) -> None:
        for folder in self.code_folders:
            make_importable(folder)

    def names(self, outdated_too: bool | None = None) -> list[str]:
        folders = self.folders(outdated_too)
        return sorted({path.name for folder in folders for path in folder.glob("[!.]*.json")})

    def stored(self) -> Iterator[tuple[Path, Trial]]:
        for path in filter(None, map(self.find, self.names())):
            if trial := read_if_whole(path, Trial):
                yield path, trial


class DecidePlan(StudyPlan):
    key = "decide"
    title = "decision"
    sections = Registry("section", "tuneworth.decisions.sections")

    settings: DecideSettings
    algorithms: dict[str, list[Trials]]  # by dataset

    def folder(self, dataset: str) -> Path:
        return self.out / self.key / slug(dataset)

    def model(self, dataset: str) -> Path:
        return self.folder(dataset) / "model.joblib"

    def budget(self, dataset: str) -> Budget:
        asked = [one.settings.as_json() for one in self.algorithms[dataset]]
        return Budget(self.out, dataset, asked, self.settings.minutes, self.settings.trials)

    def has_run(self, dataset: str) -> bool:
        """True if its budget was spent, and all the trials that it bought still count."""
        bought = self.budget(dataset).bought()
        return bought is not None and bought <= self.trial_names(dataset)

    def trial_names(self, dataset: str) -> set[str]:
        return {
            f"{slug(one.learner.name)}/{path.name}"
            for one in self.algorithms[dataset]
            for path, _ in one.stored()
        }

    def memory_mb(self, dataset: str) -> int:
        class_paths = [one.learner.class_path for one in self.algorithms[dataset]]
        minutes = None if self.settings.trials else self.settings.minutes
        return costs.memory_mb(self.datasets[dataset], class_paths, minutes)

    def seconds(self, dataset: str, cores: int) -> float:
        """An estimate of the wall time."""
        if self.settings.trials is None:
            return 60 * self.settings.minutes
        each = costs.seconds_for_trials(self.datasets[dataset], self.settings.trials)
        return each * len(self.algorithms[dataset]) / cores

    def records(self) -> Iterator[PlannedRecord]:
        """Those that exist, since the clock or the search decides which there will be."""
        for algorithms in self.algorithms.values():
            for one in algorithms:
                for name in one.names(outdated_too=True):
                    yield PlannedRecord(one, name, one.find(name))

    def notes_on_earlier_records(self) -> list[str]:
        """The names of format 2's trials have two more parts, for their repeat and their folds."""
        afresh = [
            f"The trials of {name!r} are of an earlier release's nested folds. They stay on disk, "
            "and so does its answer until a new run, which starts its trials afresh."
            for name, algorithms in self.algorithms.items()
            if not any(one.names() for one in algorithms)
            and any(algorithms[0].folder.parent.glob("*/*.*.*.*.json"))
        ]
        return afresh + super().notes_on_earlier_records()

    def progress(self) -> dict[str, Counts]:
        every = [one for algorithms in self.algorithms.values() for one in algorithms]
        return {
            "decisions": count_statuses(OK if self._is_decided(n) else None for n in self.datasets),
            "decision trials": count_statuses(t.status for one in every for _, t in one.stored()),
        }

    def _is_decided(self, dataset: str) -> bool:
        is_from_earlier = not self.can_judge(dataset) and self.has_stored_decision(dataset)
        return is_from_earlier or self.has_run(dataset)

    def can_judge(self, dataset: str) -> bool:
        """True once it is prepared, and the constant, any baseline and a model have been fitted."""
        algorithms = {one.learner.name: one for one in self.algorithms[dataset]}
        fitted = {
            n for n, one in algorithms.items() if any(t.status == OK for _, t in one.stored())
        }
        needed = {CONSTANT, BASELINE} & algorithms.keys()
        is_prepared = read_summary(self.datasets[dataset]) is not None
        return is_prepared and needed <= fitted and len(fitted) > 1

    def so_far(self) -> "DecidePlan":
        """With the datasets that can be judged, or whose stored decision still holds."""
        ready = {
            name: dataset
            for name, dataset in self.datasets.items()
            if self.can_judge(name) or self.has_stored_decision(name)
        }
        return self.but(datasets=ready)

    def has_stored_decision(self, dataset: str) -> bool:
        """One of a finished run, for this table and this question, that names the saved model."""
        names = ("decision.json", "predictions.csv", "model.reading.json")
        if not all((self.folder(dataset) / name).exists() for name in names):
            return False
        table = next(iter(self.datasets[dataset].files), None)
        question = self.settings.question(self.shared, dataset)
        is_fresh = why_stale(self.model(dataset), table, question) is None
        return is_fresh and read_record(self.folder(dataset) / names[0], Decision).has_its_model

    def placeholders(self) -> dict[str, list[str]]:
        return {"dataset": [dataset.slug for dataset in self.datasets.values()]}


def plan_decisions(
    settings: DecideSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> DecidePlan:
    algorithms = {
        name: [
            _plan_trials(_trial_settings(settings, shared, one, learner), shared, one, environment)
            for learner in choose_learners(settings, one.task, shared.algorithms, environment)
        ]
        for name, one in datasets.items()
    }
    return DecidePlan(shared=shared, datasets=datasets, settings=settings, algorithms=algorithms)


def _trial_settings(
    settings: DecideSettings, shared: SharedSettings, dataset: PlannedDataset, learner: Learner
) -> TrialSettings:
    refuse_other_task(settings.metric, dataset.task, dataset.name)
    return TrialSettings(
        seed=shared.seed,
        dataset=dataset.identity,
        keeps_copies_together=not (dataset.accepts_copies or dataset.identity.duplicates),
        algorithm=learner,
        metric=settings.metric,
        scorer=settings.scorer,
        protocol="one pass",
        timed=settings.trials is None,
        **{"costs": settings.costs} if settings.costs else {},
    )


def _plan_trials(
    settings: TrialSettings,
    shared: SharedSettings,
    dataset: PlannedDataset,
    environment: Environment,
) -> Trials:
    own = _code_of_learner(settings.algorithm, environment)
    # The table may come to be split by any of these.
    names = {dataset.identity.splitter, "group", RANDOM, TIME}
    splitters = [Method.of(SPLITTERS, name) for name in names]
    methods = sorted([_METHOD, ANY_SAMPLER, *splitters])
    scorer = OwnCode(None, [], [])
    if is_import_path(settings.metric):
        scorer = _code(settings.metric, settings.scorer, environment)
    software = Software(
        **environment.code(methods, _LIBRARIES + own.libraries + scorer.libraries).given(),
        reader=dataset.reader,
        estimator=own.digests,
        metrics=_definitions(settings.metric, scorer),
    )
    return Trials.under(
        Path(shared.output_dir, "decide/records", dataset.slug, slug(settings.algorithm.name)),
        settings,
        software,
        data=dataset.folder,
        keep_outdated=shared.keep_outdated,
        code_folders=[folder for folder in (own.folder, scorer.folder) if folder],
    )


def _code_of_learner(learner: Learner, environment: Environment) -> OwnCode:
    if learner.checksum:  # of a saved model, which may hold any booster, and classes of the user's
        return OwnCode(Path(), [], ["lightgbm", "xgboost"])
    given = (learner.estimator, learner.objects) if learner.objects else learner.estimator
    code = _code(learner.class_path, given, environment)
    if learner.behind is None:
        return code
    theirs = _code_of_learner(learner.behind, environment)
    return replace(theirs, libraries=theirs.libraries + code.libraries)


def _code(import_path: str, given: object, environment: Environment) -> OwnCode:
    if given is None:
        return find_own_code(import_path, environment.code_folders)
    from tuneworth.store.given_code import code_of_object  # Snakemake's Python may lack its library

    return code_of_object(given)


def _definitions(metric: str, scorer: OwnCode) -> dict[str, str]:
    names = USUAL_METRICS.values() if metric == AUTO else [metric]
    return {n: METRICS[n].definition if n in METRICS else " ".join(scorer.digests) for n in names}
