"""A server on loopback that offers the iris dataset as PMLB and OpenML would."""

import gzip
import hashlib
import json
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sklearn import datasets
from sklearn.datasets import _openml

from tuneworth.sources.catalog import PMLB_COMMIT, public_datasets

IRIS = datasets.load_iris(as_frame=True).frame.set_axis([*"abcd", "target"], axis="columns")
PMLB_FILE = f"{PMLB_COMMIT}/datasets/iris/iris.tsv.gz"


@pytest.fixture
def pauses(monkeypatch):
    """Lists the pauses of the test's own thread, and skips them. Other threads really sleep."""
    skipped, sleep = [], time.sleep

    def pause(seconds):
        is_test = threading.current_thread() is threading.main_thread()
        (skipped.append if is_test else sleep)(seconds)

    monkeypatch.setattr(time, "sleep", pause)
    return skipped


@pytest.fixture
def server(tmp_path, monkeypatch, pauses):
    """Serves iris as PMLB and OpenML would. Gives its folder, and settings that point to it."""
    root = tmp_path / "served"
    httpd = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root))
    threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{httpd.server_port}"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for address in ("_SEARCH_NAME", "_DATA_INFO", "_DATA_FEATURES", "_DATA_QUALITIES"):
        monkeypatch.setattr(_openml, address, f"{url}/{address}/{{}}")
    packed = gzip.compress(IRIS.to_csv(sep="\t", index=False).encode())
    iris = public_datasets()["pmlb/iris"].but(sha256=hashlib.sha256(packed).hexdigest())
    monkeypatch.setitem(public_datasets(), "pmlb/iris", iris)
    for name, content in {PMLB_FILE: packed, **openml_files(url)}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    caches = {f"{kind}_cache": str(tmp_path / "cache") for kind in ("pmlb", "openml")}
    yield root, {"pmlb_url": url, **caches}
    httpd.shutdown()
    httpd.server_close()


def openml_files(url):
    header = "".join(f"@attribute {name} numeric\n" for name in "abcd")
    rows = IRIS.to_csv(index=False, header=False)
    arff = f"@relation iris\n{header}@attribute target {{0,1,2}}\n@data\n{rows}".encode()
    about = {"name": "iris", "version": "1", "status": "active", "format": "ARFF"}
    about |= {"url": f"{url}/iris.arff", "md5_checksum": hashlib.md5(arff).hexdigest()}
    features = [
        {"index": str(index), "name": name, "is_ignore": "false", "is_row_identifier": "false"}
        | {"data_type": "nominal" if name == "target" else "numeric"}
        | {"is_target": str(name == "target").lower(), "number_of_missing_values": "0"}
        for index, name in enumerate(IRIS)
    ]
    documents = {
        "_DATA_INFO/61": {"data_set_description": about | {"description": ""}},
        "_DATA_FEATURES/61": {"data_features": {"feature": features}},
        "_DATA_QUALITIES/61": {"data_qualities": {"quality": []}},
    }
    return {"iris.arff": arff} | {name: json.dumps(d).encode() for name, d in documents.items()}
