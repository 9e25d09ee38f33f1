"""Reads the literals of a Terraform file. Whatever Terraform would compute becomes an `Expression`."""

import json
import re
from dataclasses import dataclass, field

import hcl2
from lark import Token, Tree
from lark.exceptions import LarkError, UnexpectedInput

from eyewall.cli.convert.values import Expression
from eyewall.cli.documents import refusal
from eyewall.config import ConfigError

_Node = Tree[Token]
_KEYWORDS = {"true": True, "false": False, "null": None}
_REFERENCE = re.compile(r"(var|local)\.[\w-]+")


@dataclass
class Block:
    """A block, or a whole file, whose kind is empty."""

    kind: str = ""
    labels: list[str] = field(default_factory=list)
    attributes: dict[object, object] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)

    @property
    def address(self) -> str:
        return ".".join([self.kind, *self.labels])


def parse_hcl(text: str, file: str) -> Block:
    try:
        tree = hcl2.parses_to_tree(text + "\n")
        return _fill(Block(), _children(tree)[0], file)
    except ConfigError:
        raise
    except UnexpectedInput as error:
        # Lark's own message quotes the text, which may hold a secret.
        raise refusal(file, f"line {error.line}, column {error.column} is not valid HCL.") from None
    except (LarkError, ValueError):
        raise refusal(file, "is not valid HCL. `terraform validate` names the fault.") from None
    except RecursionError:
        raise refusal(file, "is nested too deeply to be a Terraform file.") from None


def _children(node: _Node) -> list[_Node]:
    return [child for child in node.children if isinstance(child, Tree) and child.data != "new_line_or_comment"]


def _spelling(node: _Node) -> str:
    return "".join(node.scan_values(lambda child: isinstance(child, Token)))


def _fill(block: Block, body: _Node, file: str) -> Block:
    for item in _children(body):
        name, *middle, last = _children(item)
        if item.data == "block":
            labels = [_spelling(label).strip('"') for label in middle]
            block.blocks.append(_fill(Block(_spelling(name), labels), last, file))
        elif _spelling(name) in block.attributes:
            raise refusal(file, f"line {item.meta.line} sets {_spelling(name)} a second time. Keep one.")
        else:
            block.attributes[_spelling(name)] = _literal(last)
    return block


def _literal(node: _Node) -> object:
    match node.data:
        case "expr_term":
            return _literal(_children(node)[0])
        case "string":
            return _string(node)
        case "int_lit":
            return int(_spelling(node))
        case "float_lit":
            return float(_spelling(node))
        case "literal_value":
            return _KEYWORDS[_spelling(node)]
        case "tuple":
            return [_literal(member) for member in _children(node)]
        case "object":
            return _object(node)
        case "get_attr_expr_term" if _REFERENCE.fullmatch(_spelling(node)):
            return Expression(_spelling(node))
    return Expression()


def _string(node: _Node) -> object:
    inner = [child for part in _children(node) for child in _children(part)]
    if not inner:
        try:
            return json.loads(_spelling(node), strict=False)
        except ValueError:
            return Expression()
    # Terraform 0.11 wrote every reference as "${var.name}".
    if len(_children(node)) == 1 and inner[0].data == "interpolation":
        return _literal(_children(inner[0])[0])
    return Expression()


def _object(node: _Node) -> object:
    members: dict[object, object] = {}
    for member in _children(node):
        key, value = _children(member)
        spelling = _spelling(key)
        name = spelling if re.fullmatch(r"[\w-]+", spelling) else _literal(_children(key)[0])
        if not isinstance(name, str):
            return Expression()
        members[name] = _literal(value)
    return members
