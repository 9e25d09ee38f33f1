"""Reads YAML as Helm and Ansible do, within the limits of a stack file."""

import re

import yaml

from eyewall.cli import documents
from eyewall.cli.convert import kinds
from eyewall.cli.convert.values import Expression, Secret
from eyewall.config import ConfigError

Document = dict[object, object]
# What `helm get values` prints for a release that has none.
_NO_VALUES = re.compile(rb"(USER-SUPPLIED VALUES:\s+)?null\s*")


class _Loader(documents.Loader):
    def construct_mapping_or_template(self, node: yaml.MappingNode) -> object:
        """An unquoted `{{ name }}` parses as a mapping whose key is a mapping."""
        if any(isinstance(key, yaml.MappingNode) for key, _ in node.value):
            return Expression()
        return self.construct_mapping(node, deep=True)

    def construct_tagged(self, node: yaml.Node) -> object:
        return Secret() if node.tag.startswith(("!vault", "!secret", "!encrypted")) else Expression()

    def construct_number(self, node: yaml.ScalarNode) -> int:
        return self.construct_yaml_int(node) if node.value.isdigit() else super().construct_number(node)


_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"(?i:yes|no|on|off)\Z"), None)
_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.construct_mapping_or_template)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_number)
_Loader.add_constructor(None, _Loader.construct_tagged)


def read_file(file: str, source: str) -> list[Document]:
    """Refuse a file that is plainly for another `--from`, or for none."""
    content = documents.read_bytes(file)
    if _NO_VALUES.fullmatch(content):
        return [{}]
    try:
        found = read_documents(content, file)
    except ConfigError:
        kinds.require_text(source, file, content)
        raise
    kinds.require(source, file, found)
    return found


def read_documents(content: bytes, name: str) -> list[Document]:
    if content.startswith(b"$ANSIBLE_VAULT"):
        return [{"the whole file": Secret()}]
    try:
        found = documents.parse_documents(content, name, _Loader)
    except ConfigError as refusal:
        if re.search(rb"\{[{%]", content):
            raise documents.refusal(
                name, f"{refusal.problems[0].message} Templates are not evaluated: if this is one, render it first."
            ) from None
        raise
    if not all(isinstance(document, dict) for document in found):
        raise documents.refusal(name, "holds no mapping of keys to values. Check that it is the right file.")
    return found
