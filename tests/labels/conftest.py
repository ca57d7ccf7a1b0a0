import pytest

from tests.desk import write_desk
from tests.labels.shop import write_shop


@pytest.fixture
def desk(memory, tmp_path):
    memory.ingest(write_desk(tmp_path / "desk.jsonl"))
    return memory


@pytest.fixture
def shop(memory, tmp_path):
    memory.ingest(write_shop(tmp_path / "shop.jsonl"))
    return memory
