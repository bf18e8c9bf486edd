import pytest

from tests.support.moto_stack import MotoStack


@pytest.fixture
def stack():
    with MotoStack() as stack:
        yield stack
