"""Save each search's winning network as a Keras model."""

from tuneworth.nn.export import save_winners
from tuneworth.nn.job import run_job

run_job(save_winners, __doc__)
