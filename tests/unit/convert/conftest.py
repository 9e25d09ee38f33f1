import pytest

from eyewall.cli import connection
from tests.unit.convert.stored_cluster import StoredCluster
from tests.unit.convert.support import Converter


@pytest.fixture
def convert(tmp_path):
    return Converter(tmp_path)


@pytest.fixture
def from_cluster(convert, monkeypatch):
    def run(*parts, answers=(), **options):
        """`parts` are lists of objects. The result has the `cluster` too."""
        cluster = StoredCluster([each for part in parts for each in part], **options)
        monkeypatch.setattr(connection, "connect", lambda *_: cluster)
        result = convert("cluster", answers=answers, flags=["--context=prod"])
        result.cluster = cluster
        return result

    return run
