"""A config can name the searches in methods/, Hyperband, and searches that it declares itself."""

from collections.abc import Mapping
from dataclasses import dataclass

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.extensions import SEARCHES
from tuneworth.search.settings import OwnSearch
from tuneworth.store.code_digests import VersionedCode
from tuneworth.store.libraries import Environment
from tuneworth.store.own_code import OwnCode, distributions, find_own_code

DEFAULT_ARM = "default"  # This takes the place of a search's name for the untuned model.
ANY_SAMPLER = VersionedCode("search sampler", "tuneworth.search.samplers")
ANY_PRUNER = VersionedCode("search pruner", "tuneworth.search.pruning")
# These built-in searches have a pruner, and so only the network study can run them.
PRUNED_SEARCHES = {"hyperband": OwnSearch(pruner="optuna.pruners.HyperbandPruner")}
BUILT_IN = (*SEARCHES.files, *PRUNED_SEARCHES)
# Optuna imports these only when such a sampler runs.
_SAMPLER_LIBRARIES = {"CmaEsSampler": ["cmaes"], "GPSampler": ["torch"], "QMCSampler": ["scipy"]}


@dataclass(frozen=True)
class SearchCode:
    """This is the code and the libraries that a search adds to a fingerprint."""

    method: VersionedCode
    libraries: list[str]
    own: OwnCode


def match_searches(
    names: list[str], own: Mapping[str, OwnSearch], where: str, has_resource: bool = False
) -> list[str]:
    """Return the valid spelling of each search's name. `where` is the config key, for errors.

    A search with a pruner is refused unless the study has a resource for it, such as epochs.
    """
    if taken := [name for name in own if name.casefold() in (*BUILT_IN, DEFAULT_ARM)]:
        raise UserError(f"searches.{taken[0]}: that name is built in. Choose another.")
    matched = [match_name(name, [*BUILT_IN, *own], f"{where} value") for name in names]
    if len(set(matched)) < len(matched):
        raise UserError(f"{where}: {matched} names a search twice.")
    for name in matched:
        if not has_resource and (declared := declared_search(name, own)) and declared.pruner:
            raise UserError(
                f"{where}: {name} has a pruner, which needs a score after each epoch. Only "
                "nn.searches can take it."
            )
    return matched


def declared_search(name: str, own: Mapping[str, OwnSearch]) -> OwnSearch | None:
    """Return the sampler and the pruner of a search, or None if it is a file in methods/."""
    return own.get(name) or PRUNED_SEARCHES.get(name)


def search_code(name: str, own: OwnSearch | None, environment: Environment) -> SearchCode:
    """Return the code behind a search in methods/, or behind the sampler and pruner of `own`."""
    if own:
        method = ANY_PRUNER if own.pruner else ANY_SAMPLER
        paths = filter(None, [own.sampler, own.pruner])
        parts = [find_own_code(path, environment.code_folders) for path in paths]
        code = OwnCode(
            folder=next((part.folder for part in parts if part.folder), None),
            digests=[digest for part in parts for digest in part.digests],
            libraries=[library for part in parts for library in part.libraries],
        )
        class_name = (own.sampler or "").rpartition(".")[2]
        libraries = code.libraries + _SAMPLER_LIBRARIES.get(class_name, [])
    else:
        method = VersionedCode.of(SEARCHES, name)
        code = OwnCode(None, [], [])
        libraries = []
    libraries += [library for package in method.libraries for library in distributions(package)]
    return SearchCode(method, sorted(set(libraries)), code)
