"""The records of one algorithm's trials, and all that their fingerprint is made of."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import SPLITTERS
from tuneworth.data.settings import GROUP, RANDOM, TIME
from tuneworth.decision_study.settings import (
    PROTOCOL,
    DecideSettings,
    TrialSettings,
    UserModelSettings,
)
from tuneworth.decisions.catalog import choose_learners, with_baseline
from tuneworth.decisions.objective import AUTO, USUAL_METRICS, is_import_path, refuse_other_task
from tuneworth.decisions.records import DecisionTrialRecord
from tuneworth.decisions.settings import BASELINE, GIVEN, Learner
from tuneworth.metrics.settings import METRICS
from tuneworth.models.catalog import catalog
from tuneworth.search.registry import ANY_SAMPLER
from tuneworth.sources.settings import PlannedDataset
from tuneworth.sources.table_files import explain_absence
from tuneworth.store.code_digests import VersionedCode
from tuneworth.store.files import file_checksum, slug
from tuneworth.store.libraries import Environment
from tuneworth.store.own_code import OwnCode, find_own_code, make_importable, own_modules_in_pickle
from tuneworth.store.records import DamagedRecord, Software, read_header, read_if_whole
from tuneworth.store.work import RecordSet

# The first loads what a decision is made from, and the second runs its trials.
_METHODS = [
    VersionedCode("decide inputs", "tuneworth.decision_study.loading.load_inputs"),
    VersionedCode("decide", "tuneworth.decisions.train.budget.spend_budget"),
]
_LIBRARIES = ["numpy", "scipy", "scikit-learn", "optuna"]


class AlgorithmTrials(RecordSet):
    """The stored trials of one algorithm on one dataset."""

    settings: TrialSettings
    code_folders: list[Path] = []  # The user's own estimator and scorer lie in these.

    @property
    def learner(self) -> Learner:
        return self.settings.algorithm

    def make_code_importable(self) -> None:
        for folder in self.code_folders:
            make_importable(folder)

    def names(self, outdated_too: bool | None = None) -> list[str]:
        """Return the file names of the records that exist."""
        folders = self.folders(outdated_too)
        return sorted({path.name for folder in folders for path in folder.glob("[!.]*.json")})

    def has_trials_of_other_protocol(self) -> bool:
        records = (
            next(folder.glob("[!.]*.json"), None) for folder in self.folder.parent.glob("*/")
        )
        for path in filter(None, records):
            with suppress(DamagedRecord):
                if read_header(path).settings.get("protocol") != PROTOCOL:
                    return True
        return False

    def stored(self) -> Iterator[tuple[Path, DecisionTrialRecord]]:
        for path in filter(None, map(self.find, self.names())):
            if record := read_if_whole(path, DecisionTrialRecord):
                yield path, record


def plan_trials(
    settings: DecideSettings,
    shared: SharedSettings,
    dataset: PlannedDataset,
    environment: Environment,
) -> list[AlgorithmTrials]:
    """Return the trials of each algorithm that may compete on the dataset."""
    refuse_other_task(settings.metric, dataset.task, dataset.name)
    learners = choose_learners(
        settings.algorithms,
        dataset.task,
        shared.algorithms,
        lambda name: bool(environment.version(name)),
    )
    users_code = scorers_code = OwnCode(None, [], [])
    if baseline := settings.baseline:
        learners = with_baseline(
            learners, _baseline_learner(settings, baseline), _may_be_pipeline(baseline)
        )
        users_code = _code_of_baseline(settings, baseline, environment)
    if is_import_path(settings.metric):
        scorers_code = _code(settings.metric, settings.scorer, environment)
    return [
        _algorithm_trials(
            _trial_settings(settings, shared, dataset, learner),
            _code_of_learner(learner, users_code, environment),
            scorers_code,
            shared,
            dataset,
            environment,
        )
        for learner in learners
    ]


def _trial_settings(
    settings: DecideSettings, shared: SharedSettings, dataset: PlannedDataset, learner: Learner
) -> TrialSettings:
    optional = {"costs": settings.costs, "cv": settings.cv}
    return TrialSettings(
        seed=shared.seed,
        dataset=dataset.identity,
        keeps_copies_together=not (dataset.accepts_copies or dataset.identity.duplicates),
        algorithm=learner,
        metric=settings.metric,
        protocol=PROTOCOL,
        timed=settings.trials is None,
    ).but(**{key: value for key, value in optional.items() if value})


def _algorithm_trials(
    settings: TrialSettings,
    code: OwnCode,
    scorer: OwnCode,
    shared: SharedSettings,
    dataset: PlannedDataset,
    environment: Environment,
) -> AlgorithmTrials:
    # Preparing the table may choose any of these splitters.
    splitters = {dataset.identity.splitter, GROUP, RANDOM, TIME}
    methods = sorted(
        [*_METHODS, ANY_SAMPLER, *(VersionedCode.of(SPLITTERS, name) for name in splitters)]
    )
    metrics = USUAL_METRICS.values() if settings.metric == AUTO else [settings.metric]
    software = Software(
        **environment.code(methods, _LIBRARIES + code.libraries + scorer.libraries).given(),
        reader=dataset.reader,
        estimator=code.digests,
        metrics={
            n: METRICS[n].definition if n in METRICS else " ".join(scorer.digests) for n in metrics
        },
    )
    return AlgorithmTrials.under(
        Path(shared.output_dir, "decide/records", dataset.slug, slug(settings.algorithm.name)),
        settings,
        software,
        data=dataset.folder,
        keep_outdated=shared.keep_outdated,
        code_folders=[folder for folder in (code.folder, scorer.folder) if folder],
    )


def _baseline_learner(settings: DecideSettings, baseline: UserModelSettings) -> Learner:
    fields = {"class": baseline.class_path, "fixed": baseline.params}
    if baseline.file:
        if absence := explain_absence(file := Path(baseline.file).expanduser()):
            raise UserError(f"decide.baseline: {absence}")
        fields |= {"class": f"{GIVEN}.SavedModel", "checksum": file_checksum(file)}
    optional = {"keep": baseline.keep, "dtypes": baseline.inputs_digest, "space": settings.space}
    return Learner.model_validate(
        {"name": BASELINE} | fields | {k: v for k, v in optional.items() if v}
    )


def _may_be_pipeline(baseline: UserModelSettings) -> bool:
    """Planning loads neither a saved model nor the user's module, so those may be anything."""
    if baseline.estimator is not None:
        return hasattr(baseline.estimator, "steps")
    classes = (path for entry in catalog().values() for path in entry.classes.values())
    return (baseline.class_path or "").split(".")[0] not in {path.split(".")[0] for path in classes}


