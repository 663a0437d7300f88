"""This MkDocs hook adds the repository's files that the manual links to, and redirects the links.

A page links to a file outside docs/ by its relative path, which works in the repository. MkDocs
knows only docs/, so the hook gives each such file a place in the site. A link to a file that does
not exist is left alone, and so fails a strict build.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

DOCS = Path(__file__).resolve().parents[1]
ROOT = DOCS.parent
ROOT_PAGES = {
    "index.md": ROOT / "README.md",
    "CONTRIBUTING.md": ROOT / "CONTRIBUTING.md",
    "CHANGELOG.md": ROOT / "CHANGELOG.md",
}
# The first two alternatives consume code, where the same characters are not a link.
_LINK = re.compile(r"```.*?```|`[^`\n]*`|\]\((?P<path>[^)\s#:]+)(?=[)#])", re.DOTALL)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the top-level pages to the site, and every file outside docs/ that a page links to."""
    for uri, path in ROOT_PAGES.items():
        files.append(File.generated(config, uri, abs_src_path=str(path)))
    linked = {path for page in files.documentation_pages() for path in _linked_files(page)}
    for path in sorted(linked):
        if not path.is_relative_to(DOCS) and path not in ROOT_PAGES.values():
            files.append(_site_file(path, config))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    """Point each link of a page to the place that its target has in the site."""
    if page.file.abs_src_path is None:  # A listing of a source file has no links.
        return markdown

    def redirect(match: re.Match[str]) -> str:
        target = _target(match, page.file)
        if target is None:
            return match[0]
        folder = posixpath.dirname(page.file.src_uri) or "."
        return f"]({posixpath.relpath(_site_uri(target), folder)}"

    return _LINK.sub(redirect, markdown)


def _linked_files(page: File) -> Iterator[Path]:
    for match in _LINK.finditer(page.content_string):
        if target := _target(match, page):
            yield target


def _target(match: re.Match[str], page: File) -> Path | None:
    """Return the repository's file that a link names, or None if the match names no such file."""
    if match["path"] is None or page.abs_src_path is None:
        return None
    path = Path(os.path.normpath(Path(page.abs_src_path).resolve().parent / match["path"]))
    return path if path.is_file() and path.is_relative_to(ROOT) else None


def _site_uri(path: Path) -> str:
    """Return the path that MkDocs knows a file of the repository by."""
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    for uri, root_page in ROOT_PAGES.items():
        if path == root_page:
            return uri
    uri = f"files/{path.relative_to(ROOT).as_posix()}"
    return uri if path.suffix == ".ipynb" else f"{uri}.md"


def _site_file(path: Path, config: MkDocsConfig) -> File:
    """Return a notebook as a download, and any other file as a page that lists its text."""
    uri, inclusion = _site_uri(path), InclusionLevel.NOT_IN_NAV
    if not uri.endswith(".md"):
        return File.generated(config, uri, abs_src_path=str(path), inclusion=inclusion)
    listing = (
        "---\nsearch: {exclude: true}\n---\n"
        f"# `{path.relative_to(ROOT).as_posix()}`\n\n"
        f"````{path.suffix.removeprefix('.')}\n{path.read_text('utf-8').rstrip()}\n````\n"
    )
    return File.generated(config, uri, content=listing, inclusion=inclusion)
