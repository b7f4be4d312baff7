"""Shared parts of the tests that open a report in a browser."""

import os

from playwright.sync_api import expect

FIREFOX = os.environ.get("PARSEPROOF_TEST_FIREFOX")  # a Firefox executable to use instead of Chromium


def expect_page_title(tab, text):
    expect(tab.locator("#page-title")).to_have_text(text)
