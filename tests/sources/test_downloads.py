"""A download is checked, retried and cached. It comes from a server on loopback."""

import contextlib
import time
from email.utils import formatdate
from http.server import SimpleHTTPRequestHandler

import pytest

from dataset_server import PMLB_FILE
from sample_tables import plan, plan_entry
from tuneworth.cli import main
from tuneworth.core.errors import UserError
from tuneworth.sources.downloads import download
from tuneworth.sources.preparation import prepare
from workflow_runs import PMLB, Study, needs_pmlb, tuning_only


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
def test_a_download_is_tried_again_after_a_pause(server, pauses, monkeypatch, faults, succeeds):
    serve, pending = SimpleHTTPRequestHandler.do_GET, list(faults)

    def unreliable(handler):
        match pending.pop(0) if pending else None:
            case None:
                serve(handler)
            case "cut":
                handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\nfew")
            case int(code):
                handler.send_error(code)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", unreliable)
    with contextlib.nullcontext() if succeeds else pytest.raises(UserError, match=str(faults[0])):
        download(plan_entry({"source": "pmlb/iris"}, **server[1]))
    assert not pending and len(pauses) == len(faults) - (not succeeds)


@pytest.mark.filterwarnings("ignore:A network error")
@pytest.mark.parametrize("source", ["pmlb/iris", "openml/61"])
@pytest.mark.parametrize(
    ("retry_after", "pause"), [(None, 1), ("soon", 1), ("40", 40), (50, 50), ("7200", None)]
)
def test_a_busy_server_is_given_the_time_that_it_asks_for(
    server, pauses, monkeypatch, source, retry_after, pause
):
    """A number stands for the date that lies so many seconds ahead."""
    serve, now = SimpleHTTPRequestHandler.do_GET, round(time.time())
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
@pytest.mark.slow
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
