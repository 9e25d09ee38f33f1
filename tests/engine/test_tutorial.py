"""docs/tutorial.md: its commands, in its order, in the sandbox that it starts with."""

import re
import subprocess
import sys

from sandbox import REPOSITORY, provider

PAGE = (REPOSITORY / "docs" / "tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_it_ends_healthy_and_prints_what_the_page_shows():
    provider.built()
    command = [sys.executable, "-m", "sandbox.shell", "bash", "-euc", "".join(blocks("sh"))]
    result = subprocess.run(
        command, cwd=REPOSITORY, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert result.returncode == 0, result.stdout
    assert [shown for shown in blocks("text") if shown.strip() not in result.stdout] == [], result.stdout
    assert (result.stdout.count(": healthy\n"), result.stdout.count("Refused, as it should be.")) == (2, 1)
    assert "NotReady" in result.stdout
