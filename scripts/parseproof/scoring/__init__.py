"""Score predictions page by page."""
