"""The fleet example's own tests, run as its reader would: in a copy of its folder."""

import shutil
import subprocess
import sys

from sandbox import REPOSITORY


def test_its_tests_pass(tmp_path):
    folder = shutil.copytree(REPOSITORY / "examples" / "fleet", tmp_path / "fleet")
    result = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
