from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption.differences import declared_part, differences
from tests.unit.support import seeded


def test_named_items_are_matched_by_name():
    old = {"containers": [{"name": "a", "image": "a:1", "lifecycle": {}}, {"name": "b"}]}
    new = {"containers": [{"name": "c"}, {"name": "a", "image": "a:2"}]}
    assert list(differences(old, new)) == [
        '~ containers[a].image: "a:1" -> "a:2"',
        "- containers[a].lifecycle: {}",
        '- containers[b]: {"name": "b"}',
        '+ containers[c]: {"name": "c"}',
    ]


def test_other_lists_show_the_items_that_come_and_go():
    old, new = {"rules": [{"verb": "get"}, {"verb": "*"}]}, {"rules": [{"verb": "get"}]}
    assert list(differences(old, new)) == ['- rules[]: {"verb": "*"}']


def test_a_file_shows_only_its_changed_lines():
    old, new = {"Corefile": "errors\nreload\nloop\n"}, {"Corefile": "errors\nloop\n"}
    assert list(differences(old, new)) == ["~ Corefile:", '    - "reload"']


def test_bookkeeping_is_no_difference():
    annotations = {"deployment.kubernetes.io/revision": "3", "pulumi.com/patchForce": "true", "mark": "x"}
    live = {"metadata": {"uid": "1", "annotations": annotations}, "spec": {}, "status": {"replicas": 2}}
    assert declared_part(live, "mark") == declared_part({"metadata": {}, "spec": {}})
    assert declared_part(live) != declared_part(live, "mark")


TEXT = st.text("ab\n\x1b", max_size=3)
TREES = st.recursive(
    st.none() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "x"]), inner),
    max_leaves=8,
)


@seeded(300)
@given(TREES, TREES)
def test_every_difference_is_shown_in_printable_lines(old, new):
    lines = list(differences(old, new))
    assert bool(lines) == (old != new)
    assert all(line.isprintable() for line in lines)
