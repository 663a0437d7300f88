"""These helpers run the network study's jobs in this process, without Snakemake."""

from tuneworth.networks.analysis.gather import gather_networks
from tuneworth.networks.analysis.results import load_results
from tuneworth.networks.records import ShardRecord
from tuneworth.networks.train.job import fit_baselines, run_searches, save_winners, train_grid
from tuneworth.pipeline.plan import make_plan
from tuneworth.report.writing import write_sections
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import read_result

WORK = {
    "train_networks": train_grid,
    "search_networks": run_searches,
    "save_networks": save_winners,
    "fit_baselines": fit_baselines,
}


def prepared_plan(folder, nn, **settings):
    """Plan the network study alone, and prepare its datasets."""
    settings |= {"output_dir": str(folder), "tuning": {"datasets": []}, "nn": nn}
    plan = make_plan(settings, over_local=False)
    for planned in plan.datasets.values():
        dataset, notes = prepare(planned)
        save_dataset(dataset, planned.folder, notes)
    return plan


def run(plan, *rules):
    """Run the jobs of these rules, and return how many results each computed."""
    runs = [(job, JobRun(job.receipt(plan.out))) for rule in rules for job in plan.jobs(rule)]
    for job, job_run in runs:
        WORK[job.rule](job.spec, job_run, job.time_limit)
    return [job_run.computed for _, job_run in runs]


def report(plan, rules=("write_nn_tables", "plot_nn")):
    """Write the CSV files and what these rules make, and return the results of each dataset."""
    gather_networks(plan.networks)
    all_results = load_results(plan.networks)
    for rule in rules:
        write_sections(plan.networks, rule, all_results)
    return all_results


def stored(plan):
    """Return the networks that have been trained on the first dataset."""
    paths = plan.networks.parts[0].training.folder.iterdir()
    return [result for path in paths for result in read_result(path, ShardRecord).results]
