"""A copy of the working tree, for tests that build or change it."""

import shutil

from sandbox import REPOSITORY
from sandbox.processes import run


def copy_working_tree(folder):
    for name in run(["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=REPOSITORY).splitlines():
        if (REPOSITORY / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name, follow_symlinks=False)
    return folder
