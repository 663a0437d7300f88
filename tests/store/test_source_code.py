"""Whatever a job can run is found by reading the source, and so enters its records' digests."""

import ast
import os
import subprocess
import sys

import pytest

from tuneworth.core.extensions import PACKAGE
from tuneworth.store.source_code import parse_source, reachable_statements
from workflow_runs import copy_workflow

PRINT_DIGEST = """
from tuneworth.store.code_digests import VersionedCode
print(VersionedCode("sample", "tuneworth.sample.job.run").version)
"""
SAMPLE_PACKAGE = {
    "job.py": """
import tuneworth.sample.switches
from tuneworth.sample import helpers
from tuneworth.sample.settings import Settings, load_table, unrelated
from tuneworth.sample.limits import HIGH

def run(settings: Settings):
    "A docstring."
    from tuneworth.sample.late import late
    return helpers.half(HIGH), load_table(), late()

def report():
    return unrelated("report")
""",
    "settings.py": """
from pathlib import Path

HOOKS = []

def register(function):
    HOOKS.append(function)

@register
def hook():
    return "hook"

class Settings:
    def trials(self):
        return "method"

def load_table():
    return Path(__file__).with_name("table.yaml").read_text()

def unrelated(text):
    return "unrelated"
""",
    "limits.py": "LOW, HIGH = 1, 50\n",
    "helpers.py": "def half(value):\n    return value / 2\n",
    "late.py": "def late():\n    return 'late'\n",
    "switches.py": "import os\nos.environ['SWITCH'] = 'on'\n",
    "table.yaml": "# A comment.\ndepth: 3\n",
    "other.yaml": "width: 3\n",
}


@pytest.fixture(scope="module")
def digest_after(tmp_path_factory):
    root = copy_workflow(tmp_path_factory.mktemp("sample"))
    folder = root / "scripts/tuneworth/sample"
    folder.mkdir()
    (root / "scripts/tuneworth/__init__.py").write_text("")  # for a quick start

    def digest(edited_file=None, old="", new=""):
        for name, text in SAMPLE_PACKAGE.items():
            (folder / name).write_text(text.replace(old, new) if name == edited_file else text)
        env = os.environ | {"PYTHONPATH": str(root / "scripts")}
        return subprocess.check_output([sys.executable, "-c", PRINT_DIGEST], env=env, cwd=root)

    return digest


@pytest.fixture(scope="module")
def unedited(digest_after):
    return digest_after()


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("limits.py", "50", "51", True),
        ("settings.py", '"method"', '"edited"', True),
        ("settings.py", '"hook"', '"edited"', True),
        ("helpers.py", "2", "3", True),
        ("late.py", "'late'", "'edited'", True),
        ("switches.py", "'on'", "'off'", True),
        ("table.yaml", "3", "4", True),
        ("table.yaml", "A comment", "Another", False),
        ("other.yaml", "3", "4", False),
        ("settings.py", '"unrelated"', '"edited"', False),
        ("job.py", '"report"', '"edited"', False),
        ("job.py", "A docstring", "Another", False),
    ],
)
def test_a_digest_changes_with_what_the_entry_point_reaches(
    digest_after, unedited, file, old, new, changes
):
    assert old in SAMPLE_PACKAGE[file]
    assert (digest_after(file, old, new) != unedited) == changes


@pytest.mark.parametrize("name", ["tuneworth.gone", "tuneworth.core.seeds.gone"])
def test_an_entry_point_that_has_moved_is_an_error(name):
    with pytest.raises(LookupError, match=name):
        reachable_statements(name)


def test_the_package_has_no_import_that_cannot_be_followed():
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(parse_source(file)):
            if isinstance(node, ast.ImportFrom):
                assert not node.level and node.names[0].name != "*", file
