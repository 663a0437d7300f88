"""Write config.yaml in this folder: for your table, from a preset, or else the demo."""

import argparse
import re
from pathlib import Path
from typing import Any

from tuneworth.cli.starter import describe_findings, starter_config
from tuneworth.cli.table_options import (
    add_table_options,
    flag_of,
    given_table_options,
    look_at_table,
)
from tuneworth.config.loading import DEFAULTS, LOCAL, merge_layers, read_config
from tuneworth.core.errors import UserError, match_name
from tuneworth.core.extensions import WORKFLOW
from tuneworth.pipeline.networks_extra import HOW_TO_INSTALL, missing_network_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--data", metavar="FILE", help="CSV, TSV (also .gz), Parquet, Excel or ARFF"
    )
    source.add_argument("--preset", metavar="NAME", help=", ".join(_presets()))
    add_table_options(parser, "with --data")


def run(args: argparse.Namespace) -> int:
    """Write config.yaml, unless it exists already, and return the exit status."""
    options = given_table_options(args)
    if LOCAL.resolve() == DEFAULTS.resolve():
        raise UserError(f"the {LOCAL} here holds tuneworth's defaults. Run init in another folder.")
    if LOCAL.exists() or LOCAL.is_symlink():
        raise UserError(f"{LOCAL} exists, and init never overwrites. Edit it, or move it away.")
    if args.data is not None:
        text = _config_for_table(Path(args.data), options)
    elif options:
        raise UserError(f"{flag_of(next(iter(options)))} needs --data FILE.")
    elif args.preset is not None:
        text = _runnable_copy(_presets()[match_name(args.preset, _presets(), "preset")])
    else:
        text = _runnable_copy(DEFAULTS)
    try:
        with LOCAL.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UserError(f"cannot write {LOCAL} here: {error.strerror}.") from error
    print(f"Wrote {LOCAL}. Next: tuneworth run")
    return 0


def _presets() -> dict[str, Path]:
    """Return the path of each shipped preset, by its name."""
    return {path.stem: path for path in sorted((WORKFLOW / "presets").glob("*.yaml"))}


def _runnable_copy(path: Path) -> str:
    """Return a shipped config's text, with the network study off if its libraries are missing."""
    text = path.read_text("utf-8")
    config = merge_layers(read_config(DEFAULTS), read_config(path))
    if not (config["nn"]["datasets"] and missing_network_libraries()):
        return text
    if not (config["tuning"]["datasets"] or config["decide"]["datasets"]):
        raise UserError(f"the preset {path.stem} only trains networks. First {HOW_TO_INSTALL}.")
    datasets = f"[{', '.join(config['nn']['datasets'])}]"
    print(
        f"The network study is off. To add it, {HOW_TO_INSTALL}, and set nn.datasets to {datasets}."
    )
    return _with_networks_off(text, datasets)


def _with_networks_off(text: str, datasets: str) -> str:
    """Empty nn.datasets in a shipped config's text, and keep the comments of the other settings."""
    line = f"  datasets: []  # With the extra `networks` installed, you can write {datasets}.\n"
    before, heading, section = re.split(r"^(nn:.*\n)", text, maxsplit=1, flags=re.MULTILINE)
    # The first group passes over the indented lines, and so never leaves the section.
    return before + heading + line + re.sub(r"\A((?: .*\n)*?)  datasets:.*\n", r"\1", section)


def _config_for_table(path: Path, options: dict[str, Any]) -> str:
    """Read the user's table, print what was found in it, and return a config for it."""
    if "target" not in options and path.expanduser().is_file():
        raise UserError("--data needs --target COLUMN, the column to predict.")
    inspection = look_at_table(path, options, "init")
    assert inspection.summary is not None
    print(describe_findings(path, inspection.summary))
    return starter_config(path, options | inspection.choices, inspection.summary)
