"""An import rule that names the wrong package cannot fail, so each is shown a wrong import."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

LINT = "from importlinter.cli import lint_imports_command as lint; lint(['--no-cache'])"


@pytest.mark.parametrize(
    ("module", "imported", "rule"),
    [
        ("store/counts.py", "reviewer.services.user_data.folders", "Imports run one way"),
        ("gui/session.py", "reviewer.cli.main", "Imports run one way"),
        ("cli/main.py", "PySide6.QtCore", "Only the window uses Qt"),
        ("gui/session.py", "apsw", "Only the store uses the database"),
        ("api.py", "reviewer.store.items", "Front ends reach the store only through services"),
    ],
)
def test_a_wrong_import_breaks_its_rule(tmp_path, module, imported, rule):
    shutil.copytree(
        ROOT / "reviewer", tmp_path / "reviewer", ignore=shutil.ignore_patterns("*.pyc")
    )
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    with (tmp_path / "reviewer" / module).open("a") as file:
        file.write(f"import {imported}\n")
    ran = subprocess.run([sys.executable, "-c", LINT], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 1
    assert [line for line in ran.stdout.splitlines() if "BROKEN" in line] == [f"{rule} BROKEN"]
