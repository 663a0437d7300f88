"""Downloads into the caches. A failed one leaves nothing behind."""

import time
from pathlib import Path
from typing import Any

import pooch
import requests

from tuneworth.core.errors import UserError, describe
from tuneworth.data.settings import PlannedDataset, Source

_TIMEOUT_SECONDS = 60
PAUSES = (1, 3, 9)  # seconds before each further try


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
    try:
        _retrieve(source.url, checksum, path)
    except (OSError, ValueError) as error:
        # pooch raises a plain ValueError for a wrong checksum, and others for a wrong address.
        cause = "it has the wrong checksum" if "SHA256" in str(error) else describe(error)
        raise UserError(
            f"{name}: cannot download {source.url} ({cause}). Check the network, `pmlb_url` and "
            f"that `pmlb_cache` is writable, or put the file at {path} yourself."
        ) from error


def _retrieve(url: str, checksum: str, path: Path) -> None:
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    for pause in (*PAUSES, None):
        try:
            pooch.retrieve(url, checksum, path.name, path.parent, downloader=downloader)
            return
        except requests.RequestException as error:
            # A wrong address is a ValueError too, and a 4xx is the server's last word.
            is_refusal = error.response is not None and error.response.status_code < 500
            if pause is None or is_refusal or isinstance(error, ValueError):
                raise
            time.sleep(pause)


def fetch_from_openml(source: Source) -> Any:
    """scikit-learn's Bunch for the dataset, from the cache once it is there."""
    from sklearn.datasets import fetch_openml  # slow to import, and PMLB needs none of it

    try:  # with pandas 3.1, the quicker parser fails on a nominal column such as {0,1}
        return fetch_openml(
            data_id=int(source.key), data_home=str(source.cache), as_frame=True, parser="liac-arff"
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"cannot get openml/{source.key} ({describe(error)}). Check the number and the "
            "network, or copy a filled `openml_cache` from another machine."
        ) from error
