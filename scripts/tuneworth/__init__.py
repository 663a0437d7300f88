"""Is hyperparameter tuning worth it, for which algorithm, by which search, at what cost?"""

from tuneworth import evidence
from tuneworth.api import decide
from tuneworth.api.auditing import audit
from tuneworth.api.callback import StopCallback
from tuneworth.core.extensions import WORKFLOW

__all__ = ["SNAKEFILE", "StopCallback", "__version__", "audit", "decide", "evidence"]
SNAKEFILE = str(WORKFLOW / "Snakefile")  # Another workflow passes this to Snakemake's `module`.
__version__ = "0.1.0"
