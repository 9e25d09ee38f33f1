"""Reads group_vars as Ansible does: `all` first, and a later variable replaces an earlier one whole."""

import pathlib

from eyewall.cli.convert import kinds
from eyewall.cli.convert.values import Expression, Ledger, Outcome, Value, Values
from eyewall.cli.convert.yaml_files import Document, read_documents, read_file
from eyewall.cli.documents import read_bytes, refusal

_LONGEST_CHAIN = 8


def read_variables(arguments: list[str], ledger: Ledger) -> Values:
    variables = Values()
    for file in sorted(_files(arguments), key=lambda file: not _is_for_all(file)):
        for document in read_file(file, "kubespray") if file in arguments else _read_in_folder(file, ledger):
            if "apiVersion" in document and "kind" in document:
                raise kinds.refusal_of(file, "kubespray", kinds.of_unused([document]))
            for name in document:
                variables.drop((str(name),), f"{file} wins")
            variables.update(ledger.read(file, document))
    for _, value in variables:
        _look_up(value, variables)
    return variables


def _read_in_folder(file: str, ledger: Ledger) -> list[Document]:
    """An inventory's folder also holds its hosts, and patches for kubeadm."""
    documents = read_documents(read_bytes(file), file)
    kind = next(filter(None, map(kinds.of_document, documents)), None)
    if any("apiVersion" in document for document in documents):
        kind = kind or kinds.MANIFESTS
    if kind is None or kind.source == "kubespray":
        return documents
    whole = ledger.record(file, "the whole file", None)
    if kind is kinds.INVENTORY and "'vars': " in str(documents):
        whole.settle(Outcome.UNRESOLVED, "an inventory's own vars are not read; move them to group_vars")
    whole.settle(Outcome.UNRELATED, f"it looks like {kind.name}")
    return []


def _files(arguments: list[str]) -> list[str]:
    files = []
    for argument in arguments:
        folder = pathlib.Path(argument)
        inside = [str(path) for path in sorted(folder.rglob("*")) if path.suffix in (".yml", ".yaml", ".json")]
        if folder.is_dir() and not inside:
            raise refusal(argument, "holds no YAML files. Give the inventory's group_vars.")
        files += inside if folder.is_dir() else [argument]
    return files


def _is_for_all(file: str) -> bool:
    path = pathlib.Path(file)
    return "all" in (path.stem, path.parent.name)


def _look_up(value: Value, variables: Values) -> None:
    """Follow a bare `{{ name }}` to a literal in the same files."""
    target: Value | None = value
    for _ in range(_LONGEST_CHAIN):
        if target is None or not isinstance(target.data, Expression) or target.data.reference is None:
            break
        target = variables.stated(target.data.reference)
    if target is not None and target is not value and target.known:
        value.data = target.data


def settle_unused(variables: Values, prefixes: tuple[str, ...], reason: str) -> None:
    for keys, value in variables:
        if keys[0].startswith(prefixes):
            value.settle(Outcome.FOLDED, f"kubespray ignores it too, since {reason}")
