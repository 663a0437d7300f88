"""Fit the network study's baselines: classic classifiers, on the resampled training rows."""

from tuneworth.core.start_up import as_script, extras_hidden
from tuneworth.networks.jobs import BaselineJob
from tuneworth.store.jobs import job_arguments

with extras_hidden():
    from tuneworth.networks.train.job import fit_baselines

with as_script():
    fit_baselines(*job_arguments(__doc__, BaselineJob))
