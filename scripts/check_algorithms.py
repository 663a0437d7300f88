"""Import every algorithm and search, and check its settings, before any training starts."""

from tuneworth.core.errors import exit_on_user_error
from tuneworth.models.checks import check_algorithm, library_defaults
from tuneworth.pipeline.plan import plan_arguments
from tuneworth.store.files import slug
from tuneworth.store.records import write_record
from tuneworth.tuning.records import LibraryDefaults
from tuneworth.tuning.train.loading import load_code

with exit_on_user_error():
    plan, _ = plan_arguments(__doc__)
    for name, algorithm in plan.tuning.algorithms.items():
        check_algorithm(algorithm)
        defaults = LibraryDefaults(defaults=library_defaults(algorithm))
        write_record(plan.out / f"tuning/algorithms/{slug(name)}.json", defaults)
    for arm in plan.tuning.comparisons[0].arms:
        load_code(arm)
