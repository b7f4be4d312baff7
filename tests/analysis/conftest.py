import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from parseproof.cli import main
from tests.analysis.browser import FIREFOX


@pytest.fixture
def run_compare(capsys):
    """Run `parseproof compare` and return its stdout (parsed if `--json`), or its stderr if `status` is nonzero."""

    def invoke(*arguments, status=0):
        assert main(["compare", *map(str, arguments)]) == status
        captured = capsys.readouterr()
        return captured.err if status else json.loads(captured.out) if "--json" in arguments else captured.out

    return invoke


@pytest.fixture(scope="module")
def browser():
    if not (executable := shutil.which(FIREFOX or "chromium")):
        pytest.skip(f"{FIREFOX or 'chromium'} is not on the PATH")
    with sync_playwright() as playwright:
        if FIREFOX:
            preferences = {"toolkit.telemetry.enabled": False, "network.dns.disabled": True}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=executable, firefox_user_prefs=preferences
            )
        else:
            yield playwright.chromium.launch(executable_path=executable, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def tab(browser):
    """A browser page that records its requests and fails the test on any script error."""
    tab, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    tab.requested_files = []
    tab.on("request", lambda request: tab.requested_files.append(request.url.rpartition("/")[2]))
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    # Firefox reports each Content Security Policy violation as a script error that contains "settings blocked".
    assert [error for error in errors if "settings blocked" not in error.message] == []
