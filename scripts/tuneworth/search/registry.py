"""A config can name the searches in methods/, and Optuna samplers that it declares itself."""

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
# Optuna imports these only when such a sampler runs.
_SAMPLER_LIBRARIES = {"CmaEsSampler": ["cmaes"], "GPSampler": ["torch"], "QMCSampler": ["scipy"]}


@dataclass(frozen=True)
class SearchCode:
    """This is the code and the libraries that a search adds to a fingerprint."""

    method: VersionedCode
    libraries: list[str]
    own: OwnCode


def match_searches(names: list[str], own: Mapping[str, OwnSearch], where: str) -> list[str]:
    """Return the valid spelling of each search's name. `where` is the config key, for errors."""
    if taken := [name for name in own if name.casefold() in (*SEARCHES.files, DEFAULT_ARM)]:
        raise UserError(f"searches.{taken[0]}: that name is built in. Choose another.")
    matched = [match_name(name, [*SEARCHES.files, *own], f"{where} value") for name in names]
    if len(set(matched)) < len(matched):
        raise UserError(f"{where}: {matched} names a search twice.")
    return matched


def search_code(name: str, own: OwnSearch | None, environment: Environment) -> SearchCode:
    """Return the code behind a built-in search, or behind the user's sampler `own`."""
    if own:
        method = ANY_SAMPLER
        code = find_own_code(own.sampler, environment.code_folders)
        class_name = own.sampler.rpartition(".")[2]
        libraries = code.libraries + _SAMPLER_LIBRARIES.get(class_name, [])
    else:
        method = VersionedCode.of(SEARCHES, name)
        code = OwnCode(None, [], [])
        libraries = []
    libraries += [library for package in method.libraries for library in distributions(package)]
    return SearchCode(method, sorted(set(libraries)), code)
