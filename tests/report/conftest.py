from contextlib import ExitStack
from functools import cache

import pytest

from browser import Browser


@pytest.fixture(scope="module")
def browser_named(tmp_path_factory):
    """Yield a function that returns a browser by its name, and starts each once for a test file."""
    with ExitStack() as stack:

        @cache
        def started(name):
            browser = Browser(name, tmp_path_factory.mktemp(name))
            stack.callback(browser.driver.quit)
            return browser

        yield started
