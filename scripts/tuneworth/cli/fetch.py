"""Download every dataset that the config names, so that the run needs no network.
What is in the cache already is checked, and is not downloaded again."""

import argparse
import sys

from tuneworth.cli.config_paths import add_study_arguments, enter_study, plan_as_run
from tuneworth.core.errors import UserError
from tuneworth.core.wording import counted
from tuneworth.sources.downloads import download


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Download the config's remote datasets, and return the exit status 1 if any of them failed."""
    datasets = plan_as_run(enter_study(args)).datasets
    remote = {name: dataset for name, dataset in datasets.items() if dataset.source.cache}
    if not remote:
        print("This config needs no download.")
        return 0
    n_fetched = 0
    for name, dataset in remote.items():
        try:
            download(dataset)
        except UserError as error:
            # The user may have network access only briefly, so the other datasets are still tried.
            print(error, file=sys.stderr, flush=True)
        else:
            n_fetched += 1
            print(f"{name} is in {dataset.source.cache}", flush=True)
    print(f"The cache has {n_fetched} of the {counted(len(remote), 'dataset')} to download.")
    return 0 if n_fetched == len(remote) else 1
