"""List and render pages as the `omnidocbench` suite does: both versions have the same dataset layout."""

from parseproof.suites.omnidocbench.pages import list_pages, render_page

__all__ = ["list_pages", "render_page"]
