"""This module implements `tuning.compare_with`, which compares a run with a finished study.

The run takes that study's protocol and splits, so that only the new algorithms or searches need
training. Settings that would make the comparison unfair are refused.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.struct import Struct
from tuneworth.core.wording import counted, listed
from tuneworth.evidence import shipped
from tuneworth.evidence.records import FinishedStudy
from tuneworth.models.settings import Algorithm
from tuneworth.sources.catalog import public_datasets, suite_exclusions
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.files import file_checksum
from tuneworth.store.libraries import Environment
from tuneworth.study import Caveat
from tuneworth.tuning.finished import SCORES_FILE, read_study
from tuneworth.tuning.settings import TuningSettings

SHIPPED = "shipped"


class ComparedStudy(Struct):
    """A ComparedStudy is what the plan stores about the study that `compare_with` names."""

    name: str
    is_shipped: bool
    # The checksum of the study's scores is stored so that the ranking is redone if they change.
    checksum: str
    caveats: list[Caveat]

    @property
    def scores(self) -> Path:
        return _scores_path(self.name, self.is_shipped)

    @property
    def title(self) -> str:
        return f"the shipped study “{self.name}”" if self.is_shipped else self.name


def is_shipped(settings: TuningSettings) -> bool:
    """Return whether `compare_with` names a shipped study, and not a results folder."""
    return str(settings.compare_with).strip().casefold() == SHIPPED


def load_compared_study(settings: TuningSettings, any_spaces: bool = False) -> FinishedStudy:
    """Return the study that `tuning.compare_with` names.

    `shipped` stands for the first shipped study that has the run's search spaces, or for the first
    of all if `any_spaces` is set. The study of search methods is considered first, but only if the
    run's searches differ from the paper's.
    """
    if not is_shipped(settings):
        return _read_folder(str(settings.compare_with))
    names = [shipped.PAPER, shipped.PRACTICAL]
    if settings.searches != shipped.shipped_study(shipped.PAPER).searches:
        names.insert(0, shipped.SEARCHES)
    studies = map(shipped.shipped_study, names)
    return next(study for study in studies if any_spaces or study.spaces == settings.spaces)


@cache
def _read_folder(name: str) -> FinishedStudy:
    return read_study(Path(name).expanduser(), name)


def _scores_path(name: str, from_package: bool) -> Path:
    return shipped.scores_file(name) if from_package else Path(name).expanduser() / SCORES_FILE


def defaults_from(
    study: FinishedStudy, settings: TuningSettings, shared: SharedSettings
) -> dict[str, Any]:
    """Return a config that repeats the study's seed, protocol and datasets.

    It overrides tuneworth's defaults, and the user's settings override it in turn.
    """
    excluded = {f"pmlb/{name}" for name in suite_exclusions(settings.exclude)}
    datasets = [
        name
        for name, dataset in study.datasets.items()
        if name in public_datasets() or name in shared.datasets
        if name not in excluded and dataset.rows <= (settings.max_rows or dataset.rows)
    ]
    tuning = study.protocol.as_json() | {
        "spaces": study.spaces,
        "metrics": study.metrics,
        "datasets": datasets,
        "replicates": study.most_replicates,
    }
    return {"seed": study.seed, "tuning": tuning, "nn": {"datasets": []}}


def algorithms_to_run(
    study: FinishedStudy, settings: TuningSettings, shared: SharedSettings
) -> list[str]:
    """Return the names of the algorithms to train in a comparison with the study.

    Here `all` stands for whatever the study lacks: the algorithms that the user declared and, if
    there is a new search, the study's own algorithms as well.
    """
    if [name.strip().casefold() for name in settings.algorithms] != ["all"]:
        return settings.algorithms
    has_new_search = bool(set(settings.searches) - set(study.searches))
    declared = set(map(str.casefold, shared.algorithms))
    from_study = [
        name for name in study.algorithms if has_new_search and name.casefold() not in declared
    ]
    if shared.algorithms or from_study:
        return [*shared.algorithms, *from_study]
    raise UserError(
        "tuning.compare_with has nothing new to compare. Declare your method under `algorithms:` "
        "or `searches:`, or name some in tuning.algorithms."
    )


def refuse_other_protocol(study: FinishedStudy, settings: TuningSettings, seed: int) -> None:
    """Raise a UserError if the run's seed, protocol or metrics do not match the study's."""
    pairs = {f"tuning.{key}": (getattr(settings, key), theirs) for key, theirs in study.protocol}
    pairs["seed"] = seed, study.seed
    for task, known in study.metrics.items():
        if not set(settings.metrics.of(task)) <= set(known):
            pairs[f"tuning.metrics.{task}"] = settings.metrics.of(task), known
    differing = [
        f"{key} is {ours} here and {theirs} there"
        for key, (ours, theirs) in pairs.items()
        if ours != theirs
    ]
    if differing:
        raise UserError(
            f"a comparison with {settings.compare_with} would be unfair: {'; '.join(differing)}. "
            f"Remove {'that key' if len(differing) == 1 else 'those keys'} to take its protocol."
        )


def shared_datasets(
    study: FinishedStudy, datasets: Mapping[str, PlannedDataset], tasks: Collection[str]
) -> dict[str, PlannedDataset]:
    """Return the run's datasets that the study has too, and whose task is among `tasks`.

    A UserError is raised if there are none, or if one of them had other contents or options in the
    study.
    """
    common = {
        name: dataset
        for name, dataset in datasets.items()
        if name in study.datasets and dataset.task in tasks
    }
    if not common:
        raise UserError(
            f"tuning.compare_with: the study “{study.name}” has no {listed(sorted(tasks))} dataset "
            f"among tuning.datasets. It has {listed(study.datasets, 3)}."
        )
    for name, dataset in common.items():
        if dataset.identity != study.datasets[name].identity and not dataset.missing:
            raise UserError(
                f"a comparison with {study.name} would be unfair: dataset {name!r} has other "
                "contents or options there."
            )
    return common


def _replicate_caveats(
    study: FinishedStudy, n_requested: int, dataset_names: Collection[str]
) -> list[Caveat]:
    """Return a caveat if the study has fewer replicates of some dataset than were requested."""
    counts = [
        dataset.replicates for name, dataset in study.datasets.items() if name in dataset_names
    ]
    if not counts or n_requested <= min(counts):
        return []
    available = counted(max(counts), "replicate")
    if min(counts) < max(counts):
        available = f"{min(counts)} to {available}"
    text = (
        f"tuning.replicates is {n_requested:,}, but the compared study has {available} of a "
        "dataset."
    )
    return [Caveat(f"the comparison has fewer than {n_requested:,} replicates", text)]


def describe_compared_study(
    study: FinishedStudy,
    settings: TuningSettings,
    shared: SharedSettings,
    dataset_names: Collection[str],
    algorithms: Iterable[Algorithm],
    environment: Environment,
) -> ComparedStudy:
    """Return what the plan stores about the study, including the comparison's caveats.

    `dataset_names` lists the datasets that the config asks for.
    """
    scores = _scores_path(study.name, is_shipped(settings))
    if scores.resolve() == Path(shared.output_dir, SCORES_FILE).resolve():
        raise UserError("tuning.compare_with is this run's own output_dir. Give it another one.")
    changes = []
    for name, theirs in study.libraries.items():
        ours = environment.version(name)
        if ours is not None and ours != theirs:
            changes.append(f"{name} is {ours} here and was {theirs} there")
    caveats = []
    if changes:
        text = (
            "The compared study used other library versions, which can change scores: "
            f"{'; '.join(changes)}."
        )
        caveats.append(Caveat("the compared study used other library versions", text))
    if absent := [name for name in dataset_names if name not in study.datasets]:
        text = f"Left out, since the compared study lacks them: {listed(absent, 3)}."
        caveats.append(Caveat(f"the comparison lacks {counted(len(absent), 'dataset')}", text))
    tasks = {dataset.task for dataset in study.datasets.values()}
    if not_run := [algorithm.name for algorithm in algorithms if algorithm.task not in tasks]:
        text = f"Not run, since the compared study has no dataset of its task: {listed(not_run)}."
        caveats.append(Caveat(f"this run leaves out {listed(not_run)}", text))
    caveats += _replicate_caveats(study, settings.replicates, dataset_names)
    return ComparedStudy(
        name=study.name,
        is_shipped=is_shipped(settings),
        checksum=file_checksum(scores),
        caveats=caveats,
    )
