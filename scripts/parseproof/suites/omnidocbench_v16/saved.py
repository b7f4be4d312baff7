"""Read and write prediction files as the `omnidocbench` suite does: `<image stem>.md` for each page."""

from parseproof.suites.omnidocbench.saved import format_saved, read_saved, saved_name

__all__ = ["format_saved", "read_saved", "saved_name"]
