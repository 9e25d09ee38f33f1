"""Tells the values of Cilium's chart from other mappings, since a file of values does not name its chart."""

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert import kinds
from eyewall.cli.convert.helm import defaults, spelling
from eyewall.cli.convert.values import KeyPath, as_text, leaves
from eyewall.cli.convert.yaml_files import Document

# Many charts have these, so they say nothing.
_COMMON = """affinity agent annotations cluster commonLabels dashboards debug dnsPolicy etcd extraArgs extraConfig
    extraContainers extraEnv extraHostPathMounts extraInitContainers extraVolumeMounts extraVolumes image
    imagePullSecrets initResources labels livenessProbe minReadySeconds name namespaceOverride nodeSelector operator
    podAnnotations podLabels podSecurityContext priorityClassName prometheus rbac readinessProbe resources
    securityContext serviceAccounts startupProbe terminationGracePeriodSeconds tls tolerations updateStrategy"""
_MOST_COMPARED = 40


def _is_read(keys: KeyPath) -> bool:
    return any(defaults.reads(release, keys) for release in defaults.releases()) or bool(spelling.removed(keys))


def _telling(tree: Document) -> int:
    """Count the values that hardly another chart has."""
    common = _COMMON.split()
    return sum(keys[0] not in common and _is_read(keys) for keys, _ in leaves(tree))


def parent_key(tree: Document, named: str) -> str | None:
    """The key under which these values of a parent chart keep Cilium's, if they are a parent's."""
    for key in (named, "cilium", "rke2-cilium"):
        if isinstance(own := tree.get(key), dict) and (_telling(own) or not _telling(tree)):
            return key
    return None


def require_cilium(tree: Document, file: str) -> None:
    """A few unknown names among Cilium's are slips, and are reported. Anything else is refused."""
    paths = [keys for keys, _ in leaves(tree) if keys[0] not in ("global", "enabled")]
    names = {keys[0] for keys in paths}
    known = {keys[0] for keys in paths if _is_read(keys) or keys in defaults.sections()}
    strangers = [keys for keys in paths if keys[0] not in known]
    if _telling(tree):
        is_ours = len(names - known) <= max(4, 2 * len(known))
    else:
        repository = as_text(dig(tree, "image", "repository") or "cilium")
        is_ours = "cilium" in repository and not strangers[_MOST_COMPARED:] and all(map(spelling.is_a_slip, strangers))
    if not is_ours:
        raise kinds.refusal_of(file, "helm", kinds.OTHER_CHART if known else None)


def with_removed_defaults(tree: Document) -> Document:
    """`helm get values --all` leaves out what a null took away. It is told from a file by its sorted keys."""
    names = list(map(as_text, tree))
    if not (dig(tree, "preflight", "image", "tag") and names == sorted(names) and len(names) > 100):
        return tree
    restored = {"tolerations": None, **tree}
    for section in ("operator", "envoy"):
        if isinstance(stated := tree.get(section), dict):
            restored[section] = {"tolerations": None, **stated}
    return restored
