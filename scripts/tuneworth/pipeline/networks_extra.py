"""The network study's libraries are an optional extra. This module checks that they are there."""

from tuneworth.core.errors import UserError
from tuneworth.core.wording import listed
from tuneworth.store.libraries import installed_version

NETWORK_LIBRARIES = ("tensorflow", "keras", "imbalanced-learn")
HOW_TO_INSTALL = (
    'install tuneworth with the extra `networks` (in a clone: pip install ".[networks]")'
)


def missing_network_libraries() -> list[str]:
    """Return the libraries of the extra `networks` that are not installed."""
    return [library for library in NETWORK_LIBRARIES if not installed_version(library)]


def require_network_libraries() -> None:
    """Raise a UserError that names the extra `networks`, unless its libraries are installed."""
    if missing := missing_network_libraries():
        raise UserError(
            f"the network study needs {listed(missing)}. Either {HOW_TO_INSTALL}, or turn the "
            "study off with `nn: {datasets: []}` in your config."
        )
