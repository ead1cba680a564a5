import chromium
import pytest


@pytest.fixture(scope="module")
def driver():
    with chromium.opened() as browser:
        yield browser
