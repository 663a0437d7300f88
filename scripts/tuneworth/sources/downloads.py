"""These functions download public datasets into their caches. A failure leaves no file behind."""

import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar
from urllib.error import HTTPError

import pooch
import requests

from tuneworth.core.errors import UserError, describe
from tuneworth.core.wording import duration
from tuneworth.sources.settings import PlannedDataset, Source

_TIMEOUT_SECONDS = 60
PAUSES = (1, 3, 9)  # These are the seconds to wait before each retry.
_MAX_PAUSE = 120  # If a server asks to wait more seconds than this, the download fails.
_RETRYABLE_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
Fetched = TypeVar("Fetched")


def download(dataset: PlannedDataset) -> None:
    """Download a PMLB or OpenML dataset, unless it is in the cache."""
    if dataset.source.kind == "pmlb":
        download_pmlb(dataset.source, dataset.identity.checksum)
    else:
        fetch_from_openml(dataset.source)


def download_pmlb(source: Source, checksum: str) -> None:
    """Ensure that the cache holds the file with the pinned checksum, which pmlb does not check."""
    name, path = f"pmlb/{source.key}", Path(str(source.cache), source.key, f"{source.key}.tsv.gz")
    if path.is_file():
        if pooch.file_hash(str(path)) == checksum:
            return
        raise UserError(
            f"{name}: {path} has another checksum than the pinned version. It is damaged, or "
            "pmlb itself wrote it. Delete it, or set `pmlb_cache` to a new folder."
        )
    retrieve = partial(pooch.retrieve, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS))
    try:
        _with_retries(lambda: retrieve(source.url, checksum, path.name, path.parent))
    except (OSError, ValueError) as error:
        # pooch raises a ValueError for a wrong checksum, which only its message identifies.
        cause = "it has the wrong checksum" if "SHA256" in str(error) else describe(error)
        raise UserError(
            f"{name}: cannot download {source.url} ({cause}). Check the network, `pmlb_url` and "
            f"that `pmlb_cache` is writable, or put the file at {path} yourself."
        ) from error


def _with_retries(fetch: Callable[[], Fetched]) -> Fetched:
    """Call `fetch`, and retry it after a temporary network or server error."""
    for pause in PAUSES:
        try:
            return fetch()
        except (requests.RequestException, HTTPError) as error:
            status, headers = _status_and_headers(error)
            # A malformed URL, which is also a ValueError, and most 4xx statuses are permanent
            # errors.
            is_permanent = status is not None and status < 500 and status not in _RETRYABLE_STATUSES
            if is_permanent or isinstance(error, ValueError):
                raise
            if (requested := _retry_after_seconds(headers.get("Retry-After", ""))) > _MAX_PAUSE:
                raise OSError(f"the server asks to try again in {duration(requested)}") from error
            time.sleep(max(pause, requested))
    return fetch()


def _status_and_headers(error: OSError) -> tuple[int | None, Any]:
    """Return the response's status and headers, from an error of requests or of urllib."""
    if isinstance(error, HTTPError):
        return error.code, error.headers
    if isinstance(error, requests.RequestException) and error.response is not None:
        return error.response.status_code, error.response.headers
    return None, {}


def _retry_after_seconds(retry_after: str) -> float:
    """Return the wait that a Retry-After header gives as seconds or as a date, or else 0."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return 0


def fetch_from_openml(source: Source) -> Any:
    """Return scikit-learn's Bunch for the dataset, from the cache if it is there."""
    from sklearn.datasets import fetch_openml  # This import is slow, and PMLB does not need it.

    # With pandas 3.1, the faster parser fails on a nominal column such as {0,1}. scikit-learn
    # retries after a dropped connection, but ignores Retry-After.
    fetch = partial(fetch_openml, as_frame=True, parser="liac-arff")
    try:
        return _with_retries(lambda: fetch(data_id=int(source.key), data_home=str(source.cache)))
    except (OSError, ValueError) as error:
        raise UserError(
            f"cannot get openml/{source.key} ({describe(error)}). Check the number and the "
            "network, or copy a filled `openml_cache` from another machine."
        ) from error
