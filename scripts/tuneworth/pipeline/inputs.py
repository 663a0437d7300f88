"""This module protects the user's files during a run.

It refuses a run whose outputs would overwrite one of them, and reports any input that changes while
the run is in progress.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from tuneworth.config.loading import LOCAL
from tuneworth.core.errors import UserError
from tuneworth.pipeline.plan import Plan
from tuneworth.report.ownership import is_our_page
from tuneworth.store.files import file_checksum
from tuneworth.store.libraries import PLANNED_AT

# Only a run of ours makes these. A folder `workflow` alone may be the user's own Snakemake project.
_RUN_FOLDERS = (
    "workflow/plan",
    "workflow/snapshot",
    "tuning/records",
    "nn/records",
    "decide/records",
)
_OUTPUT_PATTERNS = ("*", "tables/*", "figures/*", "models/*")


class InputFiles:
    """This class tracks the config files and data files that a run reads, with their checksums."""

    def __init__(self, plan: Plan, config_files: Sequence[Path]) -> None:
        self.plan = plan
        self.config_files = {
            path: file_checksum(path) for path in config_files or [LOCAL] if path.exists()
        }
        self.data_files = {
            path: checksum
            for dataset in plan.datasets.values()
            for path, checksum in dataset.files.items()
        }
        self._read_at = float(os.environ.get(PLANNED_AT, 0))

    @property
    def settings_file(self) -> Path:
        """Return where the merged config is saved, which is never over a config of the user's."""
        usual = self.plan.out / "config.yaml"
        is_taken = usual.resolve() in {path.resolve() for path in (*self.config_files, LOCAL)}
        merged = usual.with_name("config.merged.yaml")
        # If that file exists, an earlier run found a config of the user's under the usual name.
        return merged if is_taken or merged.exists() else usual

    def refuse_overwriting(self, is_output: Callable[[Path], bool]) -> None:
        """Raise a UserError if the run would overwrite an input, or a file that it did not make.

        `is_output` says whether some rule of the workflow writes a path.
        """
        output_dir = self.plan.out
        for path in [*self.config_files, *self.data_files]:
            if path.resolve().is_relative_to(output_dir.resolve()):
                as_output = output_dir / path.resolve().relative_to(output_dir.resolve())
                if any(map(is_output, [as_output, *as_output.parents])):
                    raise UserError(
                        f"a run would overwrite {path}. Move it, or choose another `output_dir`."
                    )
        for path in self._foreign_files():
            if path == self.settings_file or is_output(path):
                raise UserError(
                    f"a run would overwrite {path}, which tuneworth did not make. Move it, or "
                    "choose another `output_dir`."
                )

    def _foreign_files(self) -> list[Path]:
        """Return the files in the output directory that tuneworth did not make.

        These are any report page that is not ours and, before the first run, every file in the
        folders where outputs go.
        """
        output_dir = self.plan.out
        pages = [output_dir / "report.html", output_dir / "decide/report.html"]
        found = [page for page in pages if page.is_file() and not is_our_page(page)]
        if not any((output_dir / folder).is_dir() for folder in _RUN_FOLDERS):
            found += [
                path
                for pattern in _OUTPUT_PATTERNS
                for path in output_dir.glob(pattern)
                if path.is_file()
            ]
        return found

    def changes(self) -> list[str]:
        """Return a warning for each input file that has changed or vanished since the run began."""
        return [
            f"{path} changed during the run. The results are of what it held at the start: run "
            "again to take up the change."
            for path, checksum in (self.config_files | self.data_files).items()
            if not path.exists()
            or (path.stat().st_ctime > self._read_at and file_checksum(path) != checksum)
        ]
