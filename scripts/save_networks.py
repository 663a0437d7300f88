"""Save each search's winning network as a Keras model."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.networks.jobs import ExportJob
from tuneworth.networks.train.job import save_winners
from tuneworth.store.jobs import job_arguments

with exit_on_user_error():
    save_winners(*job_arguments(__doc__, ExportJob))
