"""Finds Typhoon's modules in Terraform files, and looks up their plain references to variables and locals."""

import io
import json
import re
from dataclasses import dataclass

from eyewall.cli.convert import kinds
from eyewall.cli.convert.hcl import Block, parse_hcl
from eyewall.cli.convert.values import Expression, Ledger, Outcome, Secret, Value, Values, as_text
from eyewall.cli.convert.yaml_files import read_documents
from eyewall.cli.documents import MOST_BYTES, read_bytes, refusal
from eyewall.config import ConfigError

_CLUSTER = re.compile(r"(aws|azure|bare-metal|digital-ocean|google-cloud)/[\w-]+/kubernetes/?(\?|$)|render-(bootstrap)")
_ADDON = re.compile(r"addons/(cilium|coredns|flannel)/?(\?|$)")


@dataclass
class Module:
    """A cluster, on a platform if that is known, or one of its addons."""

    name: str
    source: Value
    values: Values
    platform: str = ""
    addon: str | None = None


@dataclass
class _Definition:
    """A variable's value, a variable's default or a local."""

    file: str
    path: str
    data: object
    uses: int = 0


def read_modules(files: list[str], ledger: Ledger, wanted: str | None, variables: frozenset[str]) -> list[Module]:
    """Return one cluster's modules. Files of variables alone count as a cluster, if they set one of `variables`."""
    bodies = [(file, _parse(file)) for file in files]
    definitions, shadowed = _definitions(bodies)
    modules, others = [], []
    for file, body in bodies:
        for block in body.blocks:
            if _is_typhoon(block) and wanted in (None, *block.labels):
                modules.append(_module(file, block, ledger, definitions))
            elif block.kind != "locals" and f"var.{'.'.join(block.labels)}" not in definitions:
                others.append(ledger.record(file, block.address, None))
    for other in others:
        other.settle(Outcome.UNRELATED, "it is not a module of this cluster's network")
    for definition in shadowed:
        ledger.record(definition.file, definition.path, None).settle(Outcome.OVERRIDDEN, "a later value wins")

    unused = Values()
    for reference, definition in definitions.items():
        if not definition.uses:
            name = reference.partition(".")[2]
            read = ledger.read(definition.file, {name: definition.data}, definition.path.removesuffix(name))
            if modules or reference.startswith("local."):
                reason = "no module refers to it plainly"
                for _, value in read:
                    value.settle(Outcome.IGNORED if name in variables else Outcome.UNRELATED, reason)
            else:
                unused.update(read)
    if not modules and not wanted and any(keys[0] in variables for keys, _ in unused):
        return [Module("", Value(None), unused)]
    if (
        not modules
        and not wanted
        and any(block.labels[:1] == ["helm_release"] for _, body in bodies for block in body.blocks)
    ):
        raise kinds.refusal_of(", ".join(files), "typhoon", kinds.HELM_IN_TERRAFORM)
    _require_one_cluster(modules, files, wanted)
    return modules


def _parse(file: str) -> Block:
    content = read_bytes(file)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeError:
        raise refusal(file, "is not UTF-8 text. Save the file as UTF-8.") from None
    if not text.lstrip().startswith("{"):
        try:
            return parse_hcl(text, file)
        except ConfigError:
            _refuse_another_kind(file, content)
            raise
    # Terraform's JSON form.
    tree, *_ = read_documents(content, file) or [{}]
    kinds.require("typhoon", file, [tree])
    modules = tree.pop("module", None)
    blocks = modules.items() if isinstance(modules, dict) else ()
    return Block("", [], tree, [Block("module", [str(name)], body) for name, body in blocks if isinstance(body, dict)])


def _refuse_another_kind(file: str, content: bytes) -> None:
    try:
        documents = read_documents(content, file)
    except ConfigError:
        kinds.require_text("typhoon", file, content)
        return
    kinds.require("typhoon", file, documents)
    if kind := kinds.of_unused(documents):
        raise kinds.refusal_of(file, "typhoon", kind)


def _definitions(bodies: list[tuple[str, Block]]) -> tuple[dict[str, _Definition], list[_Definition]]:
    """Collect what `var.NAME` and `local.NAME` stand for, and the definitions that lose to a later one."""
    found: list[tuple[str, _Definition]] = []
    sensitive = set()
    for file, body in bodies:
        for block in body.blocks:
            name = ".".join(block.labels)
            if block.kind == "variable" and block.attributes.get("sensitive") is True:
                sensitive.add(f"var.{name}")
            if block.kind == "variable" and "default" in block.attributes:
                found.append((f"var.{name}", _Definition(file, f"variable.{name}", block.attributes["default"])))
            elif block.kind == "locals":
                found += [(f"local.{key}", _Definition(file, f"local.{key}", x)) for key, x in block.attributes.items()]
    for file, body in bodies:
        found += [(f"var.{key}", _Definition(file, str(key), data)) for key, data in body.attributes.items()]
    definitions = dict(found)
    for reference in sensitive & definitions.keys():
        definitions[reference].data = Secret()
    return definitions, [definition for reference, definition in found if definitions[reference] is not definition]


def _is_typhoon(block: Block) -> bool:
    source = as_text(block.attributes.get("source"))
    return block.kind == "module" and bool(_CLUSTER.search(source) or _ADDON.search(source))


def _module(file: str, block: Block, ledger: Ledger, definitions: dict[str, _Definition]) -> Module:
    attributes = {name: _resolved(data, definitions) for name, data in block.attributes.items()}
    address = as_text(attributes.pop("source"))
    # Only the release is of use, and the rest of a git address may hold a password.
    source = ledger.record(file, f"{block.address}.source", address[address.rfind("?") :] if "?" in address else "?")
    for inner in block.blocks:
        nested = ledger.record(file, f"{block.address}.{inner.address}", None)
        nested.refuse(f"a module takes no blocks; write `{inner.kind} = {{ ... }}`")
    module = Module(".".join(block.labels), source, ledger.read(file, attributes, f"{block.address}."))
    if cluster := _CLUSTER.search(address):
        module.platform = cluster[1] or cluster[3]
    elif addon := _ADDON.search(address):
        module.addon = addon[1]
    return module


def _resolved(data: object, definitions: dict[str, _Definition]) -> object:
    """Put definitions in the place of plain references. One step only, so that none can loop or multiply."""
    if isinstance(data, Expression) and data.reference in definitions:
        definition = definitions[data.reference]
        definition.uses += 1
        if definition.uses * len(repr(definition.data)) > MOST_BYTES // 16 and definition.uses > 8:
            raise refusal(definition.file, f"{definition.path} is too large to be referred to so often.")
        return definition.data
    if isinstance(data, list):
        return [_resolved(member, definitions) for member in data]
    if isinstance(data, dict):
        return {key: _resolved(member, definitions) for key, member in data.items()}
    return data


def _require_one_cluster(modules: list[Module], files: list[str], wanted: str | None) -> None:
    if not modules:
        named = f" named {wanted}" if wanted else ", and none of its variables"
        raise refusal(", ".join(files), f"found no Typhoon module{named}. Give the file with the module block.")
    addons = [module.addon for module in modules]
    if len(set(addons)) < len(addons):
        names = ", ".join(dict.fromkeys(module.name for module in modules))
        raise refusal(
            ", ".join(files),
            f"the modules {names} belong to several clusters, and a stack has one. Pick it with --module.",
        )
