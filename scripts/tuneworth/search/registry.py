"""The searches that a config can name: the files of methods/, and its own Optuna samplers."""

from collections.abc import Mapping
from dataclasses import dataclass

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.extensions import SEARCHES
from tuneworth.search.settings import OwnSearch
from tuneworth.store.code_digests import Method
from tuneworth.store.libraries import Environment
from tuneworth.store.own_code import OwnCode, distributions, find_own_code

DEFAULT_ARM = "default"  # stands in a search's place for the model that is left alone
ANY_SAMPLER = Method("search sampler", "tuneworth.search.samplers")
# Optuna imports these only when such a sampler runs.
_SAMPLER_LIBRARIES = {"CmaEsSampler": ["cmaes"], "GPSampler": ["torch"], "QMCSampler": ["scipy"]}


@dataclass(frozen=True)
class SearchCode:
    """What a search adds to a fingerprint."""

    method: Method
    libraries: list[str]
    own: OwnCode


def match_searches(names: list[str], own: Mapping[str, OwnSearch], where: str) -> list[str]:
    """The names in their valid spelling."""
    if taken := [name for name in own if name.casefold() in (*SEARCHES.files, DEFAULT_ARM)]:
        raise UserError(f"searches.{taken[0]}: that name is built in. Choose another.")
    matched = [match_name(name, [*SEARCHES.files, *own], f"{where} value") for name in names]
    if len(set(matched)) < len(matched):
        raise UserError(f"{where}: {matched} names a search twice.")
    return matched


def search_code(name: str, own: OwnSearch | None, environment: Environment) -> SearchCode:
    method, code = Method.of(SEARCHES, name), OwnCode(None, [], [])
    libraries = []
    if own:
        method, code = ANY_SAMPLER, find_own_code(own.sampler, environment.code_folders)
        libraries = code.libraries + _SAMPLER_LIBRARIES.get(own.sampler.rpartition(".")[2], [])
    libraries += [library for package in method.libraries for library in distributions(package)]
    return SearchCode(method, sorted(set(libraries)), code)
