import pytest

from tests.processes import PrefectHistory


@pytest.fixture
def prefect(prefect_api):
    return PrefectHistory(prefect_api.url, prefect_api.password)
