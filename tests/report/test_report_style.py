"""Drawing the report's figures neither changes nor depends on the caller's matplotlib settings."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest

from tuneworth.core.extensions import SCRIPTS
from tuneworth.report import style

CALLERS_SETTINGS = {
    "axes.facecolor": "black",
    "axes.prop_cycle": "cycler(color=['red'])",
    "figure.dpi": 50,
    "font.family": "serif",
    "font.size": 31,
    "lines.linewidth": 9,
    "pdf.compression": 0,
    "savefig.bbox": "tight",
    "savefig.transparent": True,
    "text.usetex": True,
}
NEW_PROCESS = """
import importlib, logging, pathlib, pkgutil, sys
import fontTools.subset, matplotlib

def settings():
    loggers = map(logging.getLogger, ["", "matplotlib", "fontTools", "fontTools.subset", "PIL"])
    return {
        "rcParams": dict(dict.items(matplotlib.rcParams)),  # this does not resolve the backend
        "logging": [(logger.level, logger.handlers[:], logger.filters[:]) for logger in loggers],
        "font tables": fontTools.subset.Options().drop_tables,
        "pyplot": "matplotlib.pyplot" in sys.modules,
    }

matplotlib.rcParams["font.size"] = 31
before = settings()
import tuneworth.report
for module in pkgutil.iter_modules(tuneworth.report.__path__):
    importlib.import_module(f"tuneworth.report.{module.name}")
assert settings() == before, "importing changed the settings"
style = tuneworth.report.style
with style.report_style():
    style.save_figure(style.placeholder("Some text"), pathlib.Path("figure"))
assert settings() == before, "drawing changed the settings"
"""


def draw_and_save(stem):
    with style.report_style():
        figure = style.new_figure(3, 2)
        axes = figure.subplots()
        axes.plot([0, 1, 2], [1, 0, 2])
        axes.set_title("Score")
        return [path.read_bytes() for path in style.save_figure(figure, stem)]


@pytest.mark.parametrize("backend", ["", "svg"])
def test_importing_and_drawing_leave_the_process_as_it_was(tmp_path, backend):
    environment = os.environ | {"PYTHONPATH": str(SCRIPTS), "MPLBACKEND": backend}
    subprocess.run([sys.executable, "-c", NEW_PROCESS], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "figure.pdf").exists()


def test_the_callers_settings_do_not_change_a_figure(tmp_path):
    expected = draw_and_save(tmp_path / "default")
    with matplotlib.rc_context(CALLERS_SETTINGS):
        assert draw_and_save(tmp_path / "customised") == expected


def test_an_error_while_drawing_restores_the_settings():
    with matplotlib.rc_context({"font.size": 31}):
        with pytest.raises(ValueError, match="figure size"), style.report_style():
            style.new_figure(-1, 1)
        assert matplotlib.rcParams["font.size"] == 31


def test_two_threads_draw_the_same_figure_and_restore_the_settings(tmp_path):
    """Without a lock, the second thread would take our style for the caller's, and restore it."""
    first_entered, second_entered, first_left = (threading.Event() for _ in range(3))

    def first():
        try:
            with style.report_style():
                first_entered.set()
                second_entered.wait(0.5)  # the lock keeps the second thread out, so this times out
                return draw_and_save(tmp_path / "first")
        finally:
            first_left.set()

    def second():
        first_entered.wait()
        with style.report_style():
            second_entered.set()
            first_left.wait()
            return draw_and_save(tmp_path / "second")

    expected = draw_and_save(tmp_path / "alone")
    with matplotlib.rc_context(CALLERS_SETTINGS), ThreadPoolExecutor(2) as pool:
        before = matplotlib.rcParams.copy()
        futures = [pool.submit(first), pool.submit(second)]
        assert [future.result() for future in futures] == [expected, expected]
        assert dict(dict.items(matplotlib.rcParams)) == dict(dict.items(before))
