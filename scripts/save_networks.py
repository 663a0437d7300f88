"""Save the best network of each search as a Keras model."""

from tuneworth.core.start_up import as_script, extras_hidden
from tuneworth.networks.jobs import ExportJob
from tuneworth.store.jobs import job_arguments

with extras_hidden():
    from tuneworth.networks.train.job import save_winners

with as_script():
    save_winners(*job_arguments(__doc__, ExportJob))
