"""The committed files that follow from the code. `make generate` rewrites them."""

import ast
import inspect
import re

import pytest

from eyewall.cli import files
from eyewall.config import distributions
from sandbox import REPOSITORY, generate, typed_settings


@pytest.mark.parametrize("example", generate.EXAMPLES, ids=lambda path: path.stem)
def test_the_committed_render_is_current(example):
    assert generate.rendered(example).splitlines() == generate.rendered_path(example).read_text().splitlines()


@pytest.mark.parametrize("example", generate.EXAMPLES, ids=lambda path: path.stem)
def test_an_example_pins_its_versions_and_raises_no_warning(example):
    stack = files.load(example)
    assert stack.warnings == ()
    assert "kubernetes_version" in stack.config.model_fields_set
    assert "version" in stack.config.cilium.model_fields_set or not stack.config.uses_cilium


def test_every_preset_has_an_example_and_every_render_a_source():
    assert distributions.PRESETS.keys() <= {example.stem for example in generate.EXAMPLES}
    assert {path.name for path in (REPOSITORY / "examples/rendered").iterdir()} == {e.name for e in generate.EXAMPLES}


def test_the_settings_reference_is_current():
    assert generate.settings_reference().splitlines() == (REPOSITORY / "docs/settings.md").read_text().splitlines()


def test_the_settings_types_are_current():
    def definitions(source):
        return [ast.dump(node) for node in ast.parse(source).body if isinstance(node, ast.ClassDef | ast.Assign)]

    assert definitions(typed_settings.unformatted()) == definitions(typed_settings.PATH.read_text())


@pytest.mark.parametrize("model", typed_settings.settings_classes(), ids=lambda model: model.__name__)
def test_a_settings_class_takes_its_own_generated_keys(model):
    assert re.search(
        rf"def __init__\(self, (/, )?\*\*settings: \"?Unpack\[(typed\.)?{model.__name__}Dict\]",
        inspect.getsource(model),
    )
