"""`tuning.compare_with`: the study that a run joins, and the terms on which it may."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.struct import Struct
from tuneworth.core.wording import counted, listed
from tuneworth.data.settings import PlannedDataset
from tuneworth.data.sources import public_datasets, suite_exclusions
from tuneworth.evidence import shipped
from tuneworth.evidence.records import FinishedStudy
from tuneworth.models.settings import Algorithm
from tuneworth.store.files import file_checksum
from tuneworth.store.libraries import Environment
from tuneworth.study import Caveat
from tuneworth.tuning.finished import SCORES_FILE, read_study
from tuneworth.tuning.settings import TuningSettings

SHIPPED = "shipped"


class ComparedStudy(Struct):
    """What the plan keeps of the other study."""

    name: str
    is_shipped: bool
    checksum: str  # of its scores, so that new ones make the standing again
    caveats: list[Caveat]

    @property
    def scores(self) -> Path:
        return _scores_of(self.name, self.is_shipped)

    @property
    def title(self) -> str:
        return f"the shipped study “{self.name}”" if self.is_shipped else self.name


def is_shipped(settings: TuningSettings) -> bool:
    return str(settings.compare_with).strip().casefold() == SHIPPED


def study_to_join(settings: TuningSettings, any_spaces: bool = False) -> FinishedStudy:
    """Of the shipped studies, a new search joins the one on searches, if its spaces allow."""
    if not is_shipped(settings):
        return _read_folder(str(settings.compare_with))
    is_on_searches = settings.searches != shipped.shipped_study(shipped.PAPER).searches
    names = [*[shipped.SEARCHES] * is_on_searches, shipped.PAPER, shipped.PRACTICAL]
    studies = map(shipped.shipped_study, names)
    return next(study for study in studies if any_spaces or study.spaces == settings.spaces)


@cache
def _read_folder(name: str) -> FinishedStudy:
    return read_study(Path(name).expanduser(), name)


def _scores_of(name: str, from_package: bool) -> Path:
    return shipped.scores_file(name) if from_package else Path(name).expanduser() / SCORES_FILE


def defaults_from(
    study: FinishedStudy, settings: TuningSettings, shared: SharedSettings
) -> dict[str, Any]:
    """A layer of config, to lie between our defaults and the user's settings."""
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
    """`all` stands for what is new: the user's algorithms, and the study's under a new search."""
    if [name.strip().casefold() for name in settings.algorithms] != ["all"]:
        return settings.algorithms
    has_new_search = bool(set(settings.searches) - set(study.searches))
    own = set(map(str.casefold, shared.algorithms))
    rivals = [name for name in study.algorithms if has_new_search and name.casefold() not in own]
    if shared.algorithms or rivals:
        return [*shared.algorithms, *rivals]
    raise UserError(
        "tuning.compare_with has nothing new to compare. Declare your method under `algorithms:` "
        "or `searches:`, or name some in tuning.algorithms."
    )


def refuse_other_protocol(study: FinishedStudy, settings: TuningSettings, seed: int) -> None:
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
    """Those of ours that the study has too, and that some algorithm of ours can take."""
    common = {
        name: one for name, one in datasets.items() if name in study.datasets and one.task in tasks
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


def _fewer_replicates(study: FinishedStudy, wanted: int, asked: Collection[str]) -> list[Caveat]:
    counts = [one.replicates for name, one in study.datasets.items() if name in asked]
    if not counts or wanted <= min(counts):
        return []
    each = f"{min(counts)} to " * (min(counts) < max(counts)) + counted(max(counts), "replicate")
    text = f"tuning.replicates is {wanted:,}, but the compared study has {each} of a dataset."
    return [Caveat(f"the comparison has fewer than {wanted:,} replicates", text)]


def describe_compared_study(
    study: FinishedStudy,
    settings: TuningSettings,
    shared: SharedSettings,
    asked: Collection[str],
    algorithms: Iterable[Algorithm],
    environment: Environment,
) -> ComparedStudy:
    """`asked` are the datasets that the config names."""
    scores = _scores_of(study.name, is_shipped(settings))
    if scores.resolve() == Path(shared.output_dir, SCORES_FILE).resolve():
        raise UserError("tuning.compare_with is this run's own output_dir. Give it another one.")
    changes = [
        f"{name} is {ours} here and was {theirs} there"
        for name, theirs in study.libraries.items()
        if (ours := environment.version(name)) not in (theirs, None)
    ]
    caveats = []
    if changes:
        text = (
            f"The compared study had other libraries, which can move scores: {'; '.join(changes)}."
        )
        caveats.append(Caveat("the compared study had other libraries", text))
    if absent := [name for name in asked if name not in study.datasets]:
        text = f"Left out, since the compared study lacks them: {listed(absent, 3)}."
        caveats.append(Caveat(f"the comparison lacks {counted(len(absent), 'dataset')}", text))
    tasks = {dataset.task for dataset in study.datasets.values()}
    if unplaced := [one.name for one in algorithms if one.task not in tasks]:
        text = f"Not run, since the compared study has no dataset of its task: {listed(unplaced)}."
        caveats.append(Caveat(f"{listed(unplaced)} was not run", text))
    caveats += _fewer_replicates(study, settings.replicates, asked)
    return ComparedStudy(
        name=study.name,
        is_shipped=is_shipped(settings),
        checksum=file_checksum(scores),
        caveats=caveats,
    )
