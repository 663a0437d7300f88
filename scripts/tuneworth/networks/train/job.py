"""The network study's jobs. Each finds the records that count, and makes the others.

TensorFlow and imbalanced-learn are imported late, since a job that only looks up needs neither.
"""

import math
import zipfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from tuneworth.networks.jobs import BaselineJob, ExportJob, GridJob, SearchJob
from tuneworth.networks.plan import ONLY, Baseline, Export, Search
from tuneworth.networks.records import ENCODING_FILE, BaselineRecord, ExportRecord, SearchRecord
from tuneworth.networks.settings import Configuration
from tuneworth.networks.train.problem import load_problem
from tuneworth.networks.train.searches import describe_split, search_networks
from tuneworth.networks.train.trained import TrainedNetworks
from tuneworth.search import load_search
from tuneworth.search.spaces import combinations
from tuneworth.store.isolation import OUT_OF_MEMORY, try_twice_for_memory
from tuneworth.store.jobs import JobRun
from tuneworth.store.own_code import make_importable
from tuneworth.store.records import Result, numbered, read_if_whole, read_result
from tuneworth.store.work import Work
from tuneworth.store.workers import run_isolated

_LONGEST_WAIT = 2_000_000  # seconds: about the most that the system can wait for a process


def train_grid(job: GridJob, run: JobRun, time_limit: float = math.inf) -> None:
    networks = TrainedNetworks(job.training, bool(run.forced_at), run.last_try, time_limit)
    with closing(networks):
        for shard in job.shards:
            for rest in combinations(job.levels):
                networks.result(Configuration(**shard._asdict(), **rest))
    timed_out_at = networks.take_timeout()
    for shard in job.shards:
        for path in filter(Path.exists, (one / shard.file_name for one in job.training.folders())):
            run.note(path, timed_out_at)
    run.computed = networks.trained
    run.finish()


def run_searches(job: SearchJob, run: JobRun, time_limit: float = math.inf) -> None:
    split = describe_split(load_problem(job.training.data, job.training.settings))

    def search(work: Search, repeat: int) -> SearchRecord:
        make_importable(work.code_folder)
        load_search(work.settings.search, work.settings.options)
        record = search_networks(networks.result, work.settings, repeat, split)
        networks.flush()
        return _marked(record, networks.take_timeout())

    with closing(TrainedNetworks(job.training, False, run.last_try, time_limit)) as networks:
        for name, repeat in job.repeats:
            work = job.searches[name]
            _complete(
                work,
                numbered(repeat),
                SearchRecord,
                partial(search, work, repeat),
                run,
                time_limit,
                job.training,
            )
    run.finish()


def save_winners(job: ExportJob, run: JobRun, time_limit: float = math.inf) -> None:
    networks = TrainedNetworks(job.training)

    def save(export: Export) -> ExportRecord:
        from tuneworth.networks.train.export import save_median

        searches = [read_result(path, SearchRecord) for path in export.repeats() if path]
        record = save_median(networks.trainer, searches, export.built_on(export.search).folder)
        return _marked(record, min(filter(None, (s.timed_out_at for s in searches)), default=None))

    for export in job.exports:
        stored = export.find(ONLY)
        record = read_if_whole(stored, ExportRecord)
        is_lost = (
            stored
            and record
            and record.file
            and not zipfile.is_zipfile(stored.with_name(record.file))
        )
        path = _complete(
            export,
            ONLY,
            ExportRecord,
            partial(save, export),
            run,
            time_limit,
            export.search,
            bool(is_lost),
        )
        _add_encoding(path)
        for model in path.parent.glob("[!.]*.keras"):
            run.note(model)
    run.finish()


def _add_encoding(path: Path) -> None:
    """It is made from the saved model, so that a winner from before needs no training."""
    record, model = read_result(path, ExportRecord), path.with_name(ENCODING_FILE)
    if record.needs_encoding and not (
        zipfile.is_zipfile(model) and model.stat().st_mtime >= path.stat().st_mtime
    ):
        from tuneworth.networks.train.encoding import save_with_encoding

        save_with_encoding(path.with_name(record.file), record.inputs, model)


def _marked(record: Result, timed_out_at: float | None) -> Result:
    """What rests on a network that timed out is made again under a longer limit."""
    return record.but(timed_out_at=timed_out_at) if timed_out_at else record


def fit_baselines(job: BaselineJob, run: JobRun, time_limit: float = math.inf) -> None:
    from tuneworth.networks.train.baselines import fit_baseline

    problem = load_problem(job.baselines[0].data, job.baselines[0].settings)

    def fit(baseline: Baseline) -> BaselineRecord:
        fit = partial(fit_baseline, problem, baseline.settings)
        work = partial(run_isolated, fit, BaselineRecord, min(time_limit, _LONGEST_WAIT))
        record = try_twice_for_memory(work) if run.last_try else work()
        return record or BaselineRecord(status=OUT_OF_MEMORY, seconds=0, test=None)

    for baseline in job.baselines:
        _complete(baseline, ONLY, BaselineRecord, partial(fit, baseline), run, time_limit)
    run.finish()


def _complete(
    work: Work,
    name: str,
    kind: type[Result],
    compute: Callable[[], Result],
    run: JobRun,
    time_limit: float,
    uses: Work | None = None,
    again: bool = False,
) -> Path:
    """The record that counts, made first if need be. `uses` is work whose results it takes."""
    path = run.reusable(work.find(name))
    outcome = read_if_whole(path, kind)
    if path is None or again or outcome is None or outcome.timed_out_below(time_limit):
        outcome = compute()
        work.require_planned_software()
        path = (work.built_on(uses) if uses else work).write(name, outcome)
        run.computed += 1
    run.note(path, outcome.timed_out_at)
    return path
