import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.processes import PrefectHistory


@pytest.fixture
def prefect(prefect_api):
    return PrefectHistory(prefect_api.url, prefect_api.password)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        assert not os.environ.get("CI"), "CI needs chromium on PATH"
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