def _code_of_baseline(
    settings: DecideSettings, baseline: UserModelSettings, environment: Environment
) -> OwnCode:
    if baseline.file is None:
        given = (baseline.estimator, settings.objects) if settings.objects else baseline.estimator
        return _code(str(baseline.class_path), given, environment)
    folders = environment.code_folders
    modules = own_modules_in_pickle(Path(baseline.file).expanduser(), folders)
    codes = [find_own_code(module, folders) for module in modules]
    # A saved model may hold any booster.
    libraries = {"lightgbm", "xgboost"}.union(*(code.libraries for code in codes))
    digests = sorted({digest for code in codes for digest in code.digests})
    return OwnCode(codes[0].folder if codes else Path(), digests, sorted(libraries))


def _code_of_learner(learner: Learner, users_code: OwnCode, environment: Environment) -> OwnCode:
    if learner.name == BASELINE:
        return users_code
    code = find_own_code(learner.class_path, environment.code_folders)
    return (
        replace(users_code, libraries=users_code.libraries + code.libraries)
        if learner.behind
        else code
    )


def _code(import_path: str, given: object, environment: Environment) -> OwnCode:
    if given is None:
        return find_own_code(import_path, environment.code_folders)
    from tuneworth.store.given_code import (
        code_of_object,
    )  # Snakemake's Python may lack cloudpickle.

    return code_of_object(given)
