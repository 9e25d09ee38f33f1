"""The settings that the conformance tests start Cilium on."""

import pydantic

from eyewall.config.cilium import CiliumSettings
from tests.conformance import cases, pairwise


def _leaves(model, prefix):
    for field in model.model_fields.values():
        name = f"{prefix}.{field.alias}"
        is_section = isinstance(field.annotation, type) and issubclass(field.annotation, pydantic.BaseModel)
        yield from _leaves(field.annotation, name) if is_section and name not in cases.NOT_VARIED else [name]


def test_every_typed_option_is_varied_or_has_a_reason_not_to_be():
    varied = {name for name in cases.OPTIONS if name.startswith("cilium.")}
    assert set(_leaves(CiliumSettings, "cilium")) == varied | cases.NOT_VARIED.keys()


def test_rows_hold_every_pair_that_is_accepted():
    sizes = {"a": 3, "b": 3, "c": 2, "d": 2, "e": 2}

    def accepts(row):
        return not (row["a"] == 0 and row["c"] == 1)

    rows, refused = pairwise.cover(sizes, accepts, pairwise.all_pairs(sizes), seed=1)
    assert refused == {(("a", 0), ("c", 1))}
    assert all(map(accepts, rows))
    assert set().union(*map(pairwise.pairs_of, rows)) == pairwise.all_pairs(sizes) - refused
    assert len(rows) <= 12
    assert pairwise.cover(sizes, accepts, pairwise.all_pairs(sizes), seed=1)[0] == rows
