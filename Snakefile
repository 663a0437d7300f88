# Is hyperparameter tuning worth it? config.yaml has the settings, and README.md the commands.

import sys
from importlib.util import find_spec
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# Shipped files lie beside this one, and the user's in the working directory.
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


# The targets ask for the receipts too, so that a job whose record was deleted runs again.
rule all:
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
    input:
        DECIDE_OUTPUTS,
        DECIDE_MODELS,
        decision_page,


rule tuning:
    input:
        TUNING_RECEIPTS,
        TUNING_OUTPUTS,


rule nn:
    input:
        NN_RECEIPTS,
        NN_OUTPUTS,


rule report:
    input:
        rules.all.input,


rule forecast:
    input:
        FORECAST,


rule defaults:
    input:
        LEARNED_DEFAULTS,


rule models:
    input:
        MODELS,
