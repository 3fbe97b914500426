"""A fixture that opens pages in headless Chromium, and fails on any error or request that they make."""

import os
import shutil

import pytest

BROWSER = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def chromium():
    """Not for the session: while Playwright is open, its event loop keeps `asyncio.run` from this thread."""
    if not BROWSER:
        pytest.skip("Chromium is absent; put it on PATH, or set CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def browse(chromium):
    """Each page has its own storage and history."""
    complaints = []

    def complain_unless_local(request):
        if not request.url.startswith(("file:", "blob:")):
            complaints.append(request.url)

    def open_page(path, address="", **options):
        page = chromium.new_page(**options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", complain_unless_local)
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for context in chromium.contexts:
        context.close()
    assert complaints == []
