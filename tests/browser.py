"""Chromium, for the tests of the page."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield (launched := driver.chromium.launch(executable_path=CHROMIUM, args=QUIET))
        launched.close()


@contextmanager
def opened_alone(browser, report, folder):
    """A copy of the page in `folder`. It may ask for no other file, and raise no error."""
    address = Path(shutil.copy(report, folder)).as_uri()
    page, problems, requests = browser.new_page(), [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert not problems
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {address}
