"""Fit classic classifiers on the resampled training part."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.networks.jobs import BaselineJob
from tuneworth.networks.train.job import fit_baselines
from tuneworth.store.jobs import job_arguments

with exit_on_user_error():
    fit_baselines(*job_arguments(__doc__, BaselineJob))
