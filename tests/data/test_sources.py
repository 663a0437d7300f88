"""One contract for every source. Downloads come from a server on loopback."""

import contextlib
import gzip
import hashlib
import json
import os
import threading
import time
from email.utils import formatdate
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn import datasets
from sklearn.datasets import _openml

from sample_tables import customers, plan, plan_entry
from tuneworth.cli import main
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import PACKAGE
from tuneworth.data.dataset import load_dataset, save_dataset
from tuneworth.data.downloads import download
from tuneworth.data.prepare import prepare
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.data.sources import PMLB_COMMIT, public_datasets
from tuneworth.store.files import read_tsv
from workflow_runs import PMLB, ROOT, Study, needs_pmlb, tuning_only

pytestmark = pytest.mark.slow

IRIS = datasets.load_iris(as_frame=True).frame.set_axis([*"abcd", "target"], axis="columns")
PMLB_FILE = f"{PMLB_COMMIT}/datasets/iris/iris.tsv.gz"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves iris as PMLB and OpenML would. Gives its folder, and settings that point to it."""
    root = tmp_path / "served"
    httpd = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root))
    threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{httpd.server_port}"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for address in ("_SEARCH_NAME", "_DATA_INFO", "_DATA_FEATURES", "_DATA_QUALITIES"):
        monkeypatch.setattr(_openml, address, f"{url}/{address}/{{}}")
    monkeypatch.setattr(_openml.time, "sleep", lambda seconds: None)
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


@pytest.mark.parametrize("source", ["sklearn/iris", "pmlb/iris", "openml/61", "file"])
@pytest.mark.parametrize("options", [{}, {"stratify": True}, {"drop": [], "missing": [-1]}])
def test_every_source_gives_the_same_dataset(server, tmp_path, source, options):
    root, settings = server
    IRIS.to_csv(tmp_path / "iris.csv", index=False)
    own = {"path": str(tmp_path / "iris.csv"), "target": "target"}
    entry = (own if source == "file" else {"source": source}) | {"task": "classification"}
    planned = plan_entry(entry | options, **settings)
    if planned.source.cache:
        download(planned)
    root.rename(tmp_path / "offline")
    dataset, notes = prepare(planned)
    save_dataset(dataset, tmp_path / "prepared", notes)
    loaded = load_dataset(tmp_path / "prepared")
    np.testing.assert_array_equal(loaded.X, IRIS[[*"abcd"]])
    np.testing.assert_array_equal(loaded.y, IRIS["target"])
    assert (loaded.labels, loaded.stratify) == ([0, 1, 2], "stratify" in options)
    assert (notes.checksum, notes.warnings) == (planned.identity.checksum, [])
    assert str(tmp_path) not in planned.identity.model_dump_json()
    raw = pd.DataFrame(loaded.X, columns=[column.name for column in loaded.columns])
    np.testing.assert_array_equal(raw_rows_step(loaded).transform(raw), loaded.X)


@pytest.mark.parametrize("row", read_tsv(PACKAGE / "data/sklearn.tsv"), ids=lambda row: row["name"])
def test_the_catalog_describes_the_bundled_datasets(row):
    folder = Path(datasets.__file__).with_name("data")
    content = b"".join((folder / name).read_bytes() for name in row["files"].split(","))
    planned = plan_entry({"source": f"sklearn/{row['name']}"})
    dataset, _ = prepare(planned)
    assert planned.identity.checksum == hashlib.sha256(content).hexdigest()
    assert (*dataset.X.shape, len(dataset.labels)) == (
        planned.rows,
        planned.features,
        planned.classes,
    )


@pytest.mark.parametrize(("content", "cause"), [(None, "404"), (b"other", "wrong checksum")])
def test_a_failed_download_names_the_dataset_and_leaves_nothing(server, tmp_path, content, cause):
    root, settings = server
    (root / PMLB_FILE).write_bytes(content) if content else (root / PMLB_FILE).unlink()
    with pytest.raises(UserError, match=f"pmlb/iris.*{cause}.*pmlb_url"):
        download(plan_entry({"source": "pmlb/iris"}, **settings))
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("faults", "succeeds"), [(["drop", 503, "cut"], True), ([500] * 4, False), ([404], False)]
)
def test_a_download_is_tried_again_after_a_pause(server, monkeypatch, faults, succeeds):
    serve, pending, pauses = SimpleHTTPRequestHandler.do_GET, list(faults), []

    def unreliable(handler):
        match pending.pop(0) if pending else None:
            case None:
                serve(handler)
            case "cut":
                handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\nfew")
            case int(code):
                handler.send_error(code)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", unreliable)
    monkeypatch.setattr(time, "sleep", pauses.append)
    with contextlib.nullcontext() if succeeds else pytest.raises(UserError, match=str(faults[0])):
        download(plan_entry({"source": "pmlb/iris"}, **server[1]))
    assert not pending and len(pauses) == len(faults) - (not succeeds)


@pytest.mark.filterwarnings("ignore:A network error")
@pytest.mark.parametrize("source", ["pmlb/iris", "openml/61"])
@pytest.mark.parametrize(
    ("retry_after", "pause"), [(None, 1), ("soon", 1), ("40", 40), (50, 50), ("7200", None)]
)
def test_a_busy_server_is_given_the_time_that_it_asks_for(
    server, monkeypatch, source, retry_after, pause
):
    """A number stands for the date that lies so many seconds ahead."""
    serve, pauses, now = SimpleHTTPRequestHandler.do_GET, [], round(time.time())
    if isinstance(retry_after, int):
        retry_after = formatdate(now + retry_after, usegmt=True)
    own_pauses = [1.0] * 3 if source.startswith("openml") else []  # scikit-learn's

    def busy(handler):
        if len(pauses) > len(own_pauses):
            serve(handler)
            return
        handler.send_response(429)
        if retry_after:
            handler.send_header("Retry-After", retry_after)
        handler.end_headers()

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", busy)
    monkeypatch.setattr(time, "sleep", pauses.append)
    monkeypatch.setattr(time, "time", lambda: now)
    with contextlib.nullcontext() if pause else pytest.raises(UserError, match="again in 2 hours"):
        download(plan_entry({"source": source, "task": "classification"}, **server[1]))
    assert pauses == own_pauses + [pause] * bool(pause)


def test_other_bytes_in_the_cache_are_refused_and_kept(server, tmp_path):
    (cached := tmp_path / "cache/iris/iris.tsv.gz").parent.mkdir(parents=True)
    cached.write_bytes(b"mine")
    with pytest.raises(UserError, match=r"pmlb/iris.*Delete it"):
        prepare(plan_entry({"source": "pmlb/iris"}, **server[1]))
    assert cached.read_bytes() == b"mine"


def test_an_unknown_openml_number(server):
    planned = plan(nn=["OpenML/62"], **server[1])[0]["openml/62"]
    with pytest.raises(UserError, match=r"openml/62.*Check the number"):
        download(planned)


@needs_pmlb
def test_pmlb_is_read_as_the_paper_read_it():
    import pmlb

    dataset, notes = prepare(plan_entry({"source": "pmlb/penguins"}, pmlb_cache=str(PMLB)))
    X, y = pmlb.fetch_data("penguins", return_X_y=True, local_cache_dir=str(PMLB))
    np.testing.assert_array_equal(dataset.X, X)
    np.testing.assert_array_equal(dataset.y, y)
    assert sum(notes.rows_left_out.values()) == 11


@needs_pmlb
def test_the_workflow_downloads_once(server, tmp_path):
    root, settings = server
    (root / PMLB_FILE).write_bytes(pinned := (PMLB / "iris/iris.tsv.gz").read_bytes())
    tuning = {"datasets": ["pmlb/iris"], "algorithms": ["RidgeClassifier"]}
    study = Study(tmp_path / "study", settings | {"tuning": tuning, "nn": {"datasets": []}})
    study.run("--until", "check_datasets")
    assert (tmp_path / "cache/iris/iris.tsv.gz").read_bytes() == pinned
    assert not {"download_dataset", "prepare_dataset"} & study.planned().keys()


def test_fetch_goes_on_past_a_failure_and_then_needs_no_server(server, tmp_path, capfd):
    root, settings = server

    def fetch(*datasets):
        study = Study(tmp_path / "study", settings | tuning_only([*datasets], ["RidgeClassifier"]))
        study.save()
        with contextlib.chdir(study.folder):
            return main(["fetch"]), *capfd.readouterr()

    code, said, errors = fetch("pmlb/ecoli", "pmlb/iris", "sklearn/wine")
    assert code == 1 and "1 of the 2 datasets" in said and "pmlb/ecoli: cannot download" in errors
    assert (tmp_path / "cache/iris/iris.tsv.gz").read_bytes() == (root / PMLB_FILE).read_bytes()
    (root / PMLB_FILE).unlink()
    assert fetch("pmlb/iris")[0] == 0
    assert fetch("sklearn/wine")[:2] == (0, "This config needs no download.\n")


def test_the_suite_is_the_papers_without_the_withdrawn(capsys):
    planned, config = plan(["pmlb/paper", "PMLB/Iris"])
    tasks = [dataset.task for dataset in planned.values()]
    assert (tasks.count("classification"), tasks.count("regression")) == (144 - 2, 106)
    assert config.tuning.datasets == list(planned)
    assert "diabetes and pima" in capsys.readouterr().err
    small, _ = plan({"datasets": ["pmlb/paper"], "max_rows": 150, "exclude": ["pmlb/parity5"]})
    assert max(dataset.rows for dataset in small.values()) == 150
    assert "pmlb/parity5" in planned.keys() - small.keys()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tuning": ["pmlb/sonnar"]}, "Did you mean 'pmlb/sonar'"),
        ({"tuning": ["openml/61"]}, "needs its task"),
        ({"tuning": ["openml/iris"]}, "number"),
        ({"tuning": {"datasets": ["pmlb/paper"], "exclude": ["sonnar"]}}, "Did you mean 'sonar'"),
        ({"nn": ["sklearn/iris"]}, "two classes"),
        ({"nn": ["sklearn/diabetes"]}, "two classes"),
        ({"datasets": {"t": {"target": "y"}}}, "either `path`"),
        ({"datasets": {"t": {"path": "t.csv"}}}, "needs `target`"),
    ],
)
def test_planning_refuses(settings, message):
    with pytest.raises(UserError, match=message):
        plan(**settings)


def test_only_bytes_and_options_decide_the_prepared_folder(tmp_path):
    def folder(path, **options):
        entry = {"path": str(path), "target": "Churned", "task": "classification"}
        return plan_entry(entry | options).folder

    customers().to_csv(path := tmp_path / "a.csv")
    first = folder(path)
    os.utime(path := path.rename(tmp_path / "b.csv"), (0, 0))
    assert folder(path, help="ask Ada") == first != folder(path, stratify=True)
    path.write_bytes(path.read_bytes().replace(b"yes", b"YES", 1))
    assert folder(path) != first


def test_missing_santander_stops_the_network_study_but_not_tuning(tmp_path):
    config = yaml.safe_load((ROOT / "presets/paper.yaml").read_bytes())
    config["tuning"] = {"datasets": ["sklearn/iris"], "algorithms": ["RidgeClassifier"]}
    study = Study(tmp_path, config)
    refused = study.run(check=False)
    assert refused.returncode and "Kaggle" in refused.stdout and "Traceback" not in refused.stdout
    assert study.planned("tuning")["prepare_dataset"] == 1
