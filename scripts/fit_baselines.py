"""Fit classic classifiers on the resampled training part."""

from tuneworth.nn.baselines import fit_baselines
from tuneworth.nn.job import run_job

run_job(fit_baselines, __doc__)
