"""Recompute the shipped findings from the shipped scores, and rewrite the docs' figures from them.

A page marks each passage that this script writes with `<!-- refresh: NAME -->` and `<!-- end -->`.
NAME is a function of passages.py.
"""

import argparse
import re
import sys
from pathlib import Path

import passages
from findings import compute_findings
from tuneworth.evidence import shipped
from tuneworth.store.records import write_record

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "docs/results.md", ROOT / "docs/advice.md"]
_PASSAGE = re.compile(r"(<!-- refresh: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def refreshed(page: Path) -> str:
    """Return the text of a page with each marked passage written afresh."""

    def rewrite(match: re.Match[str]) -> str:
        lines = "\n".join(getattr(passages, match[2])())
        return f"{match[1]}\n{lines.strip()}\n\n{match[3]}"

    return _PASSAGE.sub(rewrite, page.read_text("utf-8"))


def outdated_files() -> list[Path]:
    """Return the files that no longer follow from the shipped scores."""
    if compute_findings() != shipped.shipped_findings():
        return [shipped.FINDINGS_FILE]
    return [page for page in PAGES if refreshed(page) != page.read_text("utf-8")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if anything would change")
    if parser.parse_args().check:
        if outdated := outdated_files():
            sys.exit(f"{outdated[0]} is outdated. Run benchmarks/evidence/refresh.py.")
        return
    write_record(shipped.FINDINGS_FILE, compute_findings())
    for page in PAGES:
        page.write_text(refreshed(page), "utf-8")


if __name__ == "__main__":
    main()
