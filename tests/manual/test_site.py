"""The manual builds into a site that is complete in itself, and a broken link fails the build."""

import json
import re
import shutil
import subprocess
import sys

import pytest

import tuneworth
from workflow_runs import ROOT

LOADED_ADDRESS = re.compile(r'<(?:script|link|img|iframe)\b[^>]*?\b(?:src|href)="([^"]*)"')


def build(repository, site):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", site]
    return subprocess.run(command, cwd=repository, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    built = build(ROOT, folder := tmp_path_factory.mktemp("site"))
    assert built.returncode == 0, built.stderr
    return folder


@pytest.mark.slow
def test_the_site_loads_nothing_from_another_host(site):
    pages = [page.read_text("utf-8") for page in site.rglob("*.html")]
    addresses = {address for page in pages for address in LOADED_ADDRESS.findall(page)}
    assert addresses and not [address for address in addresses if "//" in address]
    # The theme's script fetches Mermaid from another host for a page that has a diagram.
    assert not any("mermaid" in page for page in pages)


@pytest.mark.slow
def test_the_search_index_has_every_public_function(site):
    index = json.loads((site / "search/search_index.json").read_text("utf-8"))
    names = [name for name in tuneworth.__all__ if callable(getattr(tuneworth, name))]
    names += [f"evidence.{name}" for name in tuneworth.evidence.__all__]
    locations = {entry["location"] for entry in index["docs"]}
    assert {f"api.html#tuneworth.{name}" for name in names} <= locations


def small_repository(folder, page):
    """Write a repository that has the real site's settings, and this text as its only guide."""
    shutil.copytree(ROOT / "docs/theme", folder / "docs/theme")
    files = {
        "mkdocs.yml": f"INHERIT: {json.dumps(str(ROOT / 'mkdocs.yml'))}\nplugins: []\n"
        "nav: [index.md, guide.md, CONTRIBUTING.md, CHANGELOG.md]",
        "README.md": "# Home\n\n[The guide](docs/guide.md#guide)\n\n## Limits",
        "CONTRIBUTING.md": "# Contributing",
        "CHANGELOG.md": "# Changelog",
        "settings.txt": "a <b> setting",
        "docs/guide.md": f"# Guide\n\n{page}",
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def test_links_that_leave_the_docs_folder_lead_to_pages_of_the_site(tmp_path):
    page = "[Limits](../README.md#limits), [`settings`](../settings.txt) and `[a](../README.md)`"
    built = build(small_repository(tmp_path, page), site := tmp_path / "site")
    assert built.returncode == 0, built.stderr
    guide = (site / "guide.html").read_text("utf-8")
    assert 'href="index.html#limits"' in guide and 'href="files/settings.txt.html"' in guide
    assert "<code>[a](../README.md)</code>" in guide
    assert 'href="guide.html#guide"' in (site / "index.html").read_text("utf-8")
    assert "a &lt;b&gt; setting" in (site / "files/settings.txt.html").read_text("utf-8")


@pytest.mark.parametrize("target", ["../missing.py", "../README.md#missing", "missing.md"])
def test_a_broken_link_fails_the_build(target, tmp_path):
    built = build(small_repository(tmp_path, f"[A link]({target})"), tmp_path / "site")
    assert built.returncode != 0
    assert re.search("WARNING.*missing", built.stderr)
