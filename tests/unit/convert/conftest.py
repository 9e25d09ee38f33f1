import pytest

from tests.unit.convert.support import Converter


@pytest.fixture
def convert(tmp_path):
    return Converter(tmp_path)
