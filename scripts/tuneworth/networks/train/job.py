"""These functions run the network study's jobs. Each reuses valid records and computes the rest.

TensorFlow and imbalanced-learn are imported only where they are needed, because a job that only
looks results up needs neither.
"""

import math
import zipfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from tuneworth.core.isolation import OUT_OF_MEMORY, try_twice_for_memory
from tuneworth.core.worker_tasks import run_isolated
from tuneworth.networks.jobs import BaselineJob, ExportJob, GridJob, SearchJob
from tuneworth.networks.plan import (
    SINGLE_RECORD,
    BaselineWork,
    ExportWork,
    SearchWork,
    TrainingWork,
)
from tuneworth.networks.records import ENCODING_FILE, BaselineRecord, ExportRecord, SearchRecord
from tuneworth.networks.train.cache import NetworkCache
from tuneworth.networks.train.searches import describe_split, load_search_code, search_networks
from tuneworth.networks.train.split_data import load_split_data
from tuneworth.search.spaces import combinations
from tuneworth.store.jobs import JobRun
from tuneworth.store.own_code import make_importable
from tuneworth.store.records import Result, numbered, read_if_whole, read_result
from tuneworth.store.work import RecordSet

# The system cannot wait for a process for many more seconds than this.
_MAX_WAIT_SECONDS = 2_000_000


def train_grid(job: GridJob, run: JobRun, time_limit: float = math.inf) -> None:
    """Train every network of the job's shards that has no result yet."""
    networks = NetworkCache(
        job.training, retrain=bool(run.forced_at), last_try=run.last_try, time_limit=time_limit
    )
    with closing(networks):
        for shard in job.shards:
            for other_params in combinations(job.levels):
                networks.result(job.training.settings.configuration(shard.params | other_params))
    timed_out_at = networks.take_timeout()
    for shard in job.shards:
        for folder in job.training.folders():
            path = folder / shard.file_name
            if path.exists():
                run.note(path, timed_out_at)
    run.computed = networks.n_trained
    run.finish()


def run_searches(job: SearchJob, run: JobRun, time_limit: float = math.inf) -> None:
    """Run each of the job's repeats that has no valid record yet."""
    split = describe_split(load_split_data(job.training.data, job.training.settings))
    networks = NetworkCache(job.training, last_try=run.last_try, time_limit=time_limit)

    def search(work: SearchWork, repeat: int) -> SearchRecord:
        make_importable(work.code_folder)
        load_search_code(work.settings)
        record = search_networks(networks.result, work.settings, repeat, split)
        networks.flush()
        return _with_timeout(record, networks.take_timeout())

    with closing(networks):
        for name, repeat in job.repeats:
            work = job.searches[name]
            _ensure_record(
                work,
                numbered(repeat),
                SearchRecord,
                partial(search, work, repeat),
                run,
                time_limit,
                depends_on=job.training,
            )
    run.finish()


def save_winners(job: ExportJob, run: JobRun, time_limit: float = math.inf) -> None:
    """Save the network that each search chose, unless its record and model file are intact."""
    networks = NetworkCache(job.training)

    def save(export: ExportWork) -> ExportRecord:
        from tuneworth.networks.train.export import save_median_network

        searches = [read_result(path, SearchRecord) for path in export.repeats() if path]
        record = save_median_network(
            networks.trainer, searches, export.built_on(export.search).folder
        )
        timeouts = [search.timed_out_at for search in searches if search.timed_out_at]
        return _with_timeout(record, min(timeouts, default=None))

    for export in job.exports:
        path = _ensure_record(
            export,
            SINGLE_RECORD,
            ExportRecord,
            partial(save, export),
            run,
            time_limit,
            depends_on=export.search,
            force=_is_model_lost(export),
        )
        _add_encoding(path, job.training)
        for model in path.parent.glob("[!.]*.keras"):
            run.note(model)
    run.finish()


def _is_model_lost(export: ExportWork) -> bool:
    """Return whether the export's record names a model file that is missing or damaged."""
    path = export.find(SINGLE_RECORD)
    record = read_if_whole(path, ExportRecord)
    if path is None or record is None or not record.file:
        return False
    return not zipfile.is_zipfile(path.with_name(record.file))


def _add_encoding(record_path: Path, training: TrainingWork) -> None:
    """Write the model that takes raw columns, if the data needs one and it is not up to date.

    That model is built from the saved network, so nothing is trained.
    """
    record = read_result(record_path, ExportRecord)
    if not (record.file and record.needs_encoding):
        return
    model = record_path.with_name(ENCODING_FILE)
    if zipfile.is_zipfile(model) and model.stat().st_mtime >= record_path.stat().st_mtime:
        return
    from tuneworth.networks.train.encoding import save_with_encoding
    from tuneworth.networks.train.export import load_network

    make_importable(training.code_folder)
    network = load_network(record_path.with_name(record.file), training.settings)
    save_with_encoding(network, record.inputs, model)


def _with_timeout(record: Result, timed_out_at: float | None) -> Result:
    """Note in a record that one of its networks timed out, if one did.

    Such a record is computed again when the time limit is raised.
    """
    return record.but(timed_out_at=timed_out_at) if timed_out_at else record


def fit_baselines(job: BaselineJob, run: JobRun, time_limit: float = math.inf) -> None:
    """Fit each of the job's classifiers that has no valid record yet, in a process of its own."""
    from tuneworth.networks.train.baselines import fit_baseline

    data = load_split_data(job.baselines[0].data, job.baselines[0].settings)

    def fit(baseline: BaselineWork) -> BaselineRecord:
        fit_here = partial(fit_baseline, data, baseline.settings)
        fit_in_worker = partial(
            run_isolated, fit_here, BaselineRecord, min(time_limit, _MAX_WAIT_SECONDS)
        )
        record = try_twice_for_memory(fit_in_worker) if run.last_try else fit_in_worker()
        return record or BaselineRecord(status=OUT_OF_MEMORY, seconds=0, test=None)

    for baseline in job.baselines:
        _ensure_record(
            baseline, SINGLE_RECORD, BaselineRecord, partial(fit, baseline), run, time_limit
        )
    run.finish()


def _ensure_record(
    work: RecordSet,
    name: str,
    record_type: type[Result],
    compute: Callable[[], Result],
    run: JobRun,
    time_limit: float,
    depends_on: RecordSet | None = None,
    force: bool = False,
) -> Path:
    """Return the path of a valid record, after computing and writing it if there is none.

    `depends_on` is the work whose results `compute` uses. If those are outdated, the new record is
    stored as outdated too. With `force`, an existing record is computed again.
    """
    path = run.reusable(work.find(name))
    outcome = read_if_whole(path, record_type)
    if path is None or force or outcome is None or outcome.timed_out_below(time_limit):
        outcome = compute()
        work.require_planned_software()
        if depends_on:
            work = work.built_on(depends_on)
        path = work.write(name, outcome)
        run.computed += 1
    run.note(path, outcome.timed_out_at)
    return path
