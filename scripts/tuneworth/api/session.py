"""A call of `tuneworth.decide`, as a run of the command in a folder of its own."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd

from tuneworth.api.answer import Answer
from tuneworth.api.objects import save_estimator, save_scorer
from tuneworth.cli.decide_config import BESIDE
from tuneworth.cli.table_options import TABLE_KEYS, flag_of
from tuneworth.config.loading import LOCAL, read_config
from tuneworth.core.errors import suggest
from tuneworth.core.wording import counted
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.plan import COMMAND_STARTED
from tuneworth.store.files import atomic, slug

_KEYS = ["minutes", "trials", "algorithms", "cores", *TABLE_KEYS]
_TABLE, _TEST = "given/table.parquet", "given/test.parquet"
_PROGRESS_SECONDS = 2


@dataclass(frozen=True)
class Question:
    frame: pd.DataFrame
    test: pd.DataFrame | None
    metric: Any
    costs: Mapping[str, float] | None
    baseline: Any
    options: dict[str, Any]  # the command's, by their config keys


def ask(question: Question, kept_in: str | PathLike[str] | None) -> Answer:
    started = time.time()
    temporary = None if kept_in else tempfile.TemporaryDirectory(prefix="tuneworth-")
    folder = Path(temporary.name if temporary else str(kept_in)).expanduser().resolve()
    _run(_arguments(question, folder), folder, started)
    config = load_config(
        *(read_config(folder / n) for n in (LOCAL, BESIDE) if (folder / n).exists())
    )
    results, is_alone = (
        folder / config.output_dir,
        not (config.tuning.datasets or config.nn.datasets),
    )
    page = results / ("report.html" if is_alone else "decide/report.html")
    answer = Answer.read(page, results, slug(config.decide.datasets[0]), temporary)
    if "ipykernel" in sys.modules:  # a notebook shows the whole answer as a cell's value
        print(next(line for line in answer.text.split("\n\n") if line).strip())
    else:
        print(answer.text)
    return answer


def _arguments(question: Question, folder: Path) -> list[str]:
    """It writes what the command can only take as a file."""
    options = {key: value for key, value in question.options.items() if value is not None}
    if unknown := [key for key in options if key not in _KEYS]:
        raise TypeError(f"decide() has no option {unknown[0]!r}. {suggest(unknown[0], _KEYS)}")
    if "test_path" in options:
        options["test_path"] = Path(options["test_path"]).expanduser().resolve()
    _save_frame(question.frame, folder / _TABLE)
    if question.test is not None:
        _save_frame(question.test, folder / _TEST)
        options["test_path"] = _TEST
    if (metric := question.metric) is not None:
        options["metric"] = metric if isinstance(metric, str) else save_scorer(metric, folder)
    if question.baseline is not None:
        options["baseline"] = save_estimator(question.baseline, folder)
    # Parquet forgets that a column of numbers is categories.
    marked = question.frame.select_dtypes("category").columns.difference([options["target"]])
    arguments = [_TABLE, *_flags("categorical", list(marked)), *_cost_flags(question.costs)]
    return arguments + [flag for key, value in options.items() for flag in _flags(key, value)]


def _flags(key: str, value: Any) -> list[str]:
    if isinstance(value, bool) and key in ("day_first", "header"):
        return [flag_of(key if value else f"no_{key}")]
    return [
        f"{flag_of(key)}={one}" for one in (value if pd.api.types.is_list_like(value) else [value])
    ]


def _cost_flags(costs: Mapping[str, float] | None) -> list[str]:
    if costs is not None and (not isinstance(costs, Mapping) or costs.keys() != {"fp", "fn"}):
        raise ValueError('`costs` must be like {"fp": 1, "fn": 10}.')
    return [] if costs is None else ["--costs", str(costs["fp"]), str(costs["fn"])]


def _save_frame(frame: pd.DataFrame, path: Path) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"decide() needs a pandas DataFrame, not {type(frame).__name__}.")
    frame = frame.rename(columns=str)
    if frame.columns.has_duplicates:
        raise ValueError(
            f"two columns are called {frame.columns[frame.columns.duplicated()][0]!r}."
        )
    for name, cells in frame.items():
        if pd.api.types.infer_dtype(cells) in (
            "mixed",
            "mixed-integer",
            "period",
            "interval",
            "categorical",
        ):
            frame[name] = cells.astype("str")
    with atomic(path) as draft:
        frame.to_parquet(draft, index=False)


def _run(arguments: list[str], folder: Path, started: float) -> None:
    """The caller's modules stay importable, and the minutes count from the call."""
    paths = os.pathsep.join(str(Path(path).resolve()) for path in sys.path)
    environment = os.environ | {
        "PYTHONPATH": paths,
        COMMAND_STARTED: str(started),
        "PYTHONUTF8": "1",
    }
    environment.pop("MPLBACKEND", None)  # a notebook's draws into its cells
    command = [sys.executable, "-m", "tuneworth", "decide", *arguments]
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        with subprocess.Popen(command, cwd=folder, env=environment, **streams) as process:
            try:
                _show_progress(process, folder, started)
            except KeyboardInterrupt:
                process.send_signal(signal.SIGTERM)
                process.wait()
                raise
        _conclude(process.returncode, log)


def _show_progress(process: subprocess.Popen[bytes], folder: Path, started: float) -> None:
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_PROGRESS_SECONDS)
        trials = sum(1 for _ in folder.glob("*/decide/records/*/*/*/[!.]*.json"))
        line = f"Deciding: {time.time() - started:.0f} s, {counted(trials, 'trial')} done"
        print(
            f"\r{line}", end="" if process.returncode is None else "\n", file=sys.stderr, flush=True
        )


def _conclude(code: int, log: IO[str]) -> None:
    log.seek(0)
    said = log.read().strip()
    if code:
        cause = re.split(r"tuneworth(?: decide: error)?: ", said)[-1].removeprefix(f"{_TABLE}: ")
        raise ValueError(
            re.sub(r"(?<=\s)--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", cause)
        )
    for line in said.splitlines():
        if line.startswith(("Rows left out", "Columns left out")):
            print(line, file=sys.stderr)
