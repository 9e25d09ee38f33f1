"""What a conversion from files and one from a cluster both do with a monitor's relabeling."""


def users_rules(rules: object, own: list[dict[str, object]]) -> object:
    """Without those that Eyewall puts first in any case. What is no list of rules is left for the model to refuse."""
    if not (isinstance(rules, list) and all(isinstance(rule, dict) for rule in rules)):
        return rules
    spelt = list(map(_spelt_as_ours, rules))
    for rule in own:
        if spelt and _meaning(spelt[0]) == _meaning(rule):
            spelt.pop(0)
    return spelt


def _spelt_as_ours(rule: dict[str, object]) -> dict[str, object]:
    """The operator takes an action in any case."""
    action = rule.get("action")
    return rule | {"action": action.lower()} if isinstance(action, str) else rule


def _meaning(rule: dict[str, object]) -> dict[str, object]:
    filled = {"action": "replace", "replacement": "$1"} | rule
    return filled | {"replacement": "$1"} if filled["replacement"] == "${1}" else filled
