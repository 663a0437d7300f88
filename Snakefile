# This workflow finds out whether hyperparameter tuning is worth it. config.yaml has the settings,
# and README.md has the commands.

import sys
from importlib.util import find_spec
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# The package is found relative to this file, since the working directory is the user's own.
sys.path.insert(0, str(Path(str(workflow.current_basedir), "scripts")))
if find_spec("tuneworth") is None:
    raise WorkflowError(
        "Snakemake fetches a module's rules, but not its scripts. Install tuneworth from the same "
        "address first, with pip install git+URL."
    )


include: "rules/common.smk"
include: "rules/sections.smk"
include: "rules/plan.smk"
include: "rules/data.smk"
include: "rules/decide.smk"
include: "rules/tuning.smk"
include: "rules/networks.smk"
include: "rules/report.smk"
include: "rules/on_request.smk"
include: "rules/forecast.smk"


with exit_on_user_error():
    INPUTS.refuse_overwriting(lambda path: internals.is_output(workflow, path))


# A receipt is the file that a training job writes once all its records exist. The targets ask for
# the receipts too, so that a job runs again if one of its records was deleted.
rule all:
    """Run every study that the config switches on, and build the report."""
    default_target: True
    input:
        TUNING_RECEIPTS,
        NN_RECEIPTS,
        REPORT,
        TUNING_OUTPUTS,
        NN_OUTPUTS,
        DECIDE_OUTPUTS,
        DECIDE_MODELS,


rule decide:
    """Find the best model for each dataset in decide.datasets, and whether tuning pays."""
    input:
        DECIDE_OUTPUTS,
        DECIDE_MODELS,
        decision_page,


rule tuning:
    """Run the tuning study, which compares tuned models with their defaults."""
    input:
        TUNING_RECEIPTS,
        TUNING_OUTPUTS,


rule nn:
    """Run the network study, which compares searches on a Keras network."""
    input:
        NN_RECEIPTS,
        NN_OUTPUTS,


rule report:
    """Build the report, together with everything that it shows."""
    input:
        rules.all.input,


rule forecast:
    """Predict the CPU hours, wall time and disk space that the config needs."""
    input:
        FORECAST,


rule defaults:
    """Learn better default parameters from the tuning study's trials."""
    input:
        LEARNED_DEFAULTS,


rule models:
    """Fit and save the model that the tuning study recommends for each dataset."""
    input:
        MODELS,
