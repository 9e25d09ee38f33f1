"""The docs name only pages, commands, flags and settings that exist, and their examples are accepted."""

import re
from pathlib import Path

import pytest
import yaml

from eyewall import components
from eyewall.cli import files
from eyewall.cli.main import main
from eyewall.config import ClusterConfig, base, stack
from eyewall.config.model import ClusterSettings

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHIPPED = ["config", "changes", "cluster", "components", "monitors", "cli", "testing"]
SETTINGS = {path for path, _ in base.walk(ClusterSettings)} | stack.SECRET_KEYS.keys()
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
STACK_EXAMPLES = [
    pytest.param(block, id=page.name)
    for page in PAGES
    for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    if "eyewall:" in block
]


def code_in(page):
    """Every line of a code block, and every span of inline code."""
    parts = page.read_text().split("```")
    spans = [span.replace("\n", " ") for prose in parts[::2] for span in re.findall(r"`([^`]+)`", prose)]
    return spans + [line for block in parts[1::2] for line in block.splitlines()]


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^-\w ]", "", text.lower()).replace(" ", "-") for text in headings]


@each_page
def test_commands_flags_and_settings_exist(page, capsys):
    targets = re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for code in code_in(page):
        assert set(re.findall(r"^(?:sudo )?make ([a-z-]+)", code)) <= set(targets), code
        for command, rest in re.findall(r"(?:^|bin/|\| )eyewall ([a-z]+)([^|#>]*)", code):
            with pytest.raises(SystemExit, match="0"):
                main([command, "--help"])
            usage = capsys.readouterr().out
            assert all(flag in usage for flag in re.findall(r"--[a-z-]+", rest)), code
        for setting in re.findall(r"pulumi config set (?:--\w+ )*'?([a-z][\w.]*)(?![\w.:])", code):
            assert setting in SETTINGS or setting.startswith("cilium.extraConfig"), code


@each_page
def test_source_files_exist(page):
    folders = "|".join([*SHIPPED, "sandbox", "tests", "benchmarks", "examples"])
    named = [code for code in code_in(page) if re.fullmatch(rf"({folders})/[\w./-]*", code)]
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_pages_that_messages_name_exist():
    named = set()
    for folder in SHIPPED:
        for source in (ROOT / folder).rglob("*.py"):
            named.update(re.findall(r"(?<![\w/])docs/[\w-]+\.md", source.read_text()))
    assert "docs/adoption.md" in named
    assert [page for page in named if not (ROOT / page).exists()] == []


@pytest.mark.parametrize("example", STACK_EXAMPLES)
def test_an_example_of_settings_is_accepted_without_a_warning(example, tmp_path):
    written = yaml.safe_load(example)
    assumed = {"eyewall:apiserver": {"host": "api.example.com"}, "eyewall:kubernetesVersion": "1.33.5"}
    keys = {**assumed, **written.get("config", written)}
    (tmp_path / "Pulumi.prod.yaml").write_text(yaml.safe_dump({"config": keys}))
    assert files.load(tmp_path / "Pulumi.prod.yaml").warnings == ()


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_public_component_is_documented():
    library = (ROOT / "docs/library.md").read_text()
    assert [name for name in [*components.__all__, ClusterConfig.__name__] if f"`{name}" not in library] == []
