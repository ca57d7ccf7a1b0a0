import pytest

from tests.archives import FLAT


@pytest.fixture
def flat(memory, add):
    """Messages are numbered from 1, in the order of FLAT."""
    add(*FLAT)
    return memory
