"""The user's files: no output may land on one, and a change to one that is read is reported."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from tuneworth.config.loading import LOCAL
from tuneworth.core.errors import UserError
from tuneworth.pipeline.plan import Plan
from tuneworth.store.files import file_checksum
from tuneworth.store.libraries import PLANNED_AT

_MADE_BY_A_RUN = ("workflow", "tuning/records", "nn/records", "decide/records")
_OUTPUTS = ("*", "tables/*", "figures/*", "models/*")
_OUR_TITLE = b"<title>tuneworth report</title>"


class Inputs:
    def __init__(self, plan: Plan, config_files: Sequence[Path]) -> None:
        self.plan = plan
        self.configs = {
            path: file_checksum(path) for path in config_files or [LOCAL] if path.exists()
        }
        self.tables = {p: sha for one in plan.datasets.values() for p, sha in one.files.items()}
        self._read_at = float(os.environ.get(PLANNED_AT, 0))

    @property
    def settings_file(self) -> Path:
        """Where the merged settings are saved: not over a config of the user's."""
        usual = self.plan.out / "config.yaml"
        is_taken = usual.resolve() in {path.resolve() for path in (*self.configs, LOCAL)}
        return usual.with_name("config.merged.yaml") if is_taken else usual

    def refuse_overwriting(self, is_output: Callable[[Path], bool]) -> None:
        out = self.plan.out
        for path in [*self.configs, *self.tables]:
            if path.resolve().is_relative_to(out.resolve()):
                within = out / path.resolve().relative_to(out.resolve())
                if any(map(is_output, [within, *within.parents])):
                    raise UserError(
                        f"a run would overwrite {path}. Move it, or choose another `output_dir`."
                    )
        for path in self._others_files():
            if path == self.settings_file or is_output(path):
                raise UserError(
                    f"a run would overwrite {path}, which tuneworth did not make. Move it, or "
                    "choose another `output_dir`."
                )

    def _others_files(self) -> list[Path]:
        """Any page that is not ours and, before the first run, all files where outputs go."""
        out = self.plan.out
        pages = [out / "report.html", out / "decide/report.html"]
        found = [page for page in pages if page.is_file() and not _is_our_page(page)]
        if not any((out / folder).is_dir() for folder in _MADE_BY_A_RUN):
            found += [path for pattern in _OUTPUTS for path in out.glob(pattern) if path.is_file()]
        return found

    def changes(self) -> list[str]:
        return [
            f"{path} changed during the run. The results are of what it held at the start: run "
            "again to take up the change."
            for path, checksum in (self.configs | self.tables).items()
            if not path.exists()
            or (path.stat().st_ctime > self._read_at and file_checksum(path) != checksum)
        ]


def _is_our_page(page: Path) -> bool:
    with page.open("rb") as file:
        return _OUR_TITLE in file.read(1000)
