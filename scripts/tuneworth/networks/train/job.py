"""The network study's jobs. Each finds the records that count, and makes the others.

TensorFlow and imbalanced-learn are imported late, since a job that only looks up needs neither.
"""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from tuneworth.networks.jobs import BaselineJob, ExportJob, GridJob, SearchJob
from tuneworth.networks.plan import ONLY, Export, Search
from tuneworth.networks.records import ExportRecord, SearchRecord
from tuneworth.networks.settings import Configuration
from tuneworth.networks.train.problem import load_problem
from tuneworth.networks.train.searches import describe_split, search_networks
from tuneworth.networks.train.trained import TrainedNetworks
from tuneworth.search import load_search
from tuneworth.search.spaces import combinations
from tuneworth.store.jobs import JobRun
from tuneworth.store.own_code import make_importable
from tuneworth.store.records import Outcome, numbered, read_result
from tuneworth.store.work import Work


def train_grid(job: GridJob, run: JobRun) -> None:
    with closing(TrainedNetworks(job.training, retrain=bool(run.forced_at))) as networks:
        for shard in job.shards:
            for rest in combinations(job.levels):
                networks.result(Configuration(**shard._asdict(), **rest))
    for shard in job.shards:
        for path in filter(Path.exists, (one / shard.file_name for one in job.training.folders())):
            run.note(path)
    run.computed = networks.trained
    run.finish()


def run_searches(job: SearchJob, run: JobRun) -> None:
    split = describe_split(load_problem(job.training.data, job.training.settings))

    def search(work: Search, repeat: int) -> SearchRecord:
        make_importable(work.code_folder)
        load_search(work.settings.search, work.settings.options)
        record = search_networks(networks.result, work.settings, repeat, split)
        networks.flush()
        return record

    with closing(TrainedNetworks(job.training)) as networks:
        for name, repeat in job.repeats:
            work = job.searches[name]
            _complete(work, numbered(repeat), partial(search, work, repeat), run)
    run.finish()


def save_winners(job: ExportJob, run: JobRun) -> None:
    networks = TrainedNetworks(job.training)

    def save(export: Export) -> ExportRecord:
        from tuneworth.networks.train.export import save_median

        searches = [read_result(path, SearchRecord) for path in export.repeats() if path]
        return save_median(networks.trainer, searches, export.folder)

    for export in job.exports:
        _complete(export, ONLY, partial(save, export), run)
    run.finish()


def fit_baselines(job: BaselineJob, run: JobRun) -> None:
    from tuneworth.networks.train.baselines import fit_baseline

    problem = load_problem(job.baselines[0].data, job.baselines[0].settings)
    for baseline in job.baselines:
        _complete(baseline, ONLY, partial(fit_baseline, problem, baseline.settings), run)
    run.finish()


def _complete(work: Work, name: str, compute: Callable[[], Outcome], run: JobRun) -> None:
    if (path := run.reusable(work.find(name))) is None:
        outcome = compute()
        work.require_planned_software()
        path = work.write(name, outcome)
        run.computed += 1
    run.note(path)
