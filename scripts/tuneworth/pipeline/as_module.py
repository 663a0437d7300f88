"""These functions let another Snakemake workflow import this one with the `module` directive.

They rely on undocumented parts of Snakemake. tests/workflow/test_as_module.py fails if any of those
parts changes.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import WORKFLOW

_HOOKS = ("onstart", "onsuccess", "onerror")
_hooks_by_module: dict[str, dict[str, Callable[[], None]]] = {}


def module_name(workflow: Any) -> str:
    """Return the name under which this workflow was imported, or "" if it is the main one."""
    return "" if workflow.modifier.is_main_snakefile() else str(workflow.globals["__name__"])


def take_over_prefix(workflow: Any) -> Callable[[str], str]:
    """Turn off Snakemake's path prefixing, and return a function that prefixes a folder.

    With `prefix:` or `replace_prefix:`, Snakemake would move the files that the rules name, but not
    the files whose paths the scripts read from the plan. The caller therefore applies the returned
    function to `output_dir`, which moves both.
    """
    path_modifier = workflow.modifier.path_modifier
    workflow.modifier.path_modifier = type(path_modifier)(None, None, workflow)
    return lambda folder: str(Path(path_modifier.replace_prefix(f"{folder}/")))


def keep_hooks(workflow: Any) -> None:
    """Make Snakemake run this module's `onstart`, `onsuccess` and `onerror` hooks.

    By itself, Snakemake runs only the hooks of the main Snakefile. Ours are needed to lock the
    results and to mark forced jobs.
    """
    if not _hooks_by_module:
        workflow.execute = _with_hooks(workflow, workflow.execute)
    # Snakemake reads a module again for each `use rule`. Storing by name runs its hooks only once.
    _hooks_by_module[module_name(workflow)] = {name: workflow.globals[name] for name in _HOOKS}


def _with_hooks(workflow: Any, execute: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `workflow.execute` so that the modules' hooks run before the main Snakefile's.

    The hooks are chained only when execution starts, because the main Snakefile may define its own
    after it has imported the module.
    """

    def chained(name: str, main_hook: Callable[[Any], None]) -> Callable[[Any], None]:
        def hook(log: Any) -> None:
            for hooks in _hooks_by_module.values():
                hooks[name]()
            main_hook(log)

        return hook

    def execute_with_hooks(*args: Any, **options: Any) -> Any:
        for name in _HOOKS:
            setattr(workflow, f"_{name}", chained(name, getattr(workflow, f"_{name}")))
        return execute(*args, **options)

    return execute_with_hooks


def is_on_disk(workflow: Any) -> bool:
    """Return whether the rules are in a local folder.

    Snakemake can also read rules from git or the web, and then does not fetch the files beside
    them.
    """
    return Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).is_dir()


def require_installed_rules(workflow: Any) -> None:
    """Raise a UserError unless the rules being read equal those of the installed package.

    Rules from git or the web call the installed package's scripts, so both must be of the same
    revision.
    """
    for installed in sorted(WORKFLOW.glob("rules/*.smk")):
        with workflow.sourcecache.open(workflow.current_basedir.join(installed.name)) as imported:
            if imported.read().strip() != installed.read_text("utf-8").strip():
                raise UserError(
                    f"the module's rules/{installed.name} is not that of the installed tuneworth. "
                    "Install the same revision, or use `snakefile: tuneworth.SNAKEFILE`."
                )
