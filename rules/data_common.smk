# Where datasets lie, and what the rules of data.smk tell their scripts.

import json

from tuneworth.core.errors import UserError, exit_on_user_error
from tuneworth.plan.software import script_digest


def prepared(name):
    dataset = PLAN.datasets[name]
    if dataset.missing:
        with exit_on_user_error():
            raise UserError(dataset.missing)
    return dataset.folder / "summary.json"


def checked(study):
    return OUT / f"workflow/checked/{study}_datasets.json"


def dataset_spec(wildcards, output):
    """Taking `output` keeps Snakemake from tracking the spec, which holds paths."""
    return json.dumps(DATASETS[wildcards.dataset].spec)


def download_of(wildcards):
    is_remote = "cache" in DATASETS[wildcards.dataset].source
    return [OUT / "workflow/download_dataset" / wildcards.dataset] if is_remote else []


def dataset_memory(wildcards, attempt):
    dataset = DATASETS[wildcards.dataset]
    return attempt * (1000 + 50 * dataset.rows * dataset.features // 10**6)


def split_settings(wildcards):
    study = PLAN.config[wildcards.study]
    settings = {key: study[key] for key in ("test_size", "folds") if key in study}
    return json.dumps(settings | {"code": script_digest("check_datasets")}, sort_keys=True)
