"""The committed tables of keys, against the programs' own flags."""

import pytest

from eyewall.config import cilium_keys
from sandbox.cilium import key_table, programs


def test_the_table_is_current(version):
    stale = f"The table is stale. Run `python -m sandbox.cilium add {version}`."
    assert key_table.file_of(version).read_text() == key_table.generate(version), stale


@pytest.mark.parametrize("program", cilium_keys.PROGRAMS)
def test_every_default_value_passes_the_type_check(version, program):
    keys, flags = cilium_keys.keys_of(programs.minor_of(version)), key_table.flags(version, program)
    # pflag prints an empty mapping as [], which is not how one is written.
    defaults = {name: flag["default"] for name, flag in flags.items() if flag["default"] != "[]"}
    assert {name: value for name, value in defaults.items() if cilium_keys.unmet_type(keys[name], value)} == {}
