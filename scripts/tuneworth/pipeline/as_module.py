"""What the workflow needs of Snakemake when another one takes it in with `module`.

None of this is documented. tests/workflow/test_as_module.py fails when any of it changes.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import WORKFLOW

_HOOKS = ("onstart", "onsuccess", "onerror")
_registered: dict[str, dict[str, Callable[[], None]]] = {}  # by module


def module_name(workflow: Any) -> str:
    """Empty in the main Snakefile."""
    return "" if workflow.modifier.is_main_snakefile() else str(workflow.globals["__name__"])


def take_over_prefix(workflow: Any) -> Callable[[str], str]:
    """What `prefix:` or `replace_prefix:` does to a path. Snakemake then leaves ours alone.

    It would move the files that the rules name, but not those that the scripts take from the plan.
    So output_dir moves instead.
    """
    given = workflow.modifier.path_modifier
    workflow.modifier.path_modifier = type(given)(None, None, workflow)
    return lambda folder: str(Path(given.replace_prefix(f"{folder}/")))


def keep_hooks(workflow: Any) -> None:
    """Snakemake runs only the main Snakefile's. Ours lock the results and mark forced jobs."""
    if not _registered:
        workflow.execute = _with_hooks(workflow, workflow.execute)
    # A module is read again for each `use rule`, and its hooks must run once.
    _registered[module_name(workflow)] = {name: workflow.globals[name] for name in _HOOKS}


def _with_hooks(workflow: Any, execute: Callable[..., Any]) -> Callable[..., Any]:
    """They are added as late as this, since the main Snakefile may set its own after the module."""

    def chained(name: str, main: Callable[[Any], None]) -> Callable[[Any], None]:
        def hook(log: Any) -> None:
            for hooks in _registered.values():
                hooks[name]()
            main(log)

        return hook

    def execute_with_hooks(*args: Any, **options: Any) -> Any:
        for name in _HOOKS:
            setattr(workflow, f"_{name}", chained(name, getattr(workflow, f"_{name}")))
        return execute(*args, **options)

    return execute_with_hooks


def is_on_disk(workflow: Any) -> bool:
    """False for rules that Snakemake reads from git or the web, without the files beside them."""
    return Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).is_dir()


def require_installed_rules(workflow: Any) -> None:
    """Rules from elsewhere call the installed package's scripts, and must be of its revision."""
    for installed in sorted(WORKFLOW.glob("rules/*.smk")):
        with workflow.sourcecache.open(workflow.current_basedir.join(installed.name)) as theirs:
            if theirs.read().strip() != installed.read_text("utf-8").strip():
                raise UserError(
                    f"the module's rules/{installed.name} is not that of the installed tuneworth. "
                    "Install the same revision, or use `snakefile: tuneworth.SNAKEFILE`."
                )
