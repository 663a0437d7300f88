"""Downloads into the caches. A failed one leaves nothing behind."""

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
PAUSES = (1, 3, 9)  # seconds before each further try
_LONGEST_PAUSE = 120  # seconds that a server may ask for. Beyond them, the user is told
_TRY_LATER = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
Fetched = TypeVar("Fetched")


def download(dataset: PlannedDataset) -> None:
    if dataset.source.kind == "pmlb":
        download_pmlb(dataset.source, dataset.identity.checksum)
    else:
        fetch_from_openml(dataset.source)


def download_pmlb(source: Source, checksum: str) -> None:
    """Make sure that the cache holds the pinned bytes, which pmlb's own download does not."""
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
        # pooch raises a plain ValueError for a wrong checksum, and others for a wrong address.
        cause = "it has the wrong checksum" if "SHA256" in str(error) else describe(error)
        raise UserError(
            f"{name}: cannot download {source.url} ({cause}). Check the network, `pmlb_url` and "
            f"that `pmlb_cache` is writable, or put the file at {path} yourself."
        ) from error


def _with_retries(fetch: Callable[[], Fetched]) -> Fetched:
    for pause in PAUSES:
        try:
            return fetch()
        except (requests.RequestException, HTTPError) as error:
            status, headers = _reply(error)
            # A wrong address is a ValueError too, and any other 4xx is the server's last word.
            is_refusal = status is not None and status < 500 and status not in _TRY_LATER
            if is_refusal or isinstance(error, ValueError):
                raise
            if (asked := _seconds_asked(headers.get("Retry-After", ""))) > _LONGEST_PAUSE:
                raise OSError(f"the server asks to try again in {duration(asked)}") from error
            time.sleep(max(pause, asked))
    return fetch()


def _reply(error: OSError) -> tuple[int | None, Any]:
    """The status and the headers, if the server answered. scikit-learn fetches by urllib."""
    if isinstance(error, HTTPError):
        return error.code, error.headers
    if isinstance(error, requests.RequestException) and error.response is not None:
        return error.response.status_code, error.response.headers
    return None, {}


def _seconds_asked(retry_after: str) -> float:
    """The header holds seconds or a date. Anything else asks for nothing."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return 0


def fetch_from_openml(source: Source) -> Any:
    """scikit-learn's Bunch for the dataset, from the cache once it is there."""
    from sklearn.datasets import fetch_openml  # slow to import, and PMLB needs none of it

    # With pandas 3.1, the quicker parser fails on a nominal column such as {0,1}.
    # scikit-learn tries again after a dropped connection, but heeds no Retry-After.
    fetch = partial(fetch_openml, as_frame=True, parser="liac-arff")
    try:
        return _with_retries(lambda: fetch(data_id=int(source.key), data_home=str(source.cache)))
    except (OSError, ValueError) as error:
        raise UserError(
            f"cannot get openml/{source.key} ({describe(error)}). Check the number and the "
            "network, or copy a filled `openml_cache` from another machine."
        ) from error
