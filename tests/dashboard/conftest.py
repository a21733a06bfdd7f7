import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser(lacking):
    """For one module at a time, as Playwright holds this thread's event loop while it runs."""
    if not (path := shutil.which("chromium")):
        lacking("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """Fails the test on any script error or breach of the page's policy."""
    errors = []
    with browser.new_page(viewport={"width": 1300, "height": 900}) as page:
        page.set_default_timeout(60_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        yield page
    assert errors == []
