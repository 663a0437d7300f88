"""The network study on one dataset: what decides each kind of record, and where it lies."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tuneworth.core.files import slug
from tuneworth.core.records import Record, fingerprint
from tuneworth.core.seeds import canonical, derive_seed
from tuneworth.plan.datasets import PlannedDataset
from tuneworth.plan.nn_costs import BASELINES
from tuneworth.plan.software import SEARCH_LIBRARIES, Software, fingerprint_parts

SAMPLINGS = ("undersampling", "oversampling")

_TRAINING_KEYS = ("epochs", "batch_size", "input_width", "engine")
_TRAINING_LIBRARIES = ["numpy", "scikit-learn", "keras", "tensorflow"]
_BASELINE_LIBRARIES = ["numpy", "scipy", "scikit-learn", "imbalanced-learn"]
_LONG_NAMES = {
    "mse": "mean_squared_error",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "msle": "mean_squared_logarithmic_error",
    "bce": "binary_crossentropy",
    "kld": "kl_divergence",
    "swish": "silu",
    "hard_swish": "hard_silu",
}


@dataclass(frozen=True)
class NetworkStudy:
    """Each kind of record is described by its `settings`, `software` and `folder`."""

    dataset: PlannedDataset
    config: dict[str, Any]
    software: Software

    @property
    def nn(self) -> dict[str, Any]:
        return dict(self.config["nn"])

    @cached_property
    def space(self) -> dict[str, list[Any]]:
        """With one spelling of each value, since a configuration's seed derives from its text."""
        space = {}
        for name, values in sorted(self.nn["space"].items()):
            spelled = [_LONG_NAMES.get(v, v) if isinstance(v, str) else v for v in values]
            if spelled:
                space[name] = list({canonical(value): value for value in spelled}.values())
        return space

    @property
    def size(self) -> int:
        return math.prod(map(len, self.space.values()))

    def repeats(self, search: str) -> int:
        return 1 if search == "grid" else int(self.nn["repeats"])

    def evaluations(self, search: str) -> int:
        return self.size if search == "grid" else min(int(self.nn["budget"]), self.size)

    @cached_property
    def networks(self) -> Record:
        """No space and no search enters here: a configuration's result depends on it alone."""
        settings = self._split | {key: self.nn[key] for key in _TRAINING_KEYS}
        return self._place("networks", settings, "train_networks", _TRAINING_LIBRARIES)

    def search(self, search: str) -> Record:
        options = {"genetic": self.config["genetic"], "bayesian": {"avoid_repeats": True}}
        settings = self.networks["settings"] | {
            "search": search,
            "space": self.space,
            "objective": self.nn["objective"],
            "budget": self.size if search == "grid" else self.nn["budget"],
            "options": options.get(search, {}),
        }
        libraries = _TRAINING_LIBRARIES + SEARCH_LIBRARIES.get(search, [])
        return self._place(f"searches/{search}", settings, "search_networks", libraries)

    def winner(self, search: str) -> Record:
        series = self.search(search)
        settings = series["settings"] | {"repeats": self.repeats(search)}
        libraries = list(series["software"]["libraries"])
        code = series["software"]["code"]
        place = self._place(f"winners/{search}", settings, "save_networks", libraries, search=code)
        return place | {"searches": series["folder"]}

    @cached_property
    def baselines(self) -> list[Record]:
        models = BASELINES if self.nn["baselines"] else {}
        return [self._baseline(model, sampling) for sampling in SAMPLINGS for model in models]

    def _baseline(self, model: str, sampling: str) -> Record:
        cap = self.nn["svm_max_rows"] if BASELINES[model] is None else None
        settings = self._split | {"model": model, "sampling": sampling, "max_rows": cap}
        where = f"baselines/{sampling}/{slug(model)}"
        return self._place(where, settings, "fit_baselines", _BASELINE_LIBRARIES)

    @cached_property
    def _split(self) -> Record:
        return {
            "dataset": fingerprint_parts(self.dataset.identity)[0],
            "seed": self.config["seed"],
            "split_seed": derive_seed(self.config["seed"], "network split", self.dataset.name),
            "test_size": self.nn["test_size"],
        }

    def _place(
        self, where: str, settings: Record, script: str, libraries: list[str], **code: str
    ) -> Record:
        data = fingerprint_parts(self.dataset.identity)[1]
        software = self.software.describe(script, libraries) | {"data": data} | code
        work = {"settings": settings, "software": software}
        root = Path(self.config["output_dir"], "nn/records", self.dataset.slug)
        return work | {"folder": str(root / where / fingerprint(work))}
